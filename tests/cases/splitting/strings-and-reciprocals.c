// A string's length and a division by a power of two fold in a copy. Other divisors gain nothing, and get no copy.
// asm-count(length): strlen <= 0
// asm-count(halved): ^div <= 0
// asm-count(inexact): live_between <= 1
#include <string.h>
void live_one(void), live_other(void), live_between(void);

size_t length(int is_on, int verbose) {
    const char *word;
    if (is_on) live_one(), word = "on";
    else live_other(), word = "off";
    if (verbose) live_between();
    return strlen(word);
}

double halved(int is_coarse, int verbose, double x) {
    double scale;
    if (is_coarse) live_one(), scale = 4;
    else live_other(), scale = 2;
    if (verbose) live_between();
    return x / scale;
}

double inexact(int is_coarse, int verbose, double x) {
    double scale;
    if (is_coarse) live_one(), scale = 10;
    else live_other(), scale = 3;
    if (verbose) live_between();
    return x / scale;
}
