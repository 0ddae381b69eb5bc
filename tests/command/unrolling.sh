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

printf 'void f(int n) {\n#pragma GCC unroll 70000\nwhile (n--);\n}\n' >large.c
! weft -c large.c 2>messages || die "a count that is too large is accepted"
grep -q 'large.c:2.*from 0 to 65534' messages
