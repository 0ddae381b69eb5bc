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
passes() {
    linking=$1
    shift
    weft "$@" -c middle.c
    g++ $linking outer.o middle.o -pthread -o passed
    ./passed
}
for level in -O0 -O1 -Os -O2 -O3; do
    passes -pie $level -fexceptions
done
passes -pie -O2 -fnon-call-exceptions
passes -no-pie -O2 -fexceptions -fno-pie -g
passes -static -O2 -fexceptions -fcf-protection -fstack-protector-all
passes -Wl,--gc-sections -O2 -fexceptions -ffunction-sections -fno-plt

weft -O2 -fexceptions -fPIC -shared middle.c -o libmiddle.so
g++ outer.o ./libmiddle.so -o passed
./passed

weft -O2 -fexceptions -S middle.c
g++ outer.o middle.s -o passed
./passed

# Code that was compiled without -fexceptions gains the edges when it is inlined.
echo 'void relay(void (*inner)(void)) { inner(); }' >relay.c
sed 's/^    inner();/    void relay(void (*)(void)); relay(inner);/' middle.c >relaying.c
weft -O2 -flto -c relay.c
weft -O2 -flto -fexceptions -c relaying.c
weft -O2 -flto outer.o relay.o relaying.o -lstdc++ -o passed
./passed

echo __EXCEPTIONS | weft -E -P -fno-exceptions -fnon-call-exceptions - >macro
has __EXCEPTIONS macro
