# needs: g++
# A C++ exception runs the cleanups and the pushed handlers of the C frames that it passes.
cat >middle.c <<'END'
#include <pthread.h>
int trail;
static void note(void *digit) { trail = trail * 10 + *(int *)digit; }
void middle(void (*inner)(void)) {
    pthread_cleanup_push(note, &(int){2});
    __attribute__((cleanup(note))) int held = 1;
    inner();
    pthread_cleanup_pop(0);
}
END
cat >outer.cc <<'END'
extern "C" void middle(void (*)());
extern "C" int trail;
int main() {
    try {
        middle([] { throw 7; });
    } catch (int thrown) {
        return thrown != 7 || trail != 12;
    }
    return 1;
}
END
g++ -c outer.cc
for flags in "-O0 -fexceptions" "-O2 -fexceptions -fPIC" "-O2 -fnon-call-exceptions"; do
    weft $flags -c middle.c
    g++ outer.o middle.o -pthread -o passed
    ./passed
done

echo __EXCEPTIONS | weft -E -P -fno-exceptions -fnon-call-exceptions - >macro
has __EXCEPTIONS macro
