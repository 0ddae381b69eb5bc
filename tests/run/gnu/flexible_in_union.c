#include <assert.h>

struct text { int length; char bytes[]; };
static union { struct text text; char room[sizeof(struct text) + 8]; } greeting = {{5, "hello"}};

int main(void) { assert(greeting.text.length == 5 && greeting.text.bytes[4] == 'o' && !greeting.room[11]); }
