# Where a bit-field of an over-aligned type goes depends on the widest vector of the processor, as in GCC.
cat >layouts.c <<'END'
#include <stddef.h>
typedef int by32 __attribute__((aligned(32)));
typedef int by64 __attribute__((aligned(64)));
#define AFTER(bytes, type) offsetof(struct { char before[bytes]; type bits : 3; char after; }, after)
const unsigned char offsets[] = {AFTER(1, by32), AFTER(16, by32), AFTER(17, by32), AFTER(17, by64), AFTER(48, by64)};
END
for flag in -msse2 -mavx -mavx512f; do
    gcc $flag -c layouts.c -o theirs.o
    weft $flag -c layouts.c -o ours.o
    objcopy -O binary -j '.rodata*' theirs.o theirs$flag
    objcopy -O binary -j '.rodata*' ours.o ours$flag
    cmp theirs$flag ours$flag
done
if cmp -s ours-msse2 ours-mavx; then
    exit 1
fi
