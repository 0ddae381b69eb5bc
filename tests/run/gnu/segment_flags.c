// An atomic flag in a segment is set and cleared there.
#include <asm/prctl.h>
#include <assert.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile char area[16];

int main(void) {
    assert(syscall(SYS_arch_prctl, ARCH_SET_GS, area) == 0);
    __seg_gs char *flag = (__seg_gs char *)8;

    assert(!__atomic_test_and_set(flag, __ATOMIC_ACQUIRE) && area[8] == 1);
    assert(__atomic_test_and_set(flag, __ATOMIC_ACQUIRE));
    __atomic_clear(flag, __ATOMIC_RELEASE);
    assert(area[8] == 0);
}
