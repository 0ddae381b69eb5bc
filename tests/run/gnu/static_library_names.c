// A static function or variable with a library function's name does not catch the calls that the compiler makes up.
// flags: -w
int printf(const char *, ...);
double floor(double);
volatile float half = 2.5f;
volatile double negative = -1;
volatile int length = 5;
static int caught;

// These calls come before the names that must not catch them.
__attribute__((noipa)) static void print(void) { printf("a line\n"); }
__attribute__((noipa)) static double round_down(void) { return floor(half); }

static int puts(const char *text) { return ++caught; }
static float floorf = 7;
static int putchar[4];
static int counted(void) __asm__("sqrt");
__attribute__((noipa)) static int counted(void) { return ++caught; }
__attribute__((noipa)) static unsigned long strlen(const char *text) { return __builtin_strlen(text) + 100; }

int main(void) {
    print();
    printf("\n");
    if (round_down() != 2 || !__builtin_isnan(__builtin_sqrt(negative)) || caught) return 1;
    if (strlen("abc") != 103) return 2;
    putchar[length & 3] = puts("") + counted() + floorf++;
    return putchar[1] != 10 || caught != 2;
}
