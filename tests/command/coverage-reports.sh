# needs: lcov gcovr
# lcov and gcovr find the lines, the branches and the functions.
cat >sign.c <<'.'
int never(void) {
    return 0;
}
int sign(int x) {
    if (x < 0)
        return -1;
    return 1;
}
int main(void) {
    return sign(5) - 1;
}
.
weft --coverage sign.c -o sign; ./sign
lcov -q --capture --directory . --output-file sign.info --rc lcov_branch_coverage=1
lcov --summary sign.info --rc lcov_branch_coverage=1 >totals 2>&1
has '5 of 8 lines' totals; has '2 of 3 functions' totals; has '1 of 2 branches' totals
genhtml -q sign.info --branch-coverage --output-directory html; test -f html/index.html
gcovr --print-summary >summary; has '(5 out of 8)' summary; has '(1 out of 2)' summary
