// Intel's units multiply 8 lines of A by as many of B as a sub-group has lanes, 8 or 16. A lane
// holds a whole line of B and a column of sums, and a word or two of every line of A.

#define SHARE_LINES(is_a) ((is_a) ? ATOM_M : 1)
#define SHARE_DEPTHS(is_a) ((is_a) ? ATOM_K / ATOM_LANES : ATOM_K)
INLINE uint first_line(bool is_a, uint lane) { return is_a ? 0 : lane; }
INLINE uint first_depth(bool is_a, uint lane) { return is_a ? lane * SHARE_DEPTHS(true) : 0; }

INLINE int sum_row(int e) { return e; }
INLINE int sum_col(int e) { return LANE; }
