struct __attribute__((packed)) record { char tag; int sum; };

_Alignas(4) char buffer[8];
int *volatile aligned = (int *)buffer, *volatile misaligned = (int *)(buffer + 1);

int main(void) {
    struct record record;
    __builtin_add_overflow(1, 2, &record.sum);
    __builtin_add_overflow(1, 2, aligned);
    __builtin_mul_overflow(1, 2, misaligned); // report: store to misaligned address

    int shared = 1;
    __atomic_load(&shared, &record.sum, __ATOMIC_SEQ_CST);
    __atomic_load(&shared, aligned, __ATOMIC_SEQ_CST);
    __atomic_load(&shared, misaligned, __ATOMIC_SEQ_CST); // report: store to misaligned address
    __atomic_store(&shared, misaligned, __ATOMIC_SEQ_CST); // report: load of misaligned address
}
