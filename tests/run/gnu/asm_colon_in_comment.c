/* A colon that defines no label does not keep a function from being inlined, which its constant operand needs. */
#ifdef __OPTIMIZE__
static inline int constant(int number)
{
    int result;
    __asm__("# the operand: a constant\n\tmovl %1, %0" : "=r"(result) : "i"(number));
    return result;
}
#else
#define constant(number) (number)
#endif

int main(void)
{
    return constant(3) + constant(4) != 7;
}
