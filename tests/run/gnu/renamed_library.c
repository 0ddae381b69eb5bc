// A call of a library function that an asm label renames goes to the new name.
void *memcpy(void *, const void *, unsigned long) __asm__("own_copy");
static volatile int copies;

__attribute__((noipa)) void *own_copy(void *to, const void *from, unsigned long size) {
    copies++;
    for (unsigned long i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

volatile int size = 3;

int main(void) {
    char text[8];
    memcpy(text, "abc", size);
    __builtin_memcpy(text + 3, "def", size);
    return copies != 2 || text[5] != 'f';
}
