// As in GCC, an operator whose result is unused still reads its operands. A read that stands alone is dropped.
struct pair { int first, second; };

_Alignas(4) char buffer[16];
void *volatile misaligned = buffer + 1;

int main(void) {
    struct pair *pair = misaligned;
    int *number = misaligned;
    pair->second == 1; // report: member access within misaligned address
    (void)!pair->first; // report: member access within misaligned address
    1L + *number; // report: load of misaligned address

    pair->second;
    (void)*number;
    (void)sizeof(*number == 1);
}
