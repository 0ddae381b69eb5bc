// Enough constants for the object to be copied from an image, which would have no checks.

int table[4];
void *volatile sink;

int main(void) {
    int numbers[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1 << 32}; // report: shift exponent 32
    sink = numbers;
    int *valid[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, table, &table[4]};
    sink = valid;
    int *invalid[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, table, &table[5]}; // report: index 5 out of bounds
    sink = invalid;
}
