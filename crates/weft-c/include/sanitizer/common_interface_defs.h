/* What the run-time libraries of all sanitizers offer to a program. */
#ifndef SANITIZER_COMMON_INTERFACE_DEFS_H
#define SANITIZER_COMMON_INTERFACE_DEFS_H
#include <stddef.h>
#include <stdint.h>

#ifndef __has_feature
#define __has_feature(__feature) 0
#endif

/* Where reports go, and what follows one. */
void __sanitizer_set_report_path(const char *__path);
const char *__sanitizer_get_report_path(void);
void __sanitizer_set_report_fd(void *__descriptor);
void __sanitizer_report_error_summary(const char *__summary);
void __sanitizer_set_death_callback(void (*__callback)(void));
int __sanitizer_acquire_crash_state(void);

typedef struct {
    int coverage_sandboxed;
    intptr_t coverage_fd;
    unsigned int coverage_max_block_size;
} __sanitizer_sandbox_arguments;
void __sanitizer_sandbox_on_notify(__sanitizer_sandbox_arguments *__arguments);

/* Checked accesses to any address. */
uint16_t __sanitizer_unaligned_load16(const void *__address);
uint32_t __sanitizer_unaligned_load32(const void *__address);
uint64_t __sanitizer_unaligned_load64(const void *__address);
void __sanitizer_unaligned_store16(void *__address, uint16_t __value);
void __sanitizer_unaligned_store32(void *__address, uint32_t __value);
void __sanitizer_unaligned_store64(void *__address, uint64_t __value);

/* A buffer of which only the part before `__middle` is in use. */
void __sanitizer_annotate_contiguous_container(const void *__start, const void *__end, const void *__old_middle,
                                               const void *__middle);
int __sanitizer_verify_contiguous_container(const void *__start, const void *__middle, const void *__end);
const void *__sanitizer_contiguous_container_find_bad_address(const void *__start, const void *__middle,
                                                              const void *__end);

/* Stacks and the names of addresses. */
void __sanitizer_print_stack_trace(void);
void __sanitizer_print_memory_profile(size_t __top_percent, size_t __most_stacks);
void __sanitizer_symbolize_pc(void *__pc, const char *__format, char *__text, size_t __text_size);
void __sanitizer_symbolize_global(void *__address, const char *__format, char *__text, size_t __text_size);
int __sanitizer_get_module_and_offset_for_pc(void *__pc, char *__path, size_t __path_size, void **__offset);

/* Around a switch to another stack. */
void __sanitizer_start_switch_fiber(void **__saved_fake_stack, const void *__bottom, size_t __size);
void __sanitizer_finish_switch_fiber(void *__saved_fake_stack, const void **__old_bottom, size_t *__old_size);

/* A program may define these, to be told of each comparison. */
void __sanitizer_weak_hook_memcmp(void *__caller, const void *__a, const void *__b, size_t __size, int __result);
void __sanitizer_weak_hook_strncmp(void *__caller, const char *__a, const char *__b, size_t __size, int __result);
void __sanitizer_weak_hook_strncasecmp(void *__caller, const char *__a, const char *__b, size_t __size, int __result);
void __sanitizer_weak_hook_strcmp(void *__caller, const char *__a, const char *__b, int __result);
void __sanitizer_weak_hook_strcasecmp(void *__caller, const char *__a, const char *__b, int __result);
void __sanitizer_weak_hook_strstr(void *__caller, const char *__a, const char *__b, char *__result);
void __sanitizer_weak_hook_strcasestr(void *__caller, const char *__a, const char *__b, char *__result);
void __sanitizer_weak_hook_memmem(void *__caller, const void *__a, size_t __a_size, const void *__b, size_t __b_size,
                                  void *__result);

#endif
