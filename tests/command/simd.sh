# Weft makes no vector variants, so it refuses the definitions whose variants another unit could call.
cat >in.c <<'END'
__attribute__((simd("notinbranch"))) double elsewhere(double);
__attribute__((simd)) STORAGE double twice(double);
STORAGE double twice(double x) { return 2 * elsewhere(x); }
double user(double x) { return twice(x); }
END
quiet weft -O2 -c in.c -DSTORAGE=static
refuses "with 'simd' is not supported" weft -O2 -c in.c -DSTORAGE=
