// An array has the alignment of the outermost type in it that states one.
typedef char row[32] __attribute__((aligned(16)));
typedef row table[2];
typedef table raised[2] __attribute__((aligned(64)));
typedef raised many[2][3];

int main(void) {
    return _Alignof(table[2][2]) != 16 || _Alignof(many[2]) != 64 || _Alignof(short[2][2][2]) != 2;
}
