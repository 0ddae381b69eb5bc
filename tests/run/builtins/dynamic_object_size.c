// flags: -D_FORTIFY_SOURCE=3 -w
#include <alloca.h>
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __OPTIMIZE__
#define ROOM(pointer, bytes) assert(__builtin_dynamic_object_size(pointer, 0) == (size_t)(bytes))
#else
#define ROOM(pointer, bytes) (void)(pointer)
#endif

struct pair { long a, b; };
__attribute__((noipa, alloc_size(2, 3))) static void *table(const char *name, int rows, size_t size) {
    return calloc(rows, size);
}
__attribute__((noipa, alloc_size(2))) static void *after_pair(struct pair pair, size_t size) { return malloc(size); }

__attribute__((noipa)) static void measure(int n, int three, char *unknown) {
    char fixed[10], varying[n], *heap = malloc(n), *stack = alloca(2 * n), *rows = table("", n, 4);
    ROOM(fixed + three, 7);
    ROOM(varying, n);
    ROOM(heap + three, n - 3);
    ROOM(heap + n, 0);
    ROOM(heap - three, 0);
    ROOM(stack + 1, 2 * n - 1);
    ROOM(rows, 4 * n);
    ROOM(three == 3 ? heap + 1 : stack, n - 1);
    ROOM(three == 4 ? heap + 1 : stack, 2 * n);
    ROOM(three == 3 ? heap : unknown, -1);
    char *a = heap, *b = stack;
    for (int i = 0; i < n; i++) {
        ROOM(a, (i % 2 ? 2 * n : n) - i / 2);
        char *next = b;
        b = a + 1, a = next;
    }
    // The structure takes two operands, so the attribute's numbers are not theirs.
    char *shifted = after_pair((struct pair){1, 2}, 50);
    assert(__builtin_dynamic_object_size(shifted, 0) >= 50);
#ifdef __OPTIMIZE__
    char *sized = table("", 5, 4);
    assert(__builtin_object_size(sized, 0) == 20 && __builtin_object_size(heap, 0) == (size_t)-1);
#endif
}

__attribute__((noipa)) static char *copy(size_t room, const char *text) { return strcpy(malloc(room), text); }

int main(void) {
    measure(20, 3, "");
    assert(strcmp(copy(4, "abc"), "abc") == 0);
#ifdef __OPTIMIZE__
    int status;
    if (fork() == 0) {
        close(STDERR_FILENO);
        _exit(!copy(3, "abc"));
    }
    assert(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
#endif
}
