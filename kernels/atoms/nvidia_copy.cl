// Asynchronous copies into local memory, from compute capability 8.0 on.

#define COPY_BYTES (CHUNK * SIZE_OF(A_LOADED))
#if COPY_BYTES == 16
#define CP_ASYNC "cp.async.cg.shared.global [%0], [%1], 16"
#else
#define CP_ASYNC "cp.async.ca.shared.global [%0], [%1], 8"
#endif

#undef KEEP_BRANCH // see gemm/epilogue.cl
#define KEEP_BRANCH __asm__ volatile("")

// Copies a chunk, or writes zeros in its place.
INLINE void start_copy(local input *to, global const input *from, bool wanted) {
  __asm__ volatile("{ .reg .pred skip; setp.eq.u32 skip, %2, 0; " CP_ASYNC ", skip; }"
                   :
                   : "r"(local_address(to)), "l"(from), "r"((uint)wanted)
                   : "memory");
}

// Copies the first `count` elements of a chunk, and writes zeros for the rest.
INLINE void start_partial_copy(local input *to, global const input *from, int count) {
  __asm__ volatile(CP_ASYNC ", %2;"
                   :
                   : "r"(local_address(to)), "l"(from), "r"(count * SIZE_OF(A_LOADED))
                   : "memory");
}

INLINE void close_copy_group(void) { __asm__ volatile("cp.async.commit_group;" : : : "memory"); }

INLINE void await_oldest_copy_group(void) {
  __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
}

INLINE void await_all_copies(void) { __asm__ volatile("cp.async.wait_all;" : : : "memory"); }
