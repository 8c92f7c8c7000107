// What every kernel starts from. Kernels are OpenCL C 1.2; their options come as defines.
//
// NVIDIA's compiler follows OpenCL C 2.0 in one point: a plain pointer cannot be passed to a
// parameter that is declared as an array. So declare such parameters as pointers.

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#ifdef SUB_GROUP_SIZE
#define SUB_GROUPS __attribute__((intel_reqd_sub_group_size(SUB_GROUP_SIZE)))
#else
#define SUB_GROUPS
#endif

#ifdef FREE_GROUP_SIZE
#define KERNEL kernel SUB_GROUPS void
#else
#define KERNEL kernel SUB_GROUPS __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#endif

#ifdef WIDE_INDICES
typedef long index_t;
#else
typedef int index_t;
#endif

// A long run of groups is launched in parts, so get_group_id() alone does not tell a group's place.
#define LAUNCH_PARAMETERS const long first_group
#define GROUP_INDEX ((index_t)first_group + (index_t)get_group_id(0))
#define LOCAL_INDEX ((int)get_local_id(0))

// If jobs grow or shrink along their list, workers that take turns back and forth get even loads.
INLINE index_t job_in_round(index_t round, index_t worker, index_t workers) {
  return round * workers + (round % 2 ? workers - 1 - worker : worker);
}
