extern int x, y, f(void);
extern volatile int v;
extern double d;
int a = x - y; // error: not constant
int b = 0 * f(); // error: not constant
int c = v - v; // error: not constant
double e = 0 * d; // error: not constant
int g = d == d; // error: not constant
int h = x >= 0; // error: not constant
int i = x && 1; // error: not constant
int j = x ? 1 : 2; // error: not constant
long negated = -(long)&x; // error: not constant
long subtracted = 4 - (long)&x; // error: not constant
long doubled = (long)&x - -(long)&x; // error: not constant
