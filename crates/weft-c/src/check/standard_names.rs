//! The header that declares each well-known name of ISO C and POSIX, for a note on a name that is unknown.

use weft_base::Loc;
use weft_pp::{Name, Preprocessor};

const HEADERS: &[(&str, &str)] = &[
    ("assert.h", "assert static_assert"),
    (
        "ctype.h",
        "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper",
    ),
    ("errno.h", "errno EACCES EAGAIN EBADF EDOM EEXIST EILSEQ EINTR EINVAL EIO ENOENT ENOMEM EPERM EPIPE ERANGE"),
    ("fcntl.h", "open fcntl O_APPEND O_CLOEXEC O_CREAT O_EXCL O_NONBLOCK O_RDONLY O_RDWR O_TRUNC O_WRONLY"),
    ("float.h", "DBL_DIG DBL_EPSILON DBL_MAX DBL_MIN FLT_DIG FLT_EPSILON FLT_MAX FLT_MIN LDBL_MAX LDBL_MIN"),
    ("inttypes.h", "imaxabs strtoimax strtoumax"),
    (
        "limits.h",
        "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN PATH_MAX SCHAR_MAX SCHAR_MIN \
         SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULLONG_MAX ULONG_MAX USHRT_MAX",
    ),
    ("locale.h", "setlocale localeconv LC_ALL LC_CTYPE LC_NUMERIC"),
    ("math.h", "HUGE_VAL INFINITY M_E M_PI NAN fpclassify isfinite isinf isnan isnormal signbit"),
    (
        "pthread.h",
        "pthread_t pthread_create pthread_join pthread_cond_t pthread_mutex_t pthread_mutex_lock pthread_mutex_unlock \
         PTHREAD_MUTEX_INITIALIZER",
    ),
    ("setjmp.h", "jmp_buf longjmp setjmp"),
    ("signal.h", "kill raise sig_atomic_t signal SIG_DFL SIG_IGN SIGABRT SIGINT SIGKILL SIGPIPE SIGSEGV SIGTERM"),
    ("stdalign.h", "alignas alignof"),
    ("stdarg.h", "va_arg va_copy va_end va_list va_start"),
    ("stdatomic.h", "atomic_bool atomic_fetch_add atomic_flag atomic_int atomic_load atomic_store"),
    ("stdbool.h", "bool false true"),
    ("stddef.h", "NULL max_align_t offsetof ptrdiff_t size_t wchar_t"),
    (
        "stdio.h",
        "BUFSIZ EOF FILE FILENAME_MAX SEEK_CUR SEEK_END SEEK_SET clearerr fclose feof ferror fflush fgetc fgets fopen \
         fpos_t fprintf fputc fputs fread freopen fscanf fseek ftell fwrite getc getchar getline perror printf putc \
         putchar puts remove rename rewind scanf setvbuf snprintf sprintf sscanf stderr stdin stdout tmpfile ungetc \
         vfprintf vprintf vsnprintf vsprintf",
    ),
    (
        "stdlib.h",
        "EXIT_FAILURE EXIT_SUCCESS RAND_MAX _Exit abort abs aligned_alloc atexit atof atoi atol atoll bsearch calloc \
         exit free getenv labs llabs malloc qsort rand realloc srand strtod strtof strtol strtoll strtoul strtoull system",
    ),
    (
        "string.h",
        "memchr memcmp memcpy memmove memset stpcpy strcat strchr strcmp strcoll strcpy strcspn strdup strerror strlen \
         strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtok",
    ),
    ("strings.h", "strcasecmp strncasecmp"),
    ("sys/types.h", "mode_t off_t pid_t ssize_t uid_t"),
    ("time.h", "CLOCKS_PER_SEC clock clock_gettime clock_t difftime gmtime localtime mktime strftime time time_t"),
    (
        "unistd.h",
        "STDERR_FILENO STDIN_FILENO STDOUT_FILENO _exit close dup2 fork getcwd getopt getpid lseek optarg optind pipe \
         read sleep unlink usleep write",
    ),
    ("wchar.h", "WEOF mbstate_t wcscmp wcscpy wcslen wint_t wprintf"),
];

/// The widths in the names of `<stdint.h>` and `<inttypes.h>`, in small letters and without underscores.
fn is_width(text: &str) -> bool {
    let text = text.replace('_', "").to_ascii_lowercase();
    let bits = text.strip_prefix("least").or(text.strip_prefix("fast")).unwrap_or(&text);
    matches!(bits, "8" | "16" | "32" | "64" | "ptr" | "max")
}

fn is_from_stdint(name: &str) -> bool {
    let of_type = name.strip_prefix('u').unwrap_or(name).strip_prefix("int").and_then(|it| it.strip_suffix("_t"));
    let of_macro = name.strip_prefix('U').unwrap_or(name).strip_prefix("INT");
    let of_macro = of_macro.and_then(|it| ["_MAX", "_MIN", "_C"].into_iter().find_map(|end| it.strip_suffix(end)));
    of_type.or(of_macro).is_some_and(is_width) || matches!(name, "SIZE_MAX" | "PTRDIFF_MAX" | "PTRDIFF_MIN")
}

fn is_from_inttypes(name: &str) -> bool {
    let rest = name.strip_prefix("PRI").or(name.strip_prefix("SCN"));
    rest.and_then(|rest| rest.strip_prefix(['d', 'i', 'o', 'u', 'x', 'X'])).is_some_and(is_width)
}

pub fn header_of(name: &str) -> Option<&'static str> {
    if is_from_stdint(name) {
        return Some("stdint.h");
    }
    if is_from_inttypes(name) {
        return Some("inttypes.h");
    }
    for &(header, names) in HEADERS {
        if names.split_ascii_whitespace().any(|known| known == name) {
            return Some(header);
        }
    }

    let prototype = crate::library::find(name)?.prototype;
    if prototype.contains(&b'C') {
        Some("complex.h")
    } else if prototype.contains(&b'F') {
        Some("math.h")
    } else {
        None
    }
}

/// Adds to the complaint about an unknown name the header that it comes from, if it is a standard one.
#[cold]
pub fn note_header(pp: &mut Preprocessor, name: Name, loc: Loc) {
    let name = pp.names.get(name);
    if let Some(header) = header_of(name) {
        let message = format!("'{name}' comes from <{header}>; did you forget '#include <{header}>'?");
        pp.diagnostics.note(loc, message);
    }
}
