void used(int x) { register int r __asm__("r99") = x; __asm__ volatile("" : : "r"(r)); } // error: invalid register name 'r99'
void unused(void) { register int r __asm__("nonsense"); } // error: invalid register name 'nonsense'
void beyond(void) { register double r __asm__("xmm32") = 0; } // error: invalid register name 'xmm32'
void valid(void) { register int part __asm__("%ah"), numbered __asm__("3"), extended __asm__("r15"); }
