#define MS __attribute__((ms_abi))

struct Triple { long a, b, c; };
struct Pair { int x, y; };

MS long weigh(int a, double b, long c, float d, int e, double f);
MS struct Triple rotate(struct Triple triple, struct Pair pair);
MS double halve(double x);
MS void nothing(void);
MS long supplied(int a, double b, long c, long d, long e);

int check_lanes(void), check_conventions(void), check_features(void), check_intrinsics(void), check_cleanups(void);
int count_bits(unsigned long word), count_bits_by_attribute(unsigned long word), count_bits_plainly(unsigned long word);
