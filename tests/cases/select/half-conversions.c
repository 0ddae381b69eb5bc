// A conversion of _Float16 is an instruction where the processor has one that rounds only once.
// asm-count(with_feature): vcvtph2ps >= 2
// asm-count(with_feature): vcvtps2ph >= 1
// asm-count(with_feature): call <= 0
// asm-count(from_double): vcvtps2ph <= 0
// asm-count(without_feature): vcvt <= 0
// asm-count(constant): call <= 0

__attribute__((target("f16c"))) _Float16 with_feature(_Float16 a, _Float16 b) { return a * b + a; }
__attribute__((target("f16c"))) _Float16 from_double(double a) { return a; }
_Float16 without_feature(_Float16 a, _Float16 b) { return a * b; }
_Float16 constant(void) { return 0.1f16 * 3; }
