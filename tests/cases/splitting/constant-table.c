// A known index makes the entry of a constant table known, and with it the divisor. Another table may have changed.
// asm-count(fixed): ^div <= 0
// asm-count(changing): ^div <= 1
void live_a(void);
void live_b(void);
void live_log(void);

static const unsigned bases[] = {2, 8, 10, 16};
unsigned settings[] = {2, 8, 10, 16};

#define DIVIDE_BY(name, table)                  \
    unsigned name(int c, int log, unsigned n) { \
        int kind;                               \
        if (c) {                                \
            live_a();                           \
            kind = 2;                           \
        } else {                                \
            live_b();                           \
            kind = 3;                           \
        }                                       \
        if (log) live_log();                    \
        return n / table[kind];                 \
    }

DIVIDE_BY(fixed, bases)
DIVIDE_BY(changing, settings)
