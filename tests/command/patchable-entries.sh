# -fpatchable-function-entry puts nops around each function's entry, and lists where they begin.
cat > traced.c <<'END'
#include <string.h>
extern const char *const __start___patchable_function_entries[], *const __stop___patchable_function_entries[];
int usual(void) { return 1; }
__attribute__((patchable_function_entry(3, 2))) int early(void) { return 2; }
__attribute__((patchable_function_entry(0))) int main(void) {
    const char *const *list = __start___patchable_function_entries;
    if (__stop___patchable_function_entries - list != 2) return 1;
    if (list[0] != (char *)usual + MARK || memcmp(list[0], "\x90\x90\x90\x90\x90", 5) || list[0][5] == '\x90') return 2;
    if (list[1] != (char *)early - 2 || memcmp(list[1], "\x90\x90", 2) || list[1][2 + MARK] != '\x90') return 3;
    return usual() + early() != 3;
}
END
for flags in '-DMARK=0 -g' '-DMARK=0 -O2 -flto' '-DMARK=4 -O2 -fcf-protection -ffunction-sections'; do
    weft $flags -w -fno-toplevel-reorder -fpatchable-function-entry=5 traced.c -o traced
    ./traced
done

refuses "invalid arguments" weft -c hello.c -fpatchable-function-entry=1,2
echo '__attribute__((patchable_function_entry(1, 2))) void f(void) {}' > bad.c
refuses "patchable function entry 2 exceeds size 1" weft -c bad.c
