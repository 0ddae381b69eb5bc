# Objects in a segment are reached in the same way under every option, and no sanitizer looks at them.
ulimit -Sd unlimited
for flags in '-O3 -g -flto' '-O2 -masm=att -save-temps' '-O1 -fsanitize=address,undefined -fno-sanitize-recover=all'; do
    weft $flags "$PROJECT/tests/run/gnu/address_spaces.c" -latomic -o program
    ./program
done

echo 'int get(__seg_gs int *p) { return *p + __atomic_load_n(p, 0); }' > get.c
weft -O2 -S -fsanitize=thread get.c
has '%gs:(%rdi)' get.s
lacks __tsan_read get.s
lacks __tsan_atomic get.s
weft -O2 -S -masm=intel get.c
has 'gs:[rdi]' get.s

echo 'struct three { char c[3]; }; struct three get(_Atomic __seg_gs struct three *p) { return *p; }' > library.c
refuses "this use of an object in a named address space is not supported" weft -c library.c
