# The flags that change how records are stored give GCC's bytes, and records pass between the two compilers.
cat >shared.h <<'END'
struct record { char a : 3; int b : 11; float c; short d[2]; };
struct __attribute__((gcc_struct, scalar_storage_order("little-endian"))) exempt { char a : 3; int b : 11; };
#pragma scalar_storage_order little-endian
#pragma scalar_storage_order default
struct last { short n; };
struct record doubled(struct record record, struct exempt exempt, struct last last);
END
cat >callee.c <<'END'
#include "shared.h"
struct record doubled(struct record record, struct exempt exempt, struct last last) {
    return (struct record){record.a * 2, record.b * 2, record.c * 2, {record.d[1] * 2, exempt.b + last.n}};
}
END
cat >caller.c <<'END'
#include "shared.h"
int main(void) {
    struct record record = doubled((struct record){1, -300, 1.5, {0, 7}}, (struct exempt){1, 500}, (struct last){2});
    return !(record.a == 2 && record.b == -600 && record.c == 3 && record.d[0] == 14 && record.d[1] == 502);
}
END
for flags in -mms-bitfields -fsso-struct=big-endian '-mms-bitfields -fsso-struct=big-endian' \
    '-mms-bitfields -mno-ms-bitfields -fsso-struct=big-endian -fsso-struct=native'; do
    gcc $flags -c callee.c caller.c
    weft $flags -O2 caller.c callee.o -o ours-calls
    weft $flags -O2 callee.c caller.o -o ours-is-called
    ./ours-calls
    ./ours-is-called
done
