# A vector that GCC would pass in a register of AVX is refused. One that it would pass in memory is not.
cat >types.h <<'END'
typedef float eight __attribute__((vector_size(32)));
typedef float sixteen __attribute__((vector_size(64)));
struct wrapped { eight inner[1]; };
union mixed { eight vector; int word; };
void takes(eight), listed(int, ...);
#define ON(features) __attribute__((target(features)))
END
compiles() { printf '%s\n' "$1" | weft -include types.h -c -xc - -o unit.o 2>said; }
refused() {
    if compiles "$1"; then echo "accepted: $1"; exit 1; fi
    has 'where AVX is enabled is not supported' said
}
refused 'ON("avx2") float f(eight v) { return v[0]; }'
refused 'ON("fma") struct wrapped f(struct wrapped *p) { return *p; }'
refused 'ON("arch=haswell") void f(eight *p) { takes(*p); }'
refused 'ON("avx512f") void f(sixteen (*g)(void)) { g(); }'
refused '#pragma GCC target("avx")
void f(eight v) {}'
compiles 'float f(eight v) { takes(v); return v[0]; }'
compiles 'ON("avx2") float f(sixteen v, union mixed m, eight *p) { listed(1, *p); return v[0]; }'
