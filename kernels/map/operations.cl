// What a map does at each place. The host defines the name of one operation.
//
// Operand 0 is an output, and its structure says which places there are. apply() gets a vector of
// each operand in `v`, and leaves new values in the first OUTPUTS of them. An operand whose bit is
// set in BROADCAST is the same all the way down a column.

#if defined(ROT) || defined(ROTM) || defined(SWAP)
#define OUTPUTS 2
#else
#define OUTPUTS 1
#endif

typedef struct {
  view operands[OPERANDS];
  bool unread[OPERANDS];
  index_t rows, cols;
  number alpha, beta;
  number rotation[4]; // by columns
  bool as_scal;       // beta is not special, even if it is zero
  bool full_product;  // nor if it is real
} job;

#if defined(AXPBY) || defined(HAD)

INLINE void prepare(job *j) {
  j->unread[0] = is_zero(j->beta) && !j->as_scal;
  j->unread[1] = j->unread[OPERANDS - 1] = is_zero(j->alpha);
}

INLINE void apply(const job *j, lanes *v) {
  const lanes x = OPERANDS == 3 ? multiply_lanes(v[1], v[OPERANDS - 1]) : v[1];
  const lanes added = scaled_lanes(j->alpha, x);
  const lanes kept = IS_COMPLEX && j->full_product ? multiply_lanes(in_all_lanes(j->beta), v[0])
                                                   : scaled_lanes(j->beta, v[0]);
  v[0] = j->unread[1] ? (j->unread[0] ? (lanes)0 : kept) : j->unread[0] ? added : added + kept;
}

#elif defined(RANK_UPDATE)

INLINE void prepare(job *j) {}

// As in Netlib, a column whose factors are zero stays as it is, whatever the other vector holds.
INLINE void apply(const job *j, lanes *v) {
  const number factor = first_lane(v[2]), second_factor = first_lane(v[OPERANDS - 1]);
  lanes sum = v[0] + scaled_lanes(scaled(j->alpha, factor), v[1]);
  if (OPERANDS == 5) sum += scaled_lanes(scaled(j->beta, second_factor), v[OPERANDS - 2]);
  v[0] = is_zero(factor) && is_zero(second_factor) ? v[0] : sum;
}

#elif defined(ROT) || defined(ROTM)

#ifdef ROT
INLINE void prepare(job *j) {
  j->rotation[0] = j->rotation[3] = j->alpha;
  j->rotation[1] = -conjugate_if(true, j->beta);
  j->rotation[2] = j->beta;
}
#else
// The flag tells which entries are implied, and those are not read.
INLINE void prepare_from(job *j, view param) {
  const real flag = plain_element(param, 0, 0);
  if (flag == -2) j->rows = 0;
  j->rotation[0] = flag == 0 ? 1 : plain_element(param, 1, 0);
  j->rotation[1] = flag <= 0 ? plain_element(param, 2, 0) : -1;
  j->rotation[2] = flag <= 0 ? plain_element(param, 3, 0) : 1;
  j->rotation[3] = flag == 0 ? 1 : plain_element(param, 4, 0);
}
#endif

INLINE void apply(const job *j, lanes *v) {
  const lanes x = v[0], y = v[1];
  v[0] = scaled_lanes(j->rotation[0], x) + scaled_lanes(j->rotation[2], y);
  v[1] = scaled_lanes(j->rotation[1], x) + scaled_lanes(j->rotation[3], y);
}

#elif defined(SWAP)

INLINE void prepare(job *j) {}

INLINE void apply(const job *j, lanes *v) {
  const lanes x = v[0];
  v[0] = v[1];
  v[1] = x;
}

#elif defined(COPY)

INLINE void prepare(job *j) { j->unread[0] = true; }
INLINE void apply(const job *j, lanes *v) { v[0] = v[1]; }

#elif defined(FILL)

INLINE void prepare(job *j) { j->unread[0] = true; }
INLINE void apply(const job *j, lanes *v) { v[0] = in_all_lanes(j->alpha); }

#endif
