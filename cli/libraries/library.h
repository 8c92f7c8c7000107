/* anyblas and its peers behind one interface. Each spells a routine's signature in its own way. */
#ifndef CLI_LIBRARY_H
#define CLI_LIBRARY_H

#include "cases/problem.h"
#include "libraries/foreign.h"
#include "support/memory_space.h"

/* One library's call for one problem. Its arguments point into it, so it must not move. */
struct binding {
  const struct device *device;
  const struct problem *problem;
  anyblas_call options; /* for anyblas alone */
  void *stand_in;       /* null, or a loaded library to call in the place of CLBlast or OpenBLAS */
  anyblas_epilogue epilogue;
  struct foreign_call call;
  void *buffers[OPERAND_END];
  unsigned places[OPERAND_END]; /* of each buffer among the arguments */
  number scalars[2];            /* alpha and beta, each in its own type */
  void *lists[5];               /* of a batch's scalars and offsets */
  size_t list_count;
  void *state; /* the library's own; freed by binding_free_lists() */
  void (*release_state)(void *state);
  bool is_stub; /* a failed run found that the library exports the function but lacks it */
};

/* What a report says of a library that has been loaded. */
struct loaded {
  struct text about;    /* its version and file */
  struct text settings; /* a line for each that is not its default, each after a line end */
  struct text handicap; /* if not empty, why it is not at its best here: it then gets no ratio */
};

struct library {
  const char *name;
  const struct memory *memory;
  int first_index;                            /* that iamax returns */
  double rest_seconds;                        /* that its threads keep spinning after a call */
  bool (*suits)(const struct device *device); /* is it a peer by default? Null means yes. */
  /* Prefixes of the environment variables that it reads, up to a null. They could slow it down. */
  const char *variables[6];
  bool (*open)(const struct device *device, struct loaded *loaded, struct text *why);
  /* Puts the call together. False if the library has no call that does the same. */
  bool (*bind)(struct binding *binding);
  bool (*run)(struct binding *binding, struct text *why);
};

enum { MAX_LIBRARIES = 4 };
extern const struct library library_anyblas, library_cublas, library_openblas, library_clblast;

/* Removes the library's variables from the environment, and loads it. */
bool library_open(const struct library *library, const struct device *device, struct loaded *loaded,
                  struct text *why);

/* Asks anyblas for a plan, which needs no buffers. On failure, *why is the cause. */
anyblas_status plan_problem(const struct device *device, const struct problem *problem,
                            uint32_t flags, anyblas_report *report, struct text *why);

/* ---- For the libraries' own files ------------------------------------------------------------ */

/* A zeroed array with an entry for each item, which lasts until binding_free_lists(). */
void *binding_list(struct binding *binding, size_t entry_size);
void binding_free_lists(struct binding *binding);

/* ALPHA or BETA, in the type that the classic interfaces take. */
void *binding_scalar(struct binding *binding, enum symbol which, anyblas_type *type);

/* The values of CBLAS, which CLBlast shares, for LAYOUT, SIDE, UPLO, TRANS_A, TRANS_B and DIAG.
 * 0 for other symbols. */
int cblas_constant(const struct blas_case *c, enum symbol parameter);

/* Pushes M, N, K or BAND. */
void push_sizes(struct binding *binding, enum symbol parameter,
                void (*push)(struct foreign_call *, int64_t));

/* Pushes the leading dimension or the increment, if the operand has one. */
void push_spacing(struct binding *binding, enum symbol name,
                  void (*push)(struct foreign_call *, int64_t));

/* For libraries whose buffers are pointers: that of an item's lowest element. */
void *operand_pointer(const struct binding *binding, enum symbol name, int64_t item);

bool problem_fits_int(const struct problem *problem);

#endif
