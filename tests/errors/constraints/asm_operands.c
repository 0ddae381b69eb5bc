void uneven(int x) { __asm__("" : "=r,m"(x) : "r"(x)); } // error: differ in number of alternatives
void unmatched(int x) { __asm__("" : "=r"(x) : "1"(x)); } // error: matching constraint references invalid operand number
void moves(char *to) { register char *sp __asm__("rsp"); sp = to; } // error: assigning to the stack pointer
