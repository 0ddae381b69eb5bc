// flags: -fopenmp
// _Float16 in vectors, atomic objects, reductions and the operands of assembly.
#define CHECK(condition) do { if (!(condition)) __builtin_abort(); } while (0)

typedef _Float16 pair __attribute__((vector_size(4)));
typedef _Float16 eight __attribute__((vector_size(16)));
typedef _Float16 many __attribute__((vector_size(512)));
typedef short mask __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(32)));

__attribute__((noinline)) static pair swapped(pair p) { return (pair){p[1], p[0]}; }

static void vectors(void) {
    volatile eight given = {2048, -1, -0.0, 0.5, -2, 3, __builtin_nanf16(""), 7};
    eight v = given;
    eight twice_rounded = v + 1 + 1;
    CHECK(twice_rounded[0] == 2048 && twice_rounded[1] == 1 && (v * v / 2 - v)[5] == 1.5 && (-v)[1] == 1);

    mask is_less = v < -1, is_same = v == v, is_zero = v == 0;
    CHECK(is_less[4] == -1 && !is_less[1] && !is_less[6] && is_same[0] && !is_same[6] && is_zero[2]);

    v[6] = 0;
    floats wide = __builtin_convertvector(v, floats);
    mask whole = __builtin_convertvector(v, mask);
    CHECK(wide[3] == 0.5f && whole[4] == -2 && ((mask)v)[4] == (short)0xc000);
    CHECK(__builtin_convertvector(wide * 2, eight)[7] == 14 && __builtin_convertvector(whole, eight)[1] == -1);
    CHECK(__builtin_shuffle(v, (mask){7, 0})[0] == 7 && swapped((pair){1, 2})[0] == 2);

    static many large;
    large[255] = 3;
    large *= large;
    CHECK(large[255] == 9);
}

static void atomics(void) {
    static _Atomic _Float16 number = 1.5;
    static _Atomic _Complex _Float16 z = 1 + 2i;
    static _Atomic short whole = 3;
    CHECK(number++ == 1.5 && (number *= number) == 6.25 && (number -= 7) == -0.75 && (whole *= number) == -2);
    CHECK((z *= 1.0if16) == -2 + 1i);
}

static void reductions(void) {
    _Float16 sum = 0, greatest = -100, least = 100, count = 0;
#pragma omp parallel for simd reduction(+ : sum) reduction(max : greatest) reduction(min : least) num_threads(2)
    for (int i = 1; i <= 8; i++) {
        _Float16 value = -i;
        sum += value;
        greatest = value > greatest ? value : greatest;
        least = -value < least ? -value : least;
    }
#pragma omp parallel num_threads(2)
    {
#pragma omp for
        for (int i = 0; i < 8; i++) {
#pragma omp atomic
            count += 0.5f16;
#pragma omp atomic
            count = count + 1;
        }
    }
    CHECK(sum == -36 && greatest == -1 && least == 1 && count == 12);
}

static void assembly(void) {
    _Float16 number = 1.5, copy;
    __asm__("xorw $0x8000, %0" : "+r"(number) : : "cc");
    __asm__("movaps %1, %0" : "=x"(copy) : "x"(number));
    CHECK(copy == -1.5);
}

int main(void) {
    vectors();
    atomics();
    reductions();
    assembly();
}
