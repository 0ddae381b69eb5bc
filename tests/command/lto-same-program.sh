# -flto links the program that the machine code would make, however the command brings its objects in.
# needs: ld.gold ld.lld ld.mold
echo 'int printf(const char *, ...); int count, pick(void); int main(void) { printf("%d", count + pick()); }' >main.c
echo 'int which(void); int pick(void) { return which(); }' >pick.c
echo 'int which(void) { return 10; }' >ten.c
echo 'int which(void) { return 20; }' >twenty.c
echo 'int other(void) { return 30; }' >other.c
echo 'extern int count; __attribute__((constructor)) static void bump(void) { count++; }' >bump.c
weft -O2 -flto -c main.c pick.c bump.c other.c
weft -O2 -c ten.c twenty.c
weft -shared -fPIC ten.c -o libshared.so
ar rcs libten.a ten.o
ar rcs libtwenty.a twenty.o
ar rcs libpick.a pick.o
mkdir thin
cp pick.o thin/
ar rcsT thin/libpick.a thin/pick.o
echo 'INPUT(bump.o)' >input.ld

same() {
    weft -fuse-ld=$linker "$@" -o plain
    quiet weft -flto -fuse-ld=$linker "$@" -o program
    prints "$(./plain)" ./program
}
merged() { same "$@"; nm program >symbols; lacks ' pick' symbols; }

for linker in bfd gold lld mold; do
    merged ./main.o thin/../pick.o ten.o
    merged main.o -L./thin -lpick ten.o
    merged main.o libpick.a libten.a
    merged -L. -ltwenty main.o pick.o ./libshared.so
    same main.o libtwenty.a libpick.a libten.a
    same main.o libtwenty.a pick.o ./libshared.so
    same main.o pick.o ten.o input.ld
    same main.o pick.o ten.o -L. -l:bump.o
    merged main.o pick.o ten.o bump.o bump.o
    [ $linker = bfd ] || merged main.o ten.o -Wl,--start-lib pick.o bump.o -Wl,--end-lib
done

# A script finds sections by the name of their file.
linker=bfd
echo 'extern char first[], last[]; int which(void) { return last - first; }' >measure.c
echo 'int table[4] = {1};' >table.c
echo 'SECTIONS { .table : { first = .; *table.o(.data) last = .; } } INSERT BEFORE .data;' >place.ld
weft -O2 -flto -c measure.c table.c
same main.o pick.o measure.o table.o -T place.ld
prints 16 ./program

# objcopy changes an object's symbols but not its IR.
objcopy --redefine-sym which=other pick.o renamed.o
weft -flto main.o renamed.o other.o ten.o -o program 2>warning
has "does not match the object's symbols" warning
prints 30 ./program
weft -O2 -flto -c ten.c twenty.c
objcopy --weaken ten.o
for order in 'ten.o twenty.o' 'twenty.o ten.o'; do
    weft -flto main.o pick.o $order -o program 2>warning
    prints 20 ./program
done
