// The operands of a kernel that replaces B with alpha A^-1 B or alpha A B, for a small lower
// triangle A. An upper one arrives reversed, with negative strides.

#define OPEN_SYSTEM() open_system(GROUP_INDEX, ARGUMENTS)

typedef struct {
  view a, b;
  number alpha;
  int order;
  index_t item;
  index_t first_col, end_col; // this group's share of B
} system;

INLINE system open_system(index_t group, PARAMETERS(triangle_params)) {
  const index_t groups_an_item = (index_t)params.groups_an_item, item = group / groups_an_item;
  const index_t cols_a_group = (index_t)params.cols_a_group;
  system s;
  s.a = OPEN_VIEW(a, A_TYPE, item);
  s.b = OPEN_VIEW(b, B_TYPE, item);
  s.alpha = open_number(params.alpha);
  s.item = item;
  s.order = (int)params.order;
  s.first_col = (group - item * groups_an_item) * cols_a_group;
  s.end_col = min(s.first_col + cols_a_group, (index_t)params.cols);
  return s;
}

INLINE bool has_unit_diagonal(const system *s) { return s->a.diagonal == DIAGONAL_UNIT; }

INLINE number load_b(const system *s, int row, index_t col) {
  return load_number(B_TYPE, s->b.base, plain_address(s->b, row, col));
}

INLINE void store_b(const system *s, int row, index_t col, number x) {
  store_number(B_TYPE, s->b.base, plain_address(s->b, row, col), x);
}

INLINE bool is_all_nan(number x) { return isnan(part_of(x, 0)) && isnan(part_of(x, 1)); }

// What the rows of x above `row` add to a product with A.
INLINE number sum_above(const system *s, view x, int row, index_t col) {
  long_sum sum = start_sum(from_real(0));
  for (int p = 0; p < row && !is_all_nan(sum.recent); p++)
    add_term(&sum, multiply(plain_element(s->a, row, p), plain_element(x, p, col)));
  return sum_value(sum);
}

INLINE number product_element(const system *s, view x, int row, index_t col) {
  number own = plain_element(x, row, col);
  if (!has_unit_diagonal(s)) own = multiply(plain_element(s->a, row, row), own);
  return scaled(s->alpha, own + sum_above(s, x, row, col));
}
