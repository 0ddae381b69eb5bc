// Each level uses the one below three times, so a walk that repeated itself would take 3^48 steps.
typedef int (*a)(), (*b)(int);
#define LEVEL(n, m) typedef a##n (*a##m)(a##n, a##n); typedef b##n (*b##m)(b##n, b##n);
#define FOUR(n, m) LEVEL(n, m##0) LEVEL(m##0, m##1) LEVEL(m##1, m##2) LEVEL(m##2, m)
#define SIXTEEN(n, m) FOUR(n, m##p) FOUR(m##p, m##q) FOUR(m##q, m##r) FOUR(m##r, m)
SIXTEEN(, x) SIXTEEN(x, y) SIXTEEN(y, z)
extern az first;
bz first;
az second;
_Static_assert(__builtin_types_compatible_p(az, bz) && !__builtin_types_compatible_p(az, by), "");

int main(int count, char **words) { return (count ? first : second) != 0; }
