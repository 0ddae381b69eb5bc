/* What LeakSanitizer's run-time library offers to a program. AddressSanitizer's includes it. */
#ifndef SANITIZER_LSAN_INTERFACE_H
#define SANITIZER_LSAN_INTERFACE_H
#include <sanitizer/common_interface_defs.h>

/* Memory that is not to count as leaked. */
void __lsan_disable(void);
void __lsan_enable(void);
void __lsan_ignore_object(const void *__object);
void __lsan_register_root_region(const void *__start, size_t __size);
void __lsan_unregister_root_region(const void *__start, size_t __size);

/* A search before the program ends. The first replaces the one at the end; the second gives 1 if it found a leak. */
void __lsan_do_leak_check(void);
int __lsan_do_recoverable_leak_check(void);

/* A program may define these. */
int __lsan_is_turned_off(void);
const char *__lsan_default_options(void);
const char *__lsan_default_suppressions(void);

#endif
