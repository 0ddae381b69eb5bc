// A small switch in a loop becomes masks, unless a case leaves the loop.
// flags: -O3
// run
// asm-count(weigh): ^pcmpeq >= 1
// asm-count(classify): ^pcmpeq >= 1
// asm-count(count_until_three): xmm <= 0
enum { LENGTH = 601 };

static inline int weight(int x) {
    switch (x & 7) {
    case 0: return x;
    case 1: x += 5;
    case 2: return x >> 2;
    case 4 ... 6: return -x;
    default: return 1;
    }
}

static inline unsigned char class_of(unsigned char x) {
    switch (x) {
    case 'a' ... 'z': return x - 32;
    case 200 ... 255: return x >> 1;
    case 0: return 7;
    default: return x;
    }
}

__attribute__((noinline)) int weigh(const int *numbers, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += weight(numbers[i]);
    return total;
}

__attribute__((noinline)) void classify(unsigned char *bytes, int count) {
    for (int i = 0; i < count; i++) bytes[i] = class_of(bytes[i]);
}

__attribute__((noinline)) int count_until_three(const int *numbers, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
        switch (numbers[i]) {
        case 0: total += i; break;
        case 1: total -= 2; break;
        case 3: return total;
        case 7: total += 9; break;
        }
    }
    return -1;
}

int main(void) {
    static int numbers[LENGTH];
    static unsigned char bytes[LENGTH];
    int total = 0;
    for (volatile int i = 0; i < LENGTH; i++) {
        numbers[i] = i * 37 % 1001 - 500;
        bytes[i] = i;
        total += weight(numbers[i]);
    }

    classify(bytes, LENGTH);
    for (volatile int i = 0; i < LENGTH; i++)
        if (bytes[i] != class_of(i)) return 1;
    return weigh(numbers, LENGTH) != total || count_until_three((int[]){7, 1, 3, 7}, 4) != 7;
}
