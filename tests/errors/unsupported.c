_Decimal64 money; // error: '_Decimal64' is not supported
__attribute__((interrupt)) void handler(void *); // error: attribute 'interrupt' is not supported
void apply(void) { __builtin_apply_args(); } // error: '__builtin_apply_args' is not supported
