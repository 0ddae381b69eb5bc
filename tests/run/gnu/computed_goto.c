#include <assert.h>

static int run(const unsigned char *code) {
    static void *const table[] = {&&halt, &&increment, &&twice};
    int value = 0;
    goto *table[*code++];
increment:
    value++;
    goto *table[*code++];
twice:
    value *= 2;
    if (value > 100) goto halt;
    goto *table[*code++];
halt:
    return value;
}

static int by_distance(int which) {
    static const int distances[] = {&&first - &&first, &&second - &&first};
    int sum = which + ({ __label__ here; here: &&here != 0; });
    goto *(&&first + distances[which]);
first:
    sum += 10;
second:
    return sum;
}

int main(void) {
    assert(run((const unsigned char[]){1, 2, 1, 2, 2, 0}) == 12);
    assert(by_distance(0) == 11 && by_distance(1) == 2);
}
