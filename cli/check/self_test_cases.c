#include "check/self_test.h"

#include <stdlib.h>
#include <string.h>

enum form_of_case {
  PLAIN,
  ALIGNED, /* sizes are multiples of 8, so that kernels load vectors */
  AWKWARD, /* transposed, padded, strided, offset and so on, as far as the routine goes */
  MIRRORED /* the awkward form in row-major order, which swaps the roles of the operands */
};

/* Every solver that a device can get has a row, but for those that move data; a test sees to that.
 */
static const struct path {
  const char *solver;
  unsigned kinds;
  const char *routine; /* a classic name, which gives the type too */
  int sizes[3];
  enum form_of_case form;
} paths[] = {
    {"givens_direct", FOR_ANY, "srotg", {0}, AWKWARD},
    {"map_patches", FOR_GPU, "sger", {70, 19}, AWKWARD},
    {"map_tiles", FOR_GPU, "somatcopy", {70, 37}, AWKWARD},
    {"map_lines", FOR_ANY, "sger", {70, 19}, AWKWARD},
    {"map_squares", FOR_CPU, "somatcopy", {70, 37}, AWKWARD},
    {"reduce_tree", FOR_GPU, "isamax", {3001}, AWKWARD},
    {"reduce_tree groups=3", FOR_GPU, "snrm2", {9001}, PLAIN},
    {"reduce_lines", FOR_ANY, "isamax", {3001}, AWKWARD},
    {"reduce_lines groups=3", FOR_ANY, "snrm2", {9001}, PLAIN},
    {"gemv_teams", FOR_GPU, "sgemv", {70, 131}, AWKWARD},
    {"gemv_teams slices=3", FOR_GPU, "sgemv", {37, 531}, ALIGNED},
    {"gemv_cpu", FOR_CPU, "sgemv", {70, 131}, AWKWARD},
    {"gemv_cpu slices=3", FOR_CPU, "sgemv", {37, 531}, ALIGNED},
    {"gemv_direct", FOR_ANY, "sgbmv", {37, 29}, AWKWARD},
    {"symv_tiled", FOR_GPU, "ssymv", {150}, AWKWARD},
    {"symv_cpu", FOR_CPU, "ssymv", {150}, AWKWARD},
    {"trmv_by_gemv", FOR_ANY, "strmv", {70}, AWKWARD},
    {"trsv_group", FOR_GPU, "strsv", {150}, AWKWARD},
    {"trsv_relay", FOR_GPU, "strsv", {150}, AWKWARD},
    {"trsv_cpu", FOR_CPU, "strsv", {150}, AWKWARD},
    {"trsv_by_gemv block=32", FOR_ANY, "strsv", {70}, PLAIN},
    {"trsv_direct", FOR_ANY, "stpsv", {37}, AWKWARD},
    {"gemm_tiled", FOR_GPU, "sgemm", {37, 29, 41}, AWKWARD},
    {"gemm_tiled split_k=3", FOR_GPU, "sgemm", {13, 21, 401}, ALIGNED},
    {"gemm_tiled", FOR_GPU, "ssymm", {37, 29}, AWKWARD},
    {"gemm_small", FOR_GPU, "ssymm", {70, 29}, AWKWARD},
    {"gemm_small split_k=3", FOR_GPU, "sgemm", {13, 21, 401}, AWKWARD},
    {"gemm_small_mma", FOR_GPU, "hgemm", {70, 37, 131}, AWKWARD},
    {"rank_2k_small", FOR_GPU, "ssyr2k", {37, 29}, AWKWARD},
    {"rank_2k_small_mma", FOR_GPU, "dsyr2k", {37, 29}, AWKWARD},
    {"gemm_mma", FOR_GPU, "hgemm", {70, 37, 131}, ALIGNED},
    {"gemm_staged", FOR_GPU, "hgemm", {70, 37, 131}, ALIGNED},
    {"gemm_hopper", FOR_GPU, "hgemm", {150, 70, 131}, ALIGNED},
    {"gemm_cpu", FOR_CPU, "sgemm", {70, 29, 41}, AWKWARD},
    {"gemm_cpu split_k=3", FOR_CPU, "sgemm", {13, 21, 401}, ALIGNED},
    {"gemm_cpu", FOR_CPU, "ssymm", {70, 29}, AWKWARD},
    {"gemm_cpu_small", FOR_CPU, "sgemm", {37, 29, 41}, AWKWARD},
    {"gemm_direct", FOR_ANY, "ssymm", {37, 29}, AWKWARD},
    {"gemm_packed", FOR_ANY, "ssymm", {37, 29}, PLAIN},
    {"gemm_halved; gemm_direct", FOR_ANY, "ssymm", {5, 3}, PLAIN},
    {"gemm_as_gemv", FOR_ANY, "sgemm", {37, 1, 41}, PLAIN},
    {"rank_2k_joined", FOR_ANY, "ssyr2k", {29, 21}, PLAIN},
    {"rank_2k_twice", FOR_ANY, "ssyr2k", {29, 21}, PLAIN},
    {"rank_2k_direct", FOR_ANY, "ssyr2k", {29, 21}, AWKWARD},
    {"trmm_rows", FOR_GPU, "strmm", {37, 29}, AWKWARD},
    {"trmm_tiles", FOR_CPU, "strmm", {70, 29}, AWKWARD},
    {"trmm_cpu", FOR_CPU, "strmm", {37, 29}, AWKWARD},
    {"trmm_copied", FOR_ANY, "strmm", {37, 29}, PLAIN},
    {"trmm_halved", FOR_ANY, "strmm", {37, 29}, PLAIN},
    {"trmm_direct", FOR_ANY, "strmm", {37, 29}, AWKWARD},
    {"trmm_as_trmv", FOR_ANY, "strmm", {37, 1}, PLAIN},
    {"trsm_rows", FOR_GPU, "strsm", {37, 29}, AWKWARD},
    {"trsm_cpu", FOR_CPU, "strsm", {37, 29}, AWKWARD},
    {"trsm_direct", FOR_ANY, "strsm", {37, 29}, AWKWARD},
    {"trsm_as_trsv", FOR_ANY, "strsm", {37, 1}, PLAIN},
    {"unfold_direct", FOR_ANY, "sim2col", {9, 11, 3}, AWKWARD},
    {"convolution_gemm", FOR_ANY, "sconvgemm", {9, 11, 3}, AWKWARD},
    {"convolution_direct", FOR_ANY, "sconvgemm", {9, 11, 3}, AWKWARD},
    {"getrf_blocked block=16", FOR_ANY, "sgetrf", {37, 29}, AWKWARD},
    {"getrf_pipeline", FOR_GPU, "sgetrf", {70, 37}, PLAIN},
    {"getrf_registers", FOR_GPU, "sgetrf", {70, 37}, AWKWARD},
    {"getrf_streamed", FOR_ANY, "sgetrf", {37, 45}, AWKWARD},
    {"laswp_traced", FOR_GPU, "slaswp", {70, 19, 37}, AWKWARD},
    {"laswp_direct", FOR_ANY, "slaswp", {70, 19, 37}, AWKWARD},
    {"potrf_registers", FOR_GPU, "spotrf", {70}, AWKWARD},
    {"potrf_streamed", FOR_ANY, "spotrf", {37}, AWKWARD},
    {"geqrf_blocked block=16", FOR_ANY, "sgeqrf", {37, 29}, AWKWARD},
    {"geqrf_pipeline", FOR_GPU, "sgeqrf", {70, 37}, AWKWARD},
    {"geqrf_registers", FOR_GPU, "sgeqrf", {70, 37}, AWKWARD},
    {"geqrf_streamed", FOR_ANY, "sgeqrf", {37, 29}, AWKWARD},
    {"ormqr_blocked", FOR_ANY, "sormqr", {37, 29, 21}, AWKWARD},
    {"ormqr_streamed", FOR_ANY, "sormqr", {37, 29, 21}, AWKWARD},
    {"lange_passes", FOR_ANY, "slange", {70, 37}, AWKWARD},
    {"lapack_driver", FOR_ANY, "sgels", {37, 21, 5}, AWKWARD},
};

