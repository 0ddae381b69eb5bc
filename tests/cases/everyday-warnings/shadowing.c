// flags: -Wshadow
// warnings
#include <string.h>
typedef int number;
enum { LIMIT };
int global, function(int global);
void parameters(int global, int own, int index, int (*function)(int)) { // warn: shadow
    int local;
    {
        int own; // warn: shadow
        long local; // warn: shadow
        int number; // warn: shadow
        int LIMIT; // warn: shadow
        int strlen;
        struct { int global; } record;
    }
    for (int i = 0; i < 2; i++)
        for (int i = 0; i < 2; i++) {} // warn: shadow
    { int apart; }
    { int apart; }
}
void others(void) {
    extern int global;
    { static int number; } // warn: shadow
    { typedef int LIMIT; } // warn: shadow
    { enum { global }; } // warn: shadow
}
void old_style(global) int global; {} // warn: shadow
