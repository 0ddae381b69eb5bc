cat >main.c <<'END'
#include <stdio.h>
int scale(int), from_archive(void), foreign(void), choice(void), shared_count;
static int own(void) { return 1; }
int called_by_foreign(void) { return own(); }
int main(void) { printf("%d %d %d %d %d\n", scale(7), from_archive(), foreign(), choice(), ++shared_count); }
END
cat >scale.c <<'END'
int shared_count;
__attribute__((noinline)) static int own(int x) { return x + shared_count; }
int scale(int x) { return x * 6; }
__attribute__((weak)) int choice(void) { return own(1); }
int unused(int x) { return own(x); }
END
echo 'int from_archive(void) { return 3; }' >member.c
echo 'int missing(void); int never_drawn_in(void) { return missing(); }' >idle.c
echo 'int called_by_foreign(void); int foreign(void) { return called_by_foreign(); } int choice(void) { return 9; }' >foreign.c
weft -O2 -flto -fcommon -fPIC -c main.c scale.c member.c idle.c
weft -O2 -fPIC -c foreign.c
ar rcs libparts.a member.o idle.o
set -- main.o scale.o foreign.o -L. -lparts
answer='42 3 1 9 1'

# Any link can use the machine code, and leaves the IR out.
weft "$@" -o plain
prints "$answer" ./plain
readelf -S plain >sections
lacks .weft.ir sections

for mode in -pie -no-pie -static; do
    quiet weft -flto $mode "$@" -o whole
    prints "$answer" ./whole
    nm whole >names
    lacks ' scale' names
    lacks ' from_archive' names
    has 'T called_by_foreign' names
done

for mode in -rdynamic -shared; do
    quiet weft -flto=auto $mode "$@" -o exported
    nm -D exported >names
    has 'T unused' names
done

# Protection that a unit was compiled with survives the link.
echo 'int main(int count, char **words) { volatile char buffer[64]; buffer[count] = 0; return buffer[1]; }' >guarded.c
weft -O2 -flto -fstack-protector-strong -c guarded.c
weft -flto guarded.o -o guarded
nm guarded >names
has __stack_chk_fail names

LC_ALL=C sed -i 's/weft-lto 2/weft-lto 9/' scale.o
LC_ALL=C sed -i 's/output shared/output sharee/' main.o
weft -flto "$@" -o fallback 2>said
has 'scale.o: the IR is from a newer release' said
has 'main.o: the IR is damaged; its machine code is used' said
prints "$answer" ./fallback

# A function with one caller joins it at the link only if it is small.
for calls in 10 100; do
    { echo 'int putchar(int); void once(void) {'; repeat $calls 'putchar(%d);'; echo '}'; } >once.c
    echo 'void once(void); int main(void) { once(); }' >caller.c
    weft -O2 -flto once.c caller.c -o joined
    nm joined >names$calls
done
lacks ' once' names10
has 't once' names100

# Nor does a small one join a large caller.
{ echo 'int putchar(int); void once(void) {'; repeat 20 'putchar(%d);'; echo '}'; } >once.c
{ echo 'int putchar(int); void once(void); int main(void) { once();'; repeat 400 'putchar(%d);'; echo '}'; } >caller.c
weft -O2 -flto once.c caller.c -o apart
nm apart >names
has 't once' names
