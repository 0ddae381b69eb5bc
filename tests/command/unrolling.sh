# The pragma and the flag decide how many copies of its body a loop gets.
copies() {
    printf 'void f(volatile int *p, int n) {\n%s\nfor (int i = 0; i < %s; i++) *p = 4321;\n}\n' "$1" "$2" >in.c
    weft -O2 -S in.c ${3-}
    grep -c 4321 in.s
}
[ "$(copies '' n)" = 1 ]
[ "$(copies '' n -funroll-loops)" = 5 ]
[ "$(copies '' n -funroll-all-loops)" = 5 ]
[ "$(copies '#pragma GCC unroll 6' n)" = 7 ]
[ "$(copies '#pragma GCC unroll 1' n -funroll-loops)" = 1 ]
[ "$(copies '' 4)" = 4 ]
[ "$(copies '#pragma GCC unroll 0' 4)" = 1 ]
[ "$(copies '#pragma GCC unroll 64' 50)" = 50 ]

# The count is a constant expression, in the scope of the loop.
[ "$(copies '#pragma GCC unroll (N + 1)' n -DN=5)" = 7 ]
[ "$(copies 'enum { M = 3 }; { enum { M = 9 }; } _Pragma("GCC unroll M * sizeof(short)")' n)" = 7 ]
echo '#pragma GCC unroll N' | weft -E -DN=5 - | grep -q 'unroll 5'

refused() {
    printf 'void f(int n) {\n#pragma GCC unroll %s\n%s\n}\n' "$1" "${3-while (n--);}" >bad.c
    ! weft -c bad.c 2>messages || die "'$1' is accepted"
    grep -q "bad.c:2.*$2" messages
}
for count in 70000 -1 n 2.5 ''; do refused "$count" 'from 0 to 65534'; done
refused unknown undeclared
refused '(2' "expected ')'"
refused '2 3' 'expected end of line'
refused 2 "'for', 'while' or 'do' expected" 'n++; while (n--);'
