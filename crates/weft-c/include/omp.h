/* The functions of OpenMP's run-time library. The layouts and the numbers are those of libgomp, which -fopenmp links. */

#ifndef __WEFT_OMP_H
#define __WEFT_OMP_H

/* Threads and teams. */

typedef enum omp_sched_t {
    omp_sched_static = 1,
    omp_sched_dynamic,
    omp_sched_guided,
    omp_sched_auto,
    omp_sched_monotonic = 0x80000000U
} omp_sched_t;

extern int omp_get_thread_num(void);
extern int omp_get_num_threads(void);
extern void omp_set_num_threads(int);
extern int omp_get_max_threads(void);
extern int omp_get_thread_limit(void);
extern int omp_get_num_procs(void);
extern int omp_in_parallel(void);
extern int omp_get_dynamic(void);
extern void omp_set_dynamic(int);
extern void omp_get_schedule(omp_sched_t *, int *);
extern void omp_set_schedule(omp_sched_t, int);
extern int omp_get_cancellation(void);

extern int omp_get_team_num(void);
extern int omp_get_num_teams(void);
extern void omp_set_num_teams(int);
extern int omp_get_max_teams(void);
extern int omp_get_teams_thread_limit(void);
extern void omp_set_teams_thread_limit(int);

/* Parallel regions within each other. */

extern int omp_get_nested(void);
extern void omp_set_nested(int);
extern int omp_get_level(void);
extern int omp_get_active_level(void);
extern int omp_get_max_active_levels(void);
extern void omp_set_max_active_levels(int);
extern int omp_get_supported_active_levels(void);
extern int omp_get_ancestor_thread_num(int);
extern int omp_get_team_size(int);

/* Tasks. */

typedef enum omp_event_handle_t { __omp_widest_event = __UINTPTR_MAX__ } omp_event_handle_t;

extern void omp_fulfill_event(omp_event_handle_t);
extern int omp_in_final(void);
extern int omp_get_max_task_priority(void);

/* Where threads run. */

typedef enum omp_proc_bind_t {
    omp_proc_bind_false,
    omp_proc_bind_true,
    omp_proc_bind_primary,
    omp_proc_bind_close,
    omp_proc_bind_spread,
    omp_proc_bind_master = omp_proc_bind_primary
} omp_proc_bind_t;

extern omp_proc_bind_t omp_get_proc_bind(void);
extern int omp_get_place_num(void);
extern int omp_get_num_places(void);
extern int omp_get_place_num_procs(int);
extern void omp_get_place_proc_ids(int, int *);
extern int omp_get_partition_num_places(void);
extern void omp_get_partition_place_nums(int *);
extern __SIZE_TYPE__ omp_get_affinity_format(char *, __SIZE_TYPE__);
extern void omp_set_affinity_format(const char *);
extern __SIZE_TYPE__ omp_capture_affinity(char *, __SIZE_TYPE__, const char *);
extern void omp_display_affinity(const char *);

/* Locks. */

typedef struct {
    int __state;
} omp_lock_t;

typedef struct {
    int __state;
    int __depth;
    void *__owner;
} omp_nest_lock_t;

typedef enum omp_sync_hint_t {
    omp_sync_hint_none = 0,
    omp_sync_hint_uncontended = 1,
    omp_sync_hint_contended = 2,
    omp_sync_hint_nonspeculative = 4,
    omp_sync_hint_speculative = 8,
    omp_lock_hint_none = 0,
    omp_lock_hint_uncontended = 1,
    omp_lock_hint_contended = 2,
    omp_lock_hint_nonspeculative = 4,
    omp_lock_hint_speculative = 8
} omp_sync_hint_t;
typedef omp_sync_hint_t omp_lock_hint_t;

extern void omp_init_lock(omp_lock_t *);
extern void omp_set_lock(omp_lock_t *);
extern int omp_test_lock(omp_lock_t *);
extern void omp_unset_lock(omp_lock_t *);
extern void omp_destroy_lock(omp_lock_t *);

extern void omp_init_nest_lock(omp_nest_lock_t *);
extern void omp_set_nest_lock(omp_nest_lock_t *);
extern int omp_test_nest_lock(omp_nest_lock_t *);
extern void omp_unset_nest_lock(omp_nest_lock_t *);
extern void omp_destroy_nest_lock(omp_nest_lock_t *);

/* libgomp has one kind of lock, and lacks these two. */
static __inline__ void omp_init_lock_with_hint(omp_lock_t *__lock, omp_sync_hint_t __hint) {
    (void)__hint;
    omp_init_lock(__lock);
}

