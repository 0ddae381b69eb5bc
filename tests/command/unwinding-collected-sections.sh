# A linker that collects unused sections keeps what the unwinder needs, though only `.eh_frame` refers to it.
# needs: ld.gold ld.lld ld.mold
cat >main.c <<'END'
#include <pthread.h>
#ifdef THROUGH_ASSEMBLER
asm(".text");
#endif
static int released;
static void release(int *held) { released = *held; }

static void *leave(void *unused) {
    __attribute__((cleanup(release))) int held = 7;
    pthread_exit(0);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, leave, 0);
    pthread_join(thread, 0);
    return released != 7;
}
END
for way in -UTHROUGH_ASSEMBLER -DTHROUGH_ASSEMBLER; do
    weft -O2 -fexceptions -ffunction-sections $way -c main.c
    for linker in bfd gold lld mold; do
        quiet weft -pthread -fuse-ld=$linker -Wl,--gc-sections main.o -o program
        ./program
    done
done
