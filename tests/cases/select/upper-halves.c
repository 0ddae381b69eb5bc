// flags: -mavx2
// The upper halves are cleared before control leaves, where they may be dirty and no wide vector is passed.
typedef float four __attribute__((vector_size(16)));
typedef float eight __attribute__((vector_size(32)));
void plain(void), takes(eight);
eight gives(void);

// asm-count(before_return): vzeroupper >= 1
void before_return(eight *p) { *p += *p; }

// asm-count(before_first_call_only): vzeroupper >= 1
// asm-count(before_first_call_only): vzeroupper <= 1
int before_first_call_only(eight *p) { *p += *p; plain(); plain(); return 0; }

// asm-count(after_parameter): vzeroupper >= 1
float after_parameter(eight v) { return v[0]; }

// asm-count(after_result): vzeroupper >= 1
float after_result(void) { return gives()[0]; }

// asm-count(narrow): vzeroupper <= 0
void narrow(four *p) { *p += *p; plain(); }

// asm-count(returns_wide): vzeroupper <= 0
eight returns_wide(eight *p) { return *p + *p; }

// asm-count(passes_wide): vzeroupper <= 0
int passes_wide(eight *p) { takes(*p + *p); return 0; }

// A vector that is spilled has the frame realigned, and one that is not has no frame.
// asm-count(spills): and.*(rsp.*ffe0|ffe0.*rsp) >= 1
eight spills(eight v) { plain(); return v; }
// asm-count(before_return): rbp <= 0