/* Inputs are packed along k if they are i8, or in a math mode. */
static const char packed_for_gpu[] =
    "gemm i8 37x29x83 solver=\"gemm_tiled; gemm_words\"\n"
    "gemm_fused i8 37x29x83 tn out=f16 row-scale col-bias act=relu solver=\"gemm_words\"\n"
    "gemm f32,c32 19x21x41 math=split,tf32 solver=\"gemm_mma; gemm_words\"\n"
    "gemm f64,c64 19x9x41 math=split solver=\"gemm_modular group=64 moduli=17\"\n";

/* Layers: each format, and each solver with the awkward cases that it takes. */
static const char layers[] =
    "omatcopy q4_0,q5_0,q8_0,q4_k,q5_k,q6_k,mxfp4 512x3 out=f32 solver=\"expand_runs\"\n"
    "gemv q4_k 512x37 t inc=-2 type_x=f32 alpha=3 beta=-2 solver=\"weights_gathered\"\n"
    "gemm_grouped f16 37x5x96 tn type_b=f32 indexed\n"
    "gemm q8_0 37x19x96 tn solver=\"weights_expanded\"\n"
    "gemm mxfp4 37x3x96 tt type_b=f16 offset_a=1 solver=\"weights_direct\"\n";
static const char layers_for_gpu[] =
    "gemm_grouped q4_0 37x9x352 tn row-bias solver=\"weights_teams\"\n"
    "gemm_grouped q4_0 37x9x352 tn row-bias solver=\"weights_mma\"\n"
    "gemm_fused q4_k 37x1x512 tn row-bias solver=\"weights_mma\"\n"
    "gemm_fused q4_0 37x9x352 tn row-bias solver=\"weights_mma_staged\"\n"
    "gemm_grouped q4_0 151x290x352 tn row-bias solver=\"weights_hopper\"\n";
