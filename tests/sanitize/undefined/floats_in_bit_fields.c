// flags: -fsanitize=float-cast-overflow
struct fields { int small : 3; unsigned positive : 3; long wide : 40; _Bool flag : 1; } fields;
volatile double one = 1;

int main(void) {
    fields.small = 3.9 * one;
    fields.small = -4.9 * one;
    fields.positive = 7.9 * one;
    fields.wide = 5e11 * one;
    fields.flag = 9 * one;
    fields.small = (int)(9 * one);
    fields.small = (int)(9 * one) * one - 8;

    fields.small += 3 * one; // report: 4 is outside
    fields.small = -5 * one; // report: -5 is outside the range of representable values of type '<unknown>'
    fields.positive = 8 * one; // report: 8 is outside
    fields.wide = 6e11 * one; // report: 6e+11 is outside
    struct fields local = {4 * one}; // report: 4 is outside
    fields = local;
}
