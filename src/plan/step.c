#include "plan/step.h"

#include <string.h>

void ab_define(step *s, const char *name, int64_t value) {
  s->key.defines[s->key.define_count++] = (define){name, (intptr_t)value};
}

void ab_define_parameters(step *s) {
  const parameter *parameters = s->choice.solver->parameters;
  for (int i = 0; i < MAX_PARAMETERS && parameters[i].name; i++)
    if (!(parameters[i].traits & RUN_TIME)) ab_define(s, parameters[i].name, s->choice.values[i]);
}

void ab_note_index(step *s, int64_t largest) { s->reach = max64(s->reach, largest); }

void ab_pass_bytes(step *s, const void *bytes, size_t size) {
  argument *next = &s->arguments[s->argument_count++];
  next->size = size;
  memcpy(next->bytes, bytes, size);
}

void ab_pass_long(step *s, int64_t value) { ab_pass_bytes(s, &value, sizeof value); }

void ab_pass_long8(step *s, const int64_t values[8]) { ab_pass_bytes(s, values, sizeof(cl_long8)); }

void ab_pass_number(step *s, scalar x, anyblas_type t) {
  const double doubles[] = {x.re, x.im};
  const float floats[] = {(float)x.re, (float)x.im};
  ab_pass_bytes(s, is_double(t) ? (const void *)doubles : floats,
                (size_t)type_size(arithmetic_type(t)));
}

void ab_pass_table(step *s) {
  ab_define(s, "has_table", 1);
  s->arguments[s->argument_count++] = (argument){.home = HOME_TABLE};
}

// The order of the fields is that of open_view() in kernels/lib/view.cl.
void ab_pass_input(step *s, const view *v) {
  argument *next = &s->arguments[s->argument_count++];
  next->size = 0;
  next->buffer = v->buffer;
  next->home = v->home;

  const int64_t widest_band = v->rows + v->cols + saturated_abs(v->shift);
  const int64_t rules = (int64_t)v->outside | (int64_t)v->diagonal << 2 |
                        (int64_t)(v->packing + 1) << 4 | (int64_t)v->packed_by_rows << 6 |
                        (int64_t)v->conjugated << 7;
  ab_pass_long8(s, (int64_t[8]){v->offset, v->batch_stride, v->row_stride, v->col_stride,
                                min64(v->below, widest_band), min64(v->above, widest_band),
                                v->shift, rules});
  ab_note_index(s, ab_reach(v));
}

void ab_pass_output(step *s, const view *v) {
  ab_pass_input(s, v);
  s->writes_caller |= v->home == HOME_CALLER;
}

static void pass_anchor(step *s, const anchor *a) {
  ab_pass_input(s,
                &(view){a->buffer, a->home, .offset = a->offset, .batch_stride = a->batch_stride});
}

void ab_pass_fusion(step *s, const fusion *f) {
  static const char *const types[] = {"row_scale_type", "col_scale_type", "row_bias_type",
                                      "col_bias_type"};
  if (!is_fused(f)) return;
  ab_define(s, "activation", f->activation);
  for (int i = 0; i < FUSED_VECTORS; i++) {
    ab_define(s, types[i], f->vectors[i].type);
    pass_anchor(s, &f->vectors[i]);
  }
}

void ab_pass_gate(step *s, const anchor *gate) {
  if (!gate->type) return;
  ab_define(s, "gated", 1);
  pass_anchor(s, gate);
}