static const char layers_for_cpu[] =
    "gemm_grouped q4_0 37x9x352 tn row-bias solver=\"weights_cpu\"\n"
    "gemm_grouped q4_0 37x9x352 tn row-bias solver=\"weights_cpu_bytes\"\n";

static const char large_for_gpu[] = "gemm i8 2048 nn,tn\n"
                                    "gemm f32,c32 2048 math=split,tf32\n"
                                    "gemm f64,c64 2048 math=split\n"
                                    "gemm_fused f16 2048 row-bias act=relu\n"
                                    "gemm q4_k,q8_0 2048x1x2048,2048x16x2048,2048 tn\n"
                                    "gemm f16,bf16,f32,f64,c32,c64 2048\n"
                                    "gemm f16,f32,f64 2047x2049x1023 nt beta=0.5\n"
                                    "gemm f16,f32 4096x4096x512 tn\n"
                                    "gemm f16,f32 2048x16x2048,64x64x65536\n"
                                    "sgemm 32 batch=1024\n"
                                    "ssyrk 2048\n"
                                    "strmm 2048\n"
                                    "strsm 2048\n"
                                    "getrf f32,f64 2047\n"
                                    "potrf f32,f64 2047 lower\n"
                                    "geqrf f32,f64 2047,65537x64\n"
                                    "sgetrf 32 batch=1024 spotrf 32 batch=1024\n"
                                    "sgemv 4096 n,t\n"
                                    "ssymv 4096\n"
                                    "strsv 4096\n"
                                    "saxpy 2^24\n"
                                    "sdot 2^24\n";
static const char large_for_cpu[] = "gemm f32,f64 511x513x509\n"
                                    "strsm 512\n"
                                    "sgetrf 511 spotrf 511 sgeqrf 511\n"
                                    "sgemv 2048 n,t\n"
                                    "ssymv 2048\n"
                                    "strsv 2048\n"
                                    "sdot 2^22\n";

void append_large_cases(struct case_list *list, unsigned kinds) {
  cases_built_in(list, kinds & FOR_GPU ? large_for_gpu : large_for_cpu);
}

static void add_awkward_words(struct text *line, const struct routine *routine) {
  static const struct {
    enum symbol parameter;
    const char *words;
  } awkward[] = {{SIDE, "right"},
                 {UPLO, "lower"},
                 {DIAG, "unit"},
                 {DIRECTION, "backward"},
                 {NORM, "norm=one"},
                 {ALPHA, "alpha=3"},
                 {BETA, "beta=-2"},
                 {WINDOW, "flip pad=1 stride=2"},
                 {IMAGE_COUNT, "images=2"},
                 {EPILOGUE, "row-scale col-bias act=gelu"}};
  for (size_t i = 0; i < COUNT_OF(awkward); i++)
    if (routine_takes(routine, awkward[i].parameter)) text_append(line, " %s", awkward[i].words);
  text_append(line, " offset=1");
  if (routine_takes(routine, LAYOUT) && routine->storage != PACKED) text_append(line, " ldpad=3");
  if (routine_takes(routine, X)) text_append(line, " inc=%d", routine_takes(routine, Y) ? -2 : 2);
  if (routine_takes(routine, TRANS_A))
    text_append(line, " %s",
                routine_takes(routine, TRANS_B)  ? "ct"
                : only_transpose(routine) == 't' ? "t"
                                                 : "c");
}

