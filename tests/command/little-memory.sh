# Under a cap on memory, what fits compiles, and what does not is an error that leaves no file.
capped() { (ulimit -v "$1"; shift; weft "$@"); }
for kilobytes in 100000 262144; do
    capped $kilobytes -O2 hello.c -o hello
    prints "42 5" ./hello
done

{ printf 'int deep = '; repeat 16000 '('; printf 1; repeat 16000 ')'; echo ';'; } >deep.c
refuses "nesting exceeds the limit of 4096" capped 262144 -c deep.c
# The parser reads this chain in a loop, but its value takes recursion.
{ printf 'int object, deep = '; repeat 16000 '!&object ? 0 : '; echo '1;'; } >deep.c
refuses "not constant" capped 262144 -c deep.c

chain() { echo "$2"; seq "$1" | awk -v line="$3" '{ printf line "\n", $1 - 1, $1 }'; }
chain 32768 'typedef int t0;' 'typedef t%d *t%d;' >deep.c
capped 262144 -c deep.c -o /dev/null
chain 32769 'typedef int t0;' 'typedef t%d *t%d;' >deep.c
refuses "nesting of types exceeds the limit of 32768" capped 262144 -c deep.c
chain 32769 'typedef int t0;' 'typedef struct { t%d inner; } t%d;' >deep.c
refuses "nesting of types exceeds the limit of 32768" capped 262144 -c deep.c

{
    echo 'int leaf(int); static inline int level0(int x) { return leaf(x); }'
    for level in $(seq 40); do
        below=level$((level - 1))
        echo "static inline __attribute__((always_inline)) int level$level(int x) { return $below($below(x)); }"
    done
    echo 'int top(int x) { return level40(x); }'
} >doubling.c
refuses "error: out of memory" capped 150000 -O2 -c doubling.c
prints "deep.c doubling.c hello hello.c" echo *
