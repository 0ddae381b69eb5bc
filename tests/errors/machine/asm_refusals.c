void mmx(__int128 x) { __asm__ volatile("" : : "y"(x)); } // error: impossible constraint
void mask(short x) { __asm__ volatile("" : : "Yk"(x)); } // error: impossible constraint
void five(int a, int b, int c, int d, int e) { __asm__ volatile("" : : "Q"(a), "Q"(b), "Q"(c), "Q"(d), "Q"(e)); } // error: impossible constraints
long double second(void) { long double x; __asm__("" : "=u"(x)); return x; } // error: output registers must be grouped at top of stack
void beyond(void) { __asm__ goto("jmp %l1" : : : : only); only:; } // error: operand number out of range
