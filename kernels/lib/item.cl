// One item of a batch that has a table: see src/blas/items.h.

typedef struct {
  long offsets[4];
  union {
    number value;
    long room[2];
  } alpha, beta;
} batch_item;

#ifdef HAS_TABLE
#define TABLE_PARAMETER , global const batch_item *restrict table
#define TABLE_ARGUMENT , table
#else
#define TABLE_PARAMETER
#define TABLE_ARGUMENT
#endif

// An operand's fields, moved to an item's offset. Its batch stride is then no distance.
INLINE long8 fields_at(long8 fields, long offset) {
  fields.s0 += offset;
  fields.s1 = 0;
  return fields;
}
