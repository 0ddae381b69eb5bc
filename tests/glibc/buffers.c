/* The functions that _FORTIFY_SOURCE wraps to check a buffer's size: within the bounds, and beyond them. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#include "check.h"

enum { LENGTH = 16, FITTING = 8, TOO_MUCH = 40 };

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const wchar_t wide_letters[] = L"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/* With their terminators, these fill `size` elements. */
#define TEXT (letters + sizeof letters - size)
#define WIDE_TEXT (wide_letters + sizeof letters - size)

static int file, sockets[2];
static FILE *stream, *wide_stream;

/* It has more room than it admits to, so that an overflow which is not caught does no harm. */
static OPAQUE __attribute__((alloc_size(1))) void *roomy(size_t size) { return calloc(1, size + 8192); }

static OPAQUE void show_bytes(const char *call, long result, const void *bytes, size_t count) {
    unsigned long hash = 0;
    while (count--) hash = hash * 31 + ((const unsigned char *)bytes)[count];
    printf("%s: %ld, %lx\n", call, result, hash);
}

static void leave_as_caught(int signal) { _exit(signal); }

/* True in a new process. The old one waits for it, and prints whether a check stopped it. */
static OPAQUE int is_child(const char *call, const char *way) {
    int status;
    fflush(stdout);
    if (fork() == 0) {
        signal(SIGABRT, leave_as_caught);
        return 1;
    }
    wait(&status);
    printf("%s beyond %s: %x\n", call, way, status);
    return 0;
}

#define WITHIN(name, declarations, ...)                                        \
    {                                                                          \
        declarations;                                                          \
        long result = (long)(__VA_ARGS__);                                     \
        show_bytes(name, result, buffer, LENGTH * sizeof *buffer);             \
    }
#define BEYOND(name, way, declarations, ...)                                   \
    if (is_child(name, way)) {                                                 \
        size_t size = hidden(TOO_MUCH);                                        \
        declarations;                                                          \
        hidden((long)(__VA_ARGS__));                                           \
        hidden_address(buffer);                                                \
        _exit(0);                                                              \
    }

