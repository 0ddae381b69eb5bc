/* Array accesses for the checker in bounds.rs. Two of them can be out of bounds. */

static int counts[26];
static const char grades[11] = "FFFFFFDCBAA";

void count_letter(int c) {
    if (c >= 'a' && c <= 'z')
        counts[c - 'a']++;
}

int count_all(void) {
    int total = 0;
    for (int i = 0; i <= 26; i++)
        total += counts[i];
    return total;
}

char grade(unsigned score) {
    return grades[(score > 100 ? 100 : score) / 10];
}

char signed_grade(int score) {
    return score <= 100 ? grades[score / 10] : '?';
}
