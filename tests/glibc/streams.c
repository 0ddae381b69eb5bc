/* Opening, reading, printing and reporting. */
#include <argp.h>
#include <assert.h>
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <libintl.h>
#include <mqueue.h>
#include <obstack.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>
#include <wchar.h>

#include "check.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

/* Runs a statement that may end the process in a new one, and prints how that ends. */
#define APART(...)                          \
    do {                                    \
        int status;                         \
        fflush(stdout);                     \
        if (fork() == 0) {                  \
            __VA_ARGS__;                    \
            exit(99);                       \
        }                                   \
        wait(&status);                      \
        show(#__VA_ARGS__, status);         \
    } while (0)

#define WITH_LIST(call)          \
    do {                         \
        va_list list;            \
        va_start(list, format);  \
        call;                    \
        va_end(list);            \
    } while (0)

static int mode_of(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) ? -1 : (close(descriptor), status.st_mode);
}

#define CHECK_OPEN(function, ...)                                                   \
    unlink("new");                                                                  \
    SHOW(function(__VA_ARGS__, O_RDONLY));                                          \
    SHOW(mode_of(function(__VA_ARGS__, O_WRONLY | O_CREAT, 0600)));                 \
    SHOW(mode_of(function(__VA_ARGS__, hidden(O_RDONLY))));                         \
    unlink("new");                                                                  \
    SHOW(mode_of(function(__VA_ARGS__, hidden(O_WRONLY | O_CREAT), hidden(0700))))

static void opening(void) {
    CHECK_OPEN(open, "new");
    CHECK_OPEN(open64, "new");
    CHECK_OPEN(openat, AT_FDCWD, "new");
    CHECK_OPEN(openat64, AT_FDCWD, "new");
    /* The library refuses a name without a slash, so no queue is looked for. */
    BOTH_WAYS(O_RDONLY, mq_open("no slash", x) + errno);
    BOTH_WAYS(O_CREAT, mq_open("no slash", x, 0600, NULL) + errno);

    int tries = 0;
    SHOW(TEMP_FAILURE_RETRY(++tries < 3 ? (errno = EINTR, -1) : tries));
}

static void characters(void) {
    FILE *file = fopen("text", "w");
    SHOW(fputc_unlocked('a', file));
    SHOW(putc_unlocked(0x1ff, file));
    SHOW(fwrite_unlocked("bcd", 1, 3, file));
    SHOW(fwrite_unlocked("efgh\nsecond line\nrest", 7, hidden(3), file));
    SHOW(fwrite_unlocked("", 0, 0, file));
    fclose(file);

    char bytes[4] = "", *line = NULL;
    size_t room = 0;
    SHOW(freopen("text", "r", stdin) == stdin);
    SHOW(getchar());
    SHOW(getchar_unlocked());
    SHOW(fgetc_unlocked(stdin));
    SHOW(getc_unlocked(stdin));
    SHOW(fread_unlocked(bytes, 1, 3, stdin));
    SHOW(getline(&line, &room, stdin));
    SHOW(feof_unlocked(stdin));
    while (getc_unlocked(stdin) != EOF) putchar('.');
    SHOW(feof_unlocked(stdin));
    SHOW(ferror_unlocked(stdin));
    SHOW(putchar(bytes[2]));
    SHOW(putchar_unlocked(line[0]));
}

static void printing(const char *format, ...) {
    char *text;
    struct obstack stack;
    obstack_init(&stack);
    SHOW(printf("%d %s %.2f %Lg\n", 1, "two", 3.0, 4.0L));
    SHOW(fprintf(stdout, "%d %d %d %d %d %d %g\n", 1, 2, 3, 4, 5, 6, 7.5));
    printf("plain\n");
    printf("%s\n", "string");
    printf("%c", '\n');
    fprintf(stdout, "%s", "string\n");
    SHOW(dprintf(STDOUT_FILENO, "%d\n", 5));
    SHOW(asprintf(&text, "%d %g", 6, 0.5)), puts(text);
    SHOW(obstack_printf(&stack, "%d ", 7));
    WITH_LIST(SHOW(vprintf(format, list)));
    WITH_LIST(SHOW(vfprintf(stdout, format, list)));
    WITH_LIST(SHOW(vdprintf(STDOUT_FILENO, format, list)));
    WITH_LIST(SHOW(vasprintf(&text, format, list))); puts(text);
    WITH_LIST(SHOW(obstack_vprintf(&stack, format, list)));
    obstack_1grow(&stack, 0);
    puts(obstack_finish(&stack));

    /* The mask drops these messages before the library looks for a log. */
    setlogmask(LOG_MASK(LOG_EMERG));
    syslog(LOG_DEBUG, "%d", 1);
    WITH_LIST(vsyslog(LOG_DEBUG, format, list));
    SHOW(setlogmask(0));
}

static void wide_printing(const wchar_t *format, ...) {
    stdout = fdopen(dup(STDOUT_FILENO), "w");
    wprintf(L"%d %ls\n", 1, L"wide");
    fwprintf(stdout, L"%g\n", 2.5);
    WITH_LIST(vwprintf(format, list));
    WITH_LIST(vfwprintf(stdout, format, list));
}

static void name_program(void) { fputs("program: ", stderr); }
static void leave_as_aborted(int signal) { _exit(signal); }

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key == ARGP_KEY_NO_ARGS) argp_usage(state);
    return ARGP_ERR_UNKNOWN;
}

static void reporting(void) {
    error_print_progname = name_program;
    error(0, 0, "a note, %d", 1);
    error(hidden(0), ENOENT, "a note, %g", 2.0);
    error_at_line(0, 0, "file", 3, "a note");
    error_at_line(hidden(0), EDOM, "file", 4, "a %s", "note");
    SHOW(error_message_count);
    APART(error(3, 0, "fatal"));
    APART(error(hidden(4), 0, "fatal"));
    APART(error_at_line(5, 0, "file", 6, "fatal"));
    APART(error_at_line(hidden(6), 0, "file", 7, "fatal"));

    signal(SIGABRT, leave_as_aborted);
    assert(hidden(1));
    assert_perror(hidden(0));
    APART(assert(hidden(0) == 1));
    APART(assert_perror(hidden(ENOENT)));

    struct argp_option options[] = {{"all", 'a'}, {"long", 300}, {}};
#ifdef __OPTIMIZE__ /* The library has no copies of these two. */
    for (int i = 0; i < 3; i++) SHOW(_option_is_short(&options[i]) + 2 * _option_is_end(&options[i]));
#endif
    APART(argp_parse(&(struct argp){options, parse_option}, 1, (char *[]){"program", NULL}, 0, NULL, NULL));

    puts(gettext("one"));
    puts(dgettext("domain", "two"));
    puts(ngettext("one", "many", hidden(2)));
    puts(dngettext("domain", "one", "many", 1));
}

int main(void) {
    opening();
    characters();
    printing("%d %s %g\n", 8, "nine", 10.5);
    reporting();
    APART(wide_printing(L"%d %g\n", 3, 4.5));
}
