_Decimal64 money; // error: '_Decimal64' is not supported
__attribute__((naked)) void bare(void); // error: attribute 'naked' is not supported
register long pinned __asm__("rbx"); // error: global register variable 'pinned' is not supported
void apply(void) { __builtin_apply_args(); } // error: '__builtin_apply_args' is not supported
