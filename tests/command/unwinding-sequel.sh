# What a `try` encloses after its call runs on both edges, also where the back end makes branches or calls of it.
cat >guarded.wir <<'END'
wir 2
declare @work
declare @memset
data @bits
data @bytes
data @seen

func @guarded(%n: i64) -> i64 {
entry:
    %t = try
    %result = call @work(%n) -> i64
    %old = atomic_update or seq_cst @bits, %n
    mem_set @bytes, 1, 4096
    end_try %t, next, cleanup
next:
    ret %result
cleanup:
    store @seen, %old
    resume
}
END
cat >main.c <<'END'
#include <pthread.h>
long bits, seen;
char bytes[4096];
long guarded(long);

long work(long n) {
    if (n == 2) pthread_exit(0);
    return n + 10;
}

static void *leave(void *unused) { return (void *)guarded(2); }

int main(void) {
    if (guarded(1) != 11 || bits != 1 || seen != 0) return 1;
    bytes[4095] = 0;
    pthread_t thread;
    pthread_create(&thread, 0, leave, 0);
    pthread_join(thread, 0);
    return bits != 3 || seen != 1 || bytes[4095] != 1;
}
END
for level in -O0 -O2; do
    quiet weft $level --verify-each -pthread guarded.wir main.c -o program
    ./program
done
