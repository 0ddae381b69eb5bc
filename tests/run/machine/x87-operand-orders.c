// Each form of subtraction and division: either operand, both or neither is needed again, or is a constant.
typedef long double real;
#define KEEP __attribute__((noipa)) static real
#define FORMS(name, OP) \
    KEEP name##_neither(real a, real b) { return a OP b; } \
    KEEP name##_left(real a, real b) { return (a OP b) + a * 64; } \
    KEEP name##_right(real a, real b) { return (a OP b) + b * 64; } \
    KEEP name##_both(real a, real b) { return (a OP b) + a * b * 64; } \
    KEEP name##_late(real a, real b) { real c = b + b, d = a + a; return (c OP d) + (d OP b) * d; } \
    KEEP name##_constants(real a, real b) { return (a OP 4) + (0x1.00000001p0L OP b) * 64; } \
    static int name(void) { \
        const real a = 8, b = 2; \
        return name##_neither(a, b) == (8.0 OP 2) && name##_left(a, b) == (8.0 OP 2) + 512 && \
               name##_right(a, b) == (8.0 OP 2) + 128 && name##_both(a, b) == (8.0 OP 2) + 1024 && \
               name##_late(a, b) == (4.0 OP 16) + (16.0 OP 2) * 16 && \
               name##_constants(a, b) == (8.0 OP 4) + (0x1.00000001p0 OP 2) * 64; \
    }
FORMS(subtract, -)
FORMS(divide, /)
int main(void) { return !(subtract() && divide()); }
