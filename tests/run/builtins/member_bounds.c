// A member's bounds follow a pointer through variables and inline functions, and end where it leaves the member.
// flags: -D_FORTIFY_SOURCE=2 -w
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define OPAQUE __attribute__((noipa))
#define WRAPPER extern inline __attribute__((always_inline, gnu_inline))

struct link { struct link *next; };
struct user { struct link link; char name[8]; char role[24]; long key; char rows[3][8]; struct link other; char tail[1]; };

static inline char *name_of(struct user *user) { return user->name; }
static inline void assign(char *to, const char *text) { strcpy(to, text); }
WRAPPER struct user *from_link(struct link *link) { return (struct user *)link; }
WRAPPER struct user *from_anything(void *link) { return link; }
static inline struct user *from_name(char *name) { return (struct user *)(name - offsetof(struct user, name)); }

OPAQUE static void by_variable(struct user *user, const char *text) { char *name = user->name; strcpy(name, text); }
OPAQUE static void by_result(struct user *user, const char *text) { strcpy(name_of(user), text); }
OPAQUE static void by_parameter(struct user *user, const char *text) { assign(user->name, text); }
OPAQUE static void by_element(struct user *user, const char *text) { char *p = &user->name[2]; sprintf(p + 1, "%s!", text); }
OPAQUE static void by_choice(struct user *user, const char *text) {
    char *p = *text ? user->name : user->name + 1;
    strcpy(p, text);
}

OPAQUE static void by_scalar(struct user *user, const char *text) { char *p = (char *)&user->key; strcpy(p, text); }
OPAQUE static void by_record(struct user *user, const char *text) { void *p = &user->other; strcpy(p, text); }
OPAQUE static void by_row(struct user *user, const char *text) { strcpy(&user->rows[0][1], text); }

OPAQUE static void leaves_the_member(struct user *user, const char *text) {
    strcpy(user->rows[0], text);
    void *first = &user->link;
    strcpy((char *)first + offsetof(struct user, role), text);
    void *other = &user->other;
    strcpy(from_anything((char *)other - offsetof(struct user, other))->role, text);
    strcpy(from_link(&user->link)->role, text);
    strcpy(from_anything(&user->link)->role, text);
    strcpy(from_name(user->name)->role, text);
    strcpy(from_name(user->name)->tail, text);
    strcpy((char *)from_link(&user->link) + offsetof(struct user, role), text);
    strcpy((char *)from_name(user->name), text);
    char *name = user->name;
    memcpy(name, text, strlen(text));
}

static sigjmp_buf escape;
static void caught(int signal) { siglongjmp(escape, 1); }

static int aborts(void (*write)(struct user *, const char *), const char *text) {
    static struct user *user;
    user = realloc(user, 100);
    if (sigsetjmp(escape, 1)) return 1;
    write(user, text);
    return 0;
}

int main(void) {
    void (*const writers[])(struct user *, const char *) = {by_variable, by_result, by_parameter, by_element, by_choice,
                                                              by_scalar, by_record, by_row};
    signal(SIGABRT, caught);
    close(STDERR_FILENO);
    for (int i = 0; i < 8; i++) {
        if (aborts(writers[i], "bob")) return 1 + i;
#ifdef __OPTIMIZE__
        if (!aborts(writers[i], "12345678admin")) return 11 + i;
#endif
    }
    return aborts(leaves_the_member, "longer than the name") ? 20 : 0;
}
