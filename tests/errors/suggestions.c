typedef int counter;
struct box { int width; } box;
int length;
int f(void) { return lenght; } // error: did you mean 'length'?
int g(void) { return box.widht; } // error: did you mean 'width'?
countr total; // error: did you mean 'counter'?
