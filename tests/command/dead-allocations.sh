# Memory that is only written and freed is never allocated. Any other use keeps it.
cat >box.c <<'END'
#include <stdlib.h>
int *kept;
int box(int x, int i) {
    int *p = malloc(64);
    p[0] = x;
    p[i] = 2;
    USE;
    free(p);
    return x;
}
END
for use in '' 'x += p[i]'; do
    weft -O2 --verify-each -S box.c -DUSE="$use" -o box.s
    lacks malloc box.s
    lacks free box.s
done
for use in 'x = p[0]' 'kept = p + 1' 'x = p == kept' '*(volatile int *)p = 1' 'x = (long)p'; do
    weft -O2 --verify-each -S box.c -DUSE="$use" -o box.s
    has malloc box.s
done
weft -O2 -fno-builtin -S box.c -DUSE= -o box.s
has malloc box.s
