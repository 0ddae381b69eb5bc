// An unnamed member goes by the name of its typedef, and a pointer to the whole converts to a pointer to it.
// flags: -fplan9-extensions -Werror
#include <assert.h>

typedef struct { int held; } Lock;
struct count { int references; };
typedef struct { long mode; Lock; struct count; } File;
struct device { int number; struct { char unit; File; }; };

static void acquire(Lock *lock) { lock->held++; }
static struct count *count_of(struct device *device) { return device; }

int main(void) {
    struct device device = {.Lock = {1}, .references = 2};
    acquire(&device);
    acquire(&device.File);
    assert(device.held == 3 && device.Lock.held == 3 && device.File.Lock.held == 3);
    assert(&count_of(&device)->references == &device.references);

    File *file = &device;
    assert(file == &device.File && file->references == 2);
    assert((void *)(Lock *)&device == &device);
}
