/* Macros and inline functions that classify, convert, pack and unpack integers. */
#include <a.out.h>
#include <byteswap.h>
#include <ctype.h>
#include <dirent.h>
#include <elf.h>
#include <endian.h>
#include <langinfo.h>
#include <link.h>
#include <locale.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/gmon.h>
#include <sys/mtio.h>
#include <sys/param.h>
#include <sys/quota.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/ttydefaults.h>
#include <sys/wait.h>
#include <syslog.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "check.h"

/* A digest of the results for all characters, and the results for two constants. */
#define CHARACTERS(f, ...)                                                           \
    do {                                                                             \
        unsigned long digest = 0;                                                    \
        for (int c = 0; c < 256; c++) digest = digest * 3 + f(c, ##__VA_ARGS__);     \
        show(#f, digest + f('a', ##__VA_ARGS__) + 7 * f('Z', ##__VA_ARGS__));        \
    } while (0)
/* Only the truth of a test is specified. */
#define TEST(f, ...) CHARACTERS(!!f, ##__VA_ARGS__)

static void characters(void) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", 0);
    TEST(isalnum); TEST(isalpha); TEST(iscntrl); TEST(isdigit); TEST(islower); TEST(isgraph); TEST(isprint);
    TEST(ispunct); TEST(isspace); TEST(isupper); TEST(isxdigit); TEST(isblank); TEST(isascii);
    TEST(isalnum_l, c_locale); TEST(isalpha_l, c_locale); TEST(iscntrl_l, c_locale); TEST(isdigit_l, c_locale);
    TEST(islower_l, c_locale); TEST(isgraph_l, c_locale); TEST(isprint_l, c_locale); TEST(ispunct_l, c_locale);
    TEST(isspace_l, c_locale); TEST(isupper_l, c_locale); TEST(isxdigit_l, c_locale); TEST(isblank_l, c_locale);
    TEST(isascii_l, c_locale);
    CHARACTERS(tolower); CHARACTERS(toupper); CHARACTERS((tolower)); CHARACTERS((toupper));
    CHARACTERS(_tolower); CHARACTERS(_toupper); CHARACTERS(toascii);
    CHARACTERS(tolower_l, c_locale); CHARACTERS(toupper_l, c_locale); CHARACTERS(toascii_l, c_locale);
    CHARACTERS(btowc); CHARACTERS(wctob); CHARACTERS(CTRL);
    BOTH_WAYS(EOF, tolower(x) + toupper(x) + isalpha(x) + (int)btowc(x));
    BOTH_WAYS(300, tolower(x) + wctob(x));
    SHOW(toupper((char)hidden('q')));
    SHOW(mbrlen("a", 1, NULL) + mbrlen("", 1, &(mbstate_t){}));
    puts(nl_langinfo_l(NL_LOCALE_NAME(LC_TIME), c_locale));

    SHOW(atoi(" -12x")); SHOW(atol("123456789012")); SHOW(atoll(hidden_address("-9"))); SHOW(atof("2.5e2"));
}

#define WORD(f) (SHOW(f(0x8182838485868788)), SHOW(f(hidden(0x8182838485868788))))
#define FLAGS(f) \
    for (int bit = 0; bit < 32; bit++) show(#f, f((unsigned)hidden(1u << bit | 5u << bit / 2)))

static void byte_orders(void) {
    WORD(bswap_16); WORD(bswap_32); WORD(bswap_64);
    WORD(htobe16); WORD(htobe32); WORD(htobe64); WORD(htole16); WORD(htole32); WORD(htole64);
    WORD(be16toh); WORD(be32toh); WORD(be64toh); WORD(le16toh); WORD(le32toh); WORD(le64toh);
}

#define CONSTANT(f) SHOW(sizeof(f(1)) * 2 + (f(1) - 2 < 0))

static void arithmetic(void) {
    CONSTANT(INT8_C); CONSTANT(INT16_C); CONSTANT(INT32_C); CONSTANT(INT64_C); CONSTANT(INTMAX_C);
    CONSTANT(UINT8_C); CONSTANT(UINT16_C); CONSTANT(UINT32_C); CONSTANT(UINT64_C); CONSTANT(UINTMAX_C);
    BOTH_WAYS(37, howmany(x, 8) + 100 * roundup(x, 8) + 10000 * roundup(100, x));
    BOTH_WAYS(64, powerof2(x) + 2 * powerof2(x + 1) + 4 * roundup(5, x));
    BOTH_WAYS(-3, MIN(x, 2) * MAX(x, 2));
    BOTH_WAYS(37, ROUNDDOWN(x, 8) * ROUNDUP(x, 8));
#ifdef dbtob
    BOTH_WAYS(5000, dbtob(x) + btodb(x) + fs_to_dq_blocks(x, 4096) + dqoff(x));
#endif

    unsigned char bits[4] = {};
    BOTH_WAYS(19, setbit(bits, x), isset(bits, x) + isclr(bits, x));
    BOTH_WAYS(19, clrbit(bits, x), isset(bits, x) + isclr(bits, x));

    struct timeval first = {hidden(5), 700000}, second = {2, hidden(800000)}, result;
    struct timespec precise;
    timeradd(&first, &second, &result); SHOW(result.tv_sec * 1000000 + result.tv_usec);
    timersub(&first, &second, &result); SHOW(result.tv_sec * 1000000 + result.tv_usec);
    TIMEVAL_TO_TIMESPEC(&first, &precise); TIMESPEC_TO_TIMEVAL(&result, &precise);
    SHOW(timercmp(&first, &second, >) + 2 * timercmp(&first, &result, !=) + 4 * timerisset(&result));
    timerclear(&result); SHOW(timerisset(&result));
}

static void system_values(void) {
    const int statuses[] = {W_EXITCODE(3, 0), W_EXITCODE(0, SIGKILL), W_STOPCODE(SIGSTOP), SIGSEGV | WCOREFLAG, 0xffff};
    for (int i = 0; i < 5; i++) {
        int status = statuses[hidden(i)];
        printf("%d %d %d %d %d %d %d %d\n", WIFEXITED(status), WEXITSTATUS(status), WIFSIGNALED(status), WTERMSIG(status),
               WIFSTOPPED(status), WSTOPSIG(status), WIFCONTINUED(status), WCOREDUMP(status));
    }
    for (int type = 0; type < 16; type++) {
        mode_t mode = DTTOIF(hidden(type)) | 0644;
        printf("%d %d %d %d %d %d %d %d\n", IFTODT(mode), S_ISDIR(mode), S_ISCHR(mode), S_ISBLK(mode), S_ISREG(mode),
               S_ISFIFO(mode), S_ISLNK(mode), S_ISSOCK(mode));
    }
    struct stat status = {.st_mode = hidden(S_IFREG)};
    SHOW(S_TYPEISMQ(&status) + S_TYPEISSEM(&status) + S_TYPEISSHM(&status));
    struct dirent entry = {.d_reclen = 32, .d_name = "name"};
    SHOW(_D_EXACT_NAMLEN(&entry) * 100 + _D_ALLOC_NAMLEN(&entry));

    WORD(major); WORD(minor); WORD(gnu_dev_major); WORD(gnu_dev_minor);
    BOTH_WAYS(0x12345, makedev(x, x + 1) + gnu_dev_makedev(x, 7));
    BOTH_WAYS(LOG_ERR, LOG_PRI(x) + LOG_FAC(LOG_MAKEPRI(LOG_MAIL, x)) + LOG_MASK(x) + LOG_UPTO(x));
    BOTH_WAYS(3, CCEQ(x, 3) + 2 * CCEQ(x - 3, 0));
#ifdef sigmask
    BOTH_WAYS(SIGTERM, sigmask(x));
#endif
    FLAGS(GMT_EOF); FLAGS(GMT_BOT); FLAGS(GMT_EOT); FLAGS(GMT_SM); FLAGS(GMT_EOD); FLAGS(GMT_WR_PROT);
    FLAGS(GMT_ONLINE); FLAGS(GMT_D_6250); FLAGS(GMT_D_1600); FLAGS(GMT_D_800); FLAGS(GMT_DR_OPEN); FLAGS(GMT_IM_REP_EN);
}

static void object_files(void) {
    WORD(ELF32_ST_BIND); WORD(ELF32_ST_TYPE); WORD(ELF32_ST_VISIBILITY); WORD(ELF32_R_SYM); WORD(ELF32_R_TYPE);
    WORD(ELF64_ST_BIND); WORD(ELF64_ST_TYPE); WORD(ELF64_ST_VISIBILITY); WORD(ELF64_R_SYM); WORD(ELF64_R_TYPE);
    WORD(ELF32_M_SYM); WORD(ELF32_M_SIZE); WORD(ELF64_M_SYM); WORD(ELF64_M_SIZE); WORD(EF_ARM_EABI_VERSION);
    BOTH_WAYS(9, ELF32_ST_INFO(x, 2) + ELF64_ST_INFO(1, x) + ELF32_R_INFO(x, 3) + ELF64_R_INFO(x, 4));
    BOTH_WAYS(9, ELF32_M_INFO(x, 2) + ELF64_M_INFO(3, x));
    BOTH_WAYS(DT_GNU_HASH, DT_VALTAGIDX(x) + DT_ADDRTAGIDX(x) + DT_VERSIONTAGIDX(x));
    BOTH_WAYS(2, DT_EXTRATAGIDX(x));
    BOTH_WAYS(0x60, PPC64_LOCAL_ENTRY_OFFSET(x));
    SHOW(sizeof(ElfW(Ehdr)));

    struct exec header = {.a_text = hidden(5000), .a_data = 300, .a_syms = 24, .a_trsize = 16, .a_drsize = 8};
    N_SET_INFO(header, OMAGIC, M_386, 1);
    N_SET_MAGIC(header, hidden(ZMAGIC)); N_SET_MACHTYPE(header, M_SPARC); N_SET_FLAGS(header, 2);
    SHOW(N_MAGIC(header)); SHOW(N_MACHTYPE(header)); SHOW(N_FLAGS(header)); SHOW(N_BADMAG(header));
    SHOW(N_TRSIZE(header)); SHOW(N_DRSIZE(header)); SHOW(N_SYMSIZE(header)); SHOW(N_TXTOFF(header));
    SHOW(N_DATOFF(header)); SHOW(N_TRELOFF(header)); SHOW(N_DRELOFF(header)); SHOW(N_SYMOFF(header));
    SHOW(N_STROFF(header)); SHOW(N_TXTADDR(header)); SHOW(N_DATADDR(header)); SHOW(N_BSSADDR(header));
}

int main(void) {
    characters();
    byte_orders();
    arithmetic();
    system_values();
    object_files();
}
