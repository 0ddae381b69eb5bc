// `copy` repeats the attributes of a type, a member, a variable or a function.
#include <stddef.h>
#define COPY(model) __attribute__((copy(model)))

struct __attribute__((packed)) tight { char c; int i; };
struct wide { char c; } __attribute__((aligned(32)));
struct plain { char c; int i; };
struct members { char c; int loose __attribute__((packed)); int far __attribute__((aligned(64))); } members;
enum __attribute__((packed)) small { ONE };

struct COPY((struct tight *)0) tight_twin { char c; int i; };
struct second_twin { char c; long i; } COPY((struct tight_twin *)0);
struct COPY((struct wide *)0) wide_twin { char c; };
struct COPY((struct plain *)0) plain_twin { char c; int i; };
struct member_twins { char c; int loose COPY(members.loose); int far COPY(((struct members *)0)->far); };
enum COPY((enum small *)0) small_twin { TWO };

_Static_assert(sizeof(struct tight_twin) == 5 && sizeof(struct second_twin) == 9, "packed");
_Static_assert(_Alignof(struct wide_twin) == 32, "aligned");
_Static_assert(sizeof(struct plain_twin) == 8, "nothing to copy");
_Static_assert(offsetof(struct member_twins, loose) == 1 && offsetof(struct member_twins, far) == 64, "members");
_Static_assert(sizeof(enum small_twin) == 1, "a packed enumeration");

int first __attribute__((section("pair"), aligned(128))) = 1;
int second COPY(&first) = 2;
extern char __start_pair[], __stop_pair[];

static int runs;
__attribute__((constructor)) static void early(void) { runs += 1; }
COPY(early) static void also_early(void) { runs += 2; }

// Linkage is not copied, so a static function may copy a weak one.
__attribute__((weak, aligned(256))) void model(void) {}
COPY(model) static void imitation(void) { runs = 0; }

int main(void) {
    void (*volatile address)(void) = imitation;
    char *volatile place = (char *)&second;
    if (place < __start_pair || place >= __stop_pair || (size_t)place % 128) return 1;
    if (runs != 3) return 2;
    return (size_t)address % 256 != 0;
}
