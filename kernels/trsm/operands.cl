// The operands of a kernel that replaces B with alpha A^-1 B or alpha A B, for a small lower
// triangle A. An upper one arrives turned round, with negative strides.

#define TRIANGLE_PARAMETERS                                                                        \
  LAUNCH_PARAMETERS, INPUT(a), OUTPUT(b), const number alpha, const long8 shape
#define OPEN_SYSTEM() open_system(GROUP_INDEX, a_buffer, a_fields, b_buffer, b_fields, shape)

typedef struct {
  view a, b;
  int order;
  index_t first_col, end_col; // this group's share of B
} system;

INLINE system open_system(index_t group, INPUT(a), OUTPUT(b), long8 shape) {
  const index_t groups_an_item = (index_t)shape.s2, item = group / groups_an_item;
  system s;
  s.a = OPEN_VIEW(a, STORAGE_TYPE, item);
  s.b = OPEN_VIEW(b, STORAGE_TYPE, item);
  s.order = (int)shape.s0;
  s.first_col = (group - item * groups_an_item) * (index_t)shape.s3;
  s.end_col = min(s.first_col + (index_t)shape.s3, (index_t)shape.s1);
  return s;
}

INLINE bool has_unit_diagonal(const system *s) { return s->a.diagonal == DIAGONAL_UNIT; }

INLINE number load_b(const system *s, int row, index_t col) {
  return load_number(STORAGE_TYPE, s->b.base, plain_address(s->b, row, col));
}

INLINE void store_b(const system *s, int row, index_t col, number x) {
  store_number(STORAGE_TYPE, s->b.base, plain_address(s->b, row, col), x);
}
