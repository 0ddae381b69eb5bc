/* What ThreadSanitizer's run-time library offers to a program. */
#ifndef SANITIZER_TSAN_INTERFACE_H
#define SANITIZER_TSAN_INTERFACE_H
#include <sanitizer/common_interface_defs.h>

/* What precedes a release happens before what follows a later acquisition of the same address. */
void __tsan_acquire(void *__address);
void __tsan_release(void *__address);

/* For locks of the program's own. */
static const unsigned __tsan_mutex_linker_init = 0x001;
static const unsigned __tsan_mutex_write_reentrant = 0x002;
static const unsigned __tsan_mutex_read_reentrant = 0x004;
static const unsigned __tsan_mutex_read_lock = 0x008;
static const unsigned __tsan_mutex_try_lock = 0x010;
static const unsigned __tsan_mutex_try_lock_failed = 0x020;
static const unsigned __tsan_mutex_recursive_lock = 0x040;
static const unsigned __tsan_mutex_recursive_unlock = 0x080;
static const unsigned __tsan_mutex_not_static = 0x100;
static const unsigned __tsan_mutex_try_read_lock = 0x018;
static const unsigned __tsan_mutex_try_read_lock_failed = 0x038;

void __tsan_mutex_create(void *__mutex, unsigned __flags);
void __tsan_mutex_destroy(void *__mutex, unsigned __flags);
void __tsan_mutex_pre_lock(void *__mutex, unsigned __flags);
void __tsan_mutex_post_lock(void *__mutex, unsigned __flags, int __recursion);
int __tsan_mutex_pre_unlock(void *__mutex, unsigned __flags);
void __tsan_mutex_post_unlock(void *__mutex, unsigned __flags);
void __tsan_mutex_pre_signal(void *__mutex, unsigned __flags);
void __tsan_mutex_post_signal(void *__mutex, unsigned __flags);
void __tsan_mutex_pre_divert(void *__mutex, unsigned __flags);
void __tsan_mutex_post_divert(void *__mutex, unsigned __flags);

/* For a library that is not instrumented, to report accesses to its objects. */
void *__tsan_external_register_tag(const char *__object_type);
void __tsan_external_register_header(void *__tag, const char *__header);
void __tsan_external_assign_tag(void *__object, void *__tag);
void __tsan_external_read(void *__object, void *__caller, void *__tag);
void __tsan_external_write(void *__object, void *__caller, void *__tag);

/* For a program that switches stacks. */
static const unsigned __tsan_switch_to_fiber_no_sync = 0x1;

void *__tsan_get_current_fiber(void);
void *__tsan_create_fiber(unsigned __flags);
void __tsan_destroy_fiber(void *__fiber);
void __tsan_switch_to_fiber(void *__fiber, unsigned __flags);
void __tsan_set_fiber_name(void *__fiber, const char *__name);

void __tsan_flush_memory(void);

/* A program may define these. */
void __tsan_on_initialize(void);
int __tsan_on_finalize(int __has_failed);

#endif