/* Defines and runs a function that makes a call on `size` elements of `buffer`, with more or less known of both. */
#define CHECK(name, type, ...)                                                                                       \
    static __attribute__((constructor(1000 + __LINE__))) void check_##name(void) {                                   \
        WITHIN(#name, type buffer[LENGTH] = {}; enum { size = FITTING }, __VA_ARGS__)                                \
        WITHIN(#name, type buffer[LENGTH] = {}; size_t size = hidden(LENGTH), __VA_ARGS__)                           \
        WITHIN(#name, type *buffer = hidden_address(roomy(0)); size_t size = hidden(FITTING), __VA_ARGS__)           \
        WITHIN(#name, type *buffer = roomy(hidden(LENGTH) * sizeof(type)); size_t size = hidden(LENGTH), __VA_ARGS__) \
        BEYOND(#name, "a constant size", type *buffer = roomy(LENGTH * sizeof(type)), __VA_ARGS__)                   \
        BEYOND(#name, "a variable size", type *buffer = roomy(hidden(LENGTH) * sizeof(type)), __VA_ARGS__)           \
        BEYOND(#name, "a member", struct { type first[LENGTH]; type rest[64]; } whole = {}; type *buffer = whole.first, \
               __VA_ARGS__)                                                                                          \
    }

static __attribute__((constructor(200))) void make_files(void) {
    file = open("letters", O_RDWR | O_CREAT | O_TRUNC, 0600);
    SHOW(write(file, letters, sizeof letters));
    stream = fopen("letters", "r");
    wide_stream = fopen("letters", "r");
    unlink("link");
    SHOW(symlink(letters, "link"));
    SHOW(socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
}

static int at_start(void) { return lseek(file, 0, SEEK_SET), file; }
static FILE *rewound(FILE *which) { return rewind(which), which; }
static int with_message(void) { return send(sockets[0], letters, sizeof letters, 0), sockets[1]; }

CHECK(memcpy, char, memcpy(buffer, letters, size) == buffer)
CHECK(memmove, char, memmove(buffer, letters, size) == buffer)
CHECK(mempcpy, char, (char *)mempcpy(buffer, letters, size) - buffer)
CHECK(memset, char, memset(buffer, 'x', size) == buffer)
CHECK(explicit_bzero, char, *buffer = 1, explicit_bzero(buffer, size), 0)
CHECK(bzero, char, *buffer = 1, bzero(buffer, size), 0)
CHECK(bcopy, char, bcopy(letters, buffer, size), 0)
CHECK(strcpy, char, strcpy(buffer, TEXT) == buffer)
CHECK(stpcpy, char, stpcpy(buffer, TEXT) - buffer)
CHECK(strncpy, char, strncpy(buffer, "abc", size) == buffer)
CHECK(stpncpy, char, stpncpy(buffer, "abc", size) - buffer)
CHECK(strcat, char, *buffer = '>', strcat(buffer, TEXT + 1) == buffer)
CHECK(strncat, char, *buffer = '>', strncat(buffer, letters, size - 2) == buffer)

CHECK(sprintf, char, sprintf(buffer, "%d%s", 7, TEXT + 1))
CHECK(snprintf, char, snprintf(buffer, size, "%.1f%s", 2.5, letters))
CHECK(fgets, char, fgets(buffer, size, rewound(stream)) == buffer)
CHECK(fgets_unlocked, char, fgets_unlocked(buffer, size, rewound(stream)) == buffer)
CHECK(fread, char, fread(buffer, 2, size / 2, rewound(stream)))
CHECK(fread_unlocked, char, fread_unlocked(buffer, 1, size, rewound(stream)))

static OPAQUE int list_sprintf(int is_bounded, size_t size, ...) {
    va_list list;
    char *buffer = roomy(LENGTH);
    va_start(list, size);
    int count = is_bounded ? vsnprintf(buffer, size, "%s", list) : vsprintf(buffer, "%s", list);
    va_end(list);
    return count + buffer[0];
}
static OPAQUE int list_swprintf(size_t size, ...) {
    va_list list;
    wchar_t *buffer = roomy(LENGTH * sizeof(wchar_t));
    va_start(list, size);
    int count = vswprintf(buffer, size, L"%d", list);
    va_end(list);
    return count + buffer[0];
}
CHECK(vsprintf, char, list_sprintf(0, size, TEXT))
CHECK(vsnprintf, char, list_sprintf(1, size, letters))
CHECK(vswprintf, char, list_swprintf(size, 123))

CHECK(read, char, read(at_start(), buffer, size))
CHECK(pread, char, pread(file, buffer, size, 2))
CHECK(pread64, char, pread64(file, buffer, size, 3))
CHECK(readlink, char, readlink("link", buffer, size))
CHECK(readlinkat, char, readlinkat(AT_FDCWD, "link", buffer, size))
CHECK(recv, char, recv(with_message(), buffer, size, 0))
CHECK(recvfrom, char, recvfrom(with_message(), buffer, size, 0, NULL, NULL))
CHECK(confstr, char, confstr(_CS_PATH, buffer, size))
CHECK(getcwd, char, getcwd(buffer, size) != NULL)
CHECK(getgroups, gid_t, getgroups(size, buffer))
CHECK(gethostname, char, gethostname(buffer, size))
CHECK(getdomainname, char, getdomainname(buffer, size))
CHECK(ttyname_r, char, ttyname_r(file, buffer, size))
CHECK(ptsname_r, char, ptsname_r(file, buffer, size))

static void ignore_all(struct pollfd *entries, size_t count) {
    while (count--) entries[count].fd = -1;
}
CHECK(poll, struct pollfd, ignore_all(hidden_address(buffer), size), poll(buffer, size, 0))
CHECK(ppoll, struct pollfd, ignore_all(hidden_address(buffer), size), ppoll(buffer, size, &(struct timespec){}, NULL))

CHECK(wmemcpy, wchar_t, wmemcpy(buffer, wide_letters, size) == buffer)
CHECK(wmemmove, wchar_t, wmemmove(buffer, wide_letters, size) == buffer)
CHECK(wmempcpy, wchar_t, wmempcpy(buffer, wide_letters, size) - buffer)
CHECK(wmemset, wchar_t, wmemset(buffer, L'x', size) == buffer)
CHECK(wcscpy, wchar_t, wcscpy(buffer, WIDE_TEXT) == buffer)
CHECK(wcpcpy, wchar_t, wcpcpy(buffer, WIDE_TEXT) - buffer)
CHECK(wcsncpy, wchar_t, wcsncpy(buffer, L"abc", size) == buffer)
CHECK(wcpncpy, wchar_t, wcpncpy(buffer, L"abc", size) - buffer)
CHECK(wcscat, wchar_t, *buffer = L'>', wcscat(buffer, WIDE_TEXT + 1) == buffer)
CHECK(wcsncat, wchar_t, *buffer = L'>', wcsncat(buffer, wide_letters, size - 2) == buffer)
CHECK(swprintf, wchar_t, swprintf(buffer, size, L"%d %.1f", 12, 0.5))
CHECK(fgetws, wchar_t, fgetws(buffer, size, rewound(wide_stream)) == buffer)
CHECK(fgetws_unlocked, wchar_t, fgetws_unlocked(buffer, size, rewound(wide_stream)) == buffer)
CHECK(mbstowcs, wchar_t, mbstowcs(buffer, letters, size))
CHECK(wcstombs, char, wcstombs(buffer, wide_letters, size))
CHECK(mbsrtowcs, wchar_t, mbsrtowcs(buffer, &(const char *){letters}, size, &(mbstate_t){}))
CHECK(wcsrtombs, char, wcsrtombs(buffer, &(const wchar_t *){wide_letters}, size, &(mbstate_t){}))
CHECK(mbsnrtowcs, wchar_t, mbsnrtowcs(buffer, &(const char *){letters}, 5, size, &(mbstate_t){}))
CHECK(wcsnrtombs, char, wcsnrtombs(buffer, &(const wchar_t *){wide_letters}, 5, size, &(mbstate_t){}))
CHECK(wctomb, char, wctomb(buffer, L'a' + size))
CHECK(wcrtomb, char, wcrtomb(buffer, L'a' + size, &(mbstate_t){}))

int main(void) {
    char path[PATH_MAX];
    SHOW(strcmp(strrchr(realpath("letters", path), '/'), "/letters"));
    SHOW(strlen(realpath(".", NULL)) == strlen(getwd(path)));
    if (is_child("realpath", "a short buffer")) _exit(!realpath(".", roomy(LENGTH)));

    fd_set set;
    FD_ZERO(&set);
    BOTH_WAYS(70, FD_SET(x, &set), FD_ISSET(x, &set) + 2 * FD_ISSET(x + 1, &set));
    BOTH_WAYS(70, FD_CLR(x, &set), FD_ISSET(x, &set));
    if (is_child("FD_SET", "the set")) {
        FD_SET(hidden(FD_SETSIZE), (fd_set *)roomy(sizeof(fd_set)));
        _exit(0);
    }
}