static __inline__ void omp_init_nest_lock_with_hint(omp_nest_lock_t *__lock, omp_sync_hint_t __hint) {
    (void)__hint;
    omp_init_nest_lock(__lock);
}

/* The clock, in seconds. */

extern double omp_get_wtime(void);
extern double omp_get_wtick(void);

/* Devices. Weft's target regions run on the host. */

extern int omp_get_num_devices(void);
extern int omp_get_device_num(void);
extern int omp_get_default_device(void);
extern void omp_set_default_device(int);
extern int omp_get_initial_device(void);
extern int omp_is_initial_device(void);

extern void *omp_target_alloc(__SIZE_TYPE__, int);
extern void omp_target_free(void *, int);
extern int omp_target_is_present(const void *, int);
extern int omp_target_memcpy(void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__, int, int);
extern int omp_target_memcpy_rect(void *, const void *, __SIZE_TYPE__, int, const __SIZE_TYPE__ *, const __SIZE_TYPE__ *,
                                  const __SIZE_TYPE__ *, const __SIZE_TYPE__ *, const __SIZE_TYPE__ *, int, int);
extern int omp_target_associate_ptr(const void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__, int);
extern int omp_target_disassociate_ptr(const void *, int);

/* Allocators. A handle is as wide as a pointer. */

typedef __UINTPTR_TYPE__ omp_uintptr_t;

typedef enum omp_memspace_handle_t {
    omp_default_mem_space,
    omp_large_cap_mem_space,
    omp_const_mem_space,
    omp_high_bw_mem_space,
    omp_low_lat_mem_space,
    __omp_widest_memspace = __UINTPTR_MAX__
} omp_memspace_handle_t;

typedef enum omp_allocator_handle_t {
    omp_null_allocator,
    omp_default_mem_alloc,
    omp_large_cap_mem_alloc,
    omp_const_mem_alloc,
    omp_high_bw_mem_alloc,
    omp_low_lat_mem_alloc,
    omp_cgroup_mem_alloc,
    omp_pteam_mem_alloc,
    omp_thread_mem_alloc,
    __omp_widest_allocator = __UINTPTR_MAX__
} omp_allocator_handle_t;

typedef enum omp_alloctrait_key_t {
    omp_atk_sync_hint = 1,
    omp_atk_alignment,
    omp_atk_access,
    omp_atk_pool_size,
    omp_atk_fallback,
    omp_atk_fb_data,
    omp_atk_pinned,
    omp_atk_partition
} omp_alloctrait_key_t;

typedef enum omp_alloctrait_value_t {
    omp_atv_false,
    omp_atv_true,
    omp_atv_contended = 3,
    omp_atv_uncontended,
    omp_atv_serialized,
    omp_atv_private,
    omp_atv_all,
    omp_atv_thread,
    omp_atv_pteam,
    omp_atv_cgroup,
    omp_atv_default_mem_fb,
    omp_atv_null_fb,
    omp_atv_abort_fb,
    omp_atv_allocator_fb,
    omp_atv_environment,
    omp_atv_nearest,
    omp_atv_blocked,
    omp_atv_interleaved,
    omp_atv_sequential = omp_atv_serialized,
    omp_atv_default = __UINTPTR_MAX__
} omp_alloctrait_value_t;

typedef struct omp_alloctrait_t {
    omp_alloctrait_key_t key;
    omp_uintptr_t value;
} omp_alloctrait_t;

extern omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t, int, const omp_alloctrait_t *);
extern void omp_destroy_allocator(omp_allocator_handle_t);
extern omp_allocator_handle_t omp_get_default_allocator(void);
extern void omp_set_default_allocator(omp_allocator_handle_t);
extern void *omp_alloc(__SIZE_TYPE__, omp_allocator_handle_t);
extern void *omp_aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__, omp_allocator_handle_t);
extern void *omp_calloc(__SIZE_TYPE__, __SIZE_TYPE__, omp_allocator_handle_t);
extern void *omp_aligned_calloc(__SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__, omp_allocator_handle_t);
extern void *omp_realloc(void *, __SIZE_TYPE__, omp_allocator_handle_t, omp_allocator_handle_t);
extern void omp_free(void *, omp_allocator_handle_t);

/* The library as a whole. */

typedef enum omp_pause_resource_t { omp_pause_soft = 1, omp_pause_hard } omp_pause_resource_t;

extern int omp_pause_resource(omp_pause_resource_t, int);
extern int omp_pause_resource_all(omp_pause_resource_t);
extern void omp_display_env(int);

#endif
