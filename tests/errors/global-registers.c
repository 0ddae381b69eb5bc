register long kept __asm__("rbx");
register long twin __asm__("rbx"); // warning: register of 'twin' used for multiple global register variables
register long fleeting __asm__("r10"); // warning: call-clobbered register used for global register variable
register char *stack __asm__("rsp");

register long nameless; // error: register name not specified for 'nameless'
register long nowhere __asm__("r99"); // error: invalid register name for 'nowhere'
register long result __asm__("rax"); // error: a global register variable in 'rax' is not supported
register __int128 pair __asm__("r12"); // error: a global register variable of 16 bytes in 'r12' is not supported
register char bytes[4] __asm__("r12"); // error: data type of 'bytes' isn't suitable for a register
register long started __asm__("r12") = 1; // error: global register variable has initial value
extern long ordinary;
register long ordinary __asm__("r13"); // error: 'ordinary' has been declared without this register

long *address(void) { return &kept; } // error: address of global register variable 'kept' requested
void lower(void) { stack -= 16; } // error: assigning to the stack pointer through a register variable is not supported
