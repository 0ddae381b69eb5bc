# Which calls of the C library are left, and which are made up.

cat >prelude.h <<'END'
typedef unsigned long size_t;
typedef __builtin_va_list va_list;
#define ROOM(p) __builtin_object_size(p, 0)
char *stpcpy(char *, const char *), *strstr(const char *, const char *);
int fputs(const char *, void *), sprintf(char *, const char *, ...);
char buffer[8];
END

# calls 'FUNCTIONS' BODY [FLAG]...: the object of a function with this body refers to just those.
calls() {
    functions=$1 body=$2; shift 2
    printf '#include "prelude.h"\n%s\nlong f(char *d, char *s, size_t n, int c, va_list list) { %s; return 0; }\n' \
        "$before" "$body" >f.c
    weft -O2 -w --verify-each "$@" -c f.c
    prints "$functions" sh -c 'nm -uj f.o | grep -v GLOBAL_OFFSET | LC_ALL=C sort | xargs'
}
before=

# Measuring and searching.
calls '' 'return strlen(c ? "on" : "no") + strlen("text" + n) + strnlen("text", n) + !strlen(s)'
calls strlen 'return strlen(c ? "on" : "off")'
calls strlen 'return strlen("two\0parts" + n)'
calls strlen 'n = strlen(s); return n == 0 ? -1 : n'
calls '' 'return strcmp(s, "") + strncmp(s, d, 1) + memcmp(s, d, 1) + strncmp(s, d, 0) + strspn(s, "")'
calls strncmp 'return strncmp(s, "", n)'
calls memcmp 'return memcmp(s, "\0", 2)'
calls '' 'char *t = "a.b"; return strchr(t, 46) - strrchr(t, 98) + (strstr(t, ".b") - strpbrk(t, "xb")) + !memchr(t, 0, 3)'
calls strlen 'return strchr(s, 0) - strrchr(d, 0) + strcspn(s, "")'
calls strchr 'return strstr(s, "x") - strpbrk(d, "y")'

# Copying and printing.
calls '' 'strncpy(d, "abc", 8); return stpcpy(s, c ? "on" : "no") - strcat(d, "")'
calls strlen 'strncat(d, "abc", 3)'
calls strcat 'strcat(d, "abc")' -Os
calls strncat 'strncat(d, "abc", 2)'
calls strcpy 'stpcpy(d, s); sprintf(s, "%s", d)'
calls 'sprintf stpcpy' 'return sprintf(stpcpy(d, s), "%s", s)'
calls '' 'return sprintf(d, "abc") + snprintf(s, 4, "%s", "abc")'
calls 'snprintf sprintf vsprintf' 'sprintf(d, "5%%"); snprintf(s, 3, "abc"); vsprintf(d, "%s", list)'
calls 'fputc fwrite' 'fputs("", d); fputs("a", d); fputs("abc", d); __builtin_fputs_unlocked("", d)'
calls fputs 'return fputs("abc", d)'
calls memcpy 'static const char table[999] = {1}; memmove(d, table, n)'
calls memmove 'static char table[999] = {1}; memmove(d, table, n); return (long)table'

# A check goes where it cannot fail, and stays where one more byte may be written.
calls memcpy '__builtin___memcpy_chk(buffer, s, c ? 3 : 8, ROOM(buffer))'
calls __memcpy_chk '__builtin___memcpy_chk(buffer, s, c ? 3 : 9, ROOM(buffer))'
calls __memcpy_chk '__builtin___memcpy_chk(buffer, s, c ? 3 : -1, ROOM(buffer))'
calls __memcpy_chk '__builtin___mempcpy_chk(buffer, s, n, ROOM(buffer))'
calls __memset_chk '__builtin___memset_chk(buffer, 0, c ? 3 : n, ROOM(buffer))'
calls strcpy '__builtin___strcpy_chk(buffer, c ? "a" : "1234567", ROOM(buffer))'
calls __strcpy_chk '__builtin___strcpy_chk(buffer, c ? "a" : "12345678", ROOM(buffer))'
calls __strcpy_chk '__builtin___stpcpy_chk(buffer, s, ROOM(buffer))'
calls __strncpy_chk '__builtin___strncpy_chk(buffer, "a", 9, ROOM(buffer))'
calls __strcat_chk '__builtin___strncat_chk(buffer, "a", 5, ROOM(buffer))'
calls '' '__builtin___sprintf_chk(buffer, 1, ROOM(buffer), "%s", "1234567")'
calls __sprintf_chk '__builtin___sprintf_chk(buffer, 1, ROOM(buffer), "%s", "12345678")'
calls snprintf '__builtin___snprintf_chk(buffer, 8, 0, ROOM(buffer), "%d", c)'
calls __snprintf_chk '__builtin___snprintf_chk(buffer, 9, 0, ROOM(buffer), "a")'
calls vsprintf '__builtin___vsprintf_chk(d, 0, ROOM(d), s, list)'
calls __vsprintf_chk '__builtin___vsprintf_chk(d, 1, ROOM(d), s, list)'
calls __strcpy_chk 'for (d = buffer; n; n--) if (s[n]) d = buffer + 2; __builtin___strcpy_chk(d, s, ROOM(d))'

# No call is made up of a function that is turned off, or that the program has a use of its own for.
search='return (long)strstr(s, "x")'
for flag in -fno-builtin -ffreestanding -fno-builtin-strstr -fno-builtin-strchr -O0; do
    calls strstr "$search" $flag
done
calls strstr 'return (long)__builtin_strstr(s, "x")' -ffreestanding
for before in 'char *strchr(const char *s, int c) { return strstr(s, "x"); }' 'int strchr;' \
    'static int strchr(void) { return 1; }' 'char *strchr(const char *, int) __asm__("other");' \
    'char *strchr(const char *, int) __attribute__((error("banned")));' \
    'char *mine(const char *s, int c) __asm__("strchr"); char *mine(const char *s, int c) { return strstr(s, "x"); }'; do
    calls strstr "$search"
done
before='char *strcpy(char *d, const char *s) { stpcpy(d, s); return d; }'
calls stpcpy ''
before='void *memcpy(void *d, const void *s, size_t n) { return __builtin_memmove(d, "constant", n); }'
calls memmove ''

# A label renames a search, and leaves its meaning.
before='char *strstr(const char *, const char *) __asm__("search");'
calls 'search strchr' 'return strstr(s, "x") - strstr(s, d)'