static void append_case(struct case_list *list, const struct routine *routine, anyblas_type type,
                        const struct path *path, enum form_of_case form) {
  struct text line = text_of("%s %s", routine->name, facts_of(type)->name);
  for (size_t i = 0; routine->sizes[i]; i++) {
    int size = path->sizes[i];
    text_append(&line, "%c%d", i ? 'x' : ' ', form == ALIGNED && size > 1 ? (size + 7) & ~7 : size);
  }
  if (routine->storage == BANDED)
    text_append(&line, routine->structure == GENERAL ? " kl=3 ku=6" : " band=5");
  if (routine_takes(routine, FILTER_COUNT)) text_append(&line, " filters=5");
  if (routine_takes(routine, EPILOGUE) && type == ANYBLAS_I8) text_append(&line, " out=f32");
  if (routine->traits & LISTED_BATCH || (routine->traits & STRIDED_BATCH && form == AWKWARD))
    text_append(&line, " batch=2");
  if (form >= AWKWARD) add_awkward_words(&line, routine);
  if (form == MIRRORED) text_append(&line, " row-major");
  if (path->solver) text_append(&line, " solver=\"%s\"", path->solver);
  cases_built_in(list, line.chars);
}

static void append_path(struct case_list *list, const struct routine *routine,
                        anyblas_type usual_type, const struct path *path, bool sweep) {
  for (anyblas_type type = ANYBLAS_F16; type <= ANYBLAS_I8; type++)
    for (enum form_of_case form = PLAIN; form <= MIRRORED; form++)
      if (sweep ? routine_has_type(routine, type) &&
                      (form != MIRRORED || routine_takes(routine, LAYOUT))
                : type == usual_type && form == path->form)
        append_case(list, routine, type, path, form);
}

void append_small_cases(struct case_list *list, unsigned kinds, bool sweep) {
  FOR_EACH_ROUTINE(routine) {
    struct path unforced = {.sizes = {37, 29, 21}, .form = PLAIN};
    if (routine_takes(routine, WINDOW))
      unforced = (struct path){.sizes = {9, 11, 3}};
    else if (!routine_takes(routine, LAYOUT))
      unforced.sizes[0] = 1003;
    bool is_real = routine_has_type(routine, ANYBLAS_F32);
    append_path(list, routine, is_real ? ANYBLAS_F32 : ANYBLAS_C32, &unforced, sweep);
  }
  if (!sweep)
    cases_built_in(list, "gemm f16,bf16,f64,c32,c64,i8 37x29x21\n"
                         "trsm f32 37x29 batch=2\n"
                         "sgetrf 13 batch=5 sgetrs 13x2 batch=5\n"
                         "spotrf 13 batch=5 spotrs 13x2 batch=5\n"
                         "gemv f32 37x29 alpha=3 beta=-2 device-alpha device-beta\n"
                         "gemm_fused f32 37x29x21 batch=2\n");
  cases_built_in(list, "copy_matrix bytes2 19x7 ldpad_a=2 row_major_b=1\n"
                       "write_vector bytes2 133 inc_x=-1\n"
                       "read_vector bytes2 133 inc_x=2 inc_host=3\n");
  if (kinds & FOR_GPU) cases_built_in(list, packed_for_gpu);
  cases_built_in(list, layers);
  if (kinds & FOR_GPU) cases_built_in(list, layers_for_gpu);
  if (kinds & FOR_CPU) cases_built_in(list, layers_for_cpu);
  for (const struct path *path = paths; path < paths + COUNT_OF(paths); path++) {
    struct named_routine found = ab_find_routine(path->routine);
    if (path->kinds & kinds) append_path(list, found.routine, found.type, path, sweep);
  }
}
