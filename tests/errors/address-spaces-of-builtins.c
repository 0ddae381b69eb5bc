// A builtin or a conversion must not take an offset in a segment for an ordinary address.
// flags: -fplan9-extensions
struct odd { char bytes[3]; };
struct outer { int first; struct odd; };

void misuse(__seg_gs int *far, int *near, __seg_gs struct odd *odd, struct odd *copy, __seg_gs struct outer *outer,
            __seg_gs __builtin_va_list *list, __seg_gs __builtin_ms_va_list *other) {
    __builtin_prefetch(far); // error: from pointer to non-enclosed address space
    __builtin_assume_aligned(far, 4); // error: from pointer to non-enclosed address space
    __atomic_store(near, far, 0); // error: from pointer to non-enclosed address space
    __atomic_compare_exchange_n(near, far, 1, 0, 0, 0); // error: from pointer to non-enclosed address space
    __atomic_load(odd, copy, 0); // error: from pointer to non-enclosed address space
    __builtin_va_arg(*list, int); // error: a 'va_list' in a named address space is not supported
    __builtin_va_arg(*other, int); // error: a 'va_list' in a named address space is not supported
    copy = outer; // error: from pointer to non-enclosed address space

    __atomic_load(far, near, 0);
    odd = outer;
}
