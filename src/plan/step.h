// One kernel launch or transfer, described in full but not yet compiled or enqueued.
#pragma once

#include "plan/kernel.h"
#include "plan/solver.h"

enum { MAX_ARGUMENTS = 22 };

typedef struct argument {
  size_t size; // of `bytes`; 0 for a buffer
  union {
    struct {
      cl_mem buffer;
      home home;
    };
    unsigned char bytes[sizeof(cl_long8)];
  };
} argument;

// What tells apart the GEMM kernels of one choice.
typedef struct gemm_class {
  anyblas_type input_type, output_type;
  word_format words;
  bool a_along_k, b_along_k; // k is the operand's contiguous dimension
  bool inputs_aligned, output_aligned;
} gemm_class;

// Every launch is one-dimensional, and every kernel begins with LAUNCH_PARAMETERS, which the
// executor sets. `arguments` are the rest.
typedef struct step {
  choice choice;
  kernel_key key;
  int64_t groups;
  int group_size;
  bool writes_caller;   // from here on, a failed call cannot be tried again
  bool needs_self_test; // before its first use, as it relies on more than the driver promises
  gemm_class self_test;
  bool fills_registers;
  int64_t reach; // the largest index that the kernel forms
  int argument_count;
  argument arguments[MAX_ARGUMENTS];
  transfer transfer; // of a step that has no kernel
} step;

static inline bool is_transfer(const step *s) { return !s->key.files; }

void ab_define(step *s, const char *name, int64_t value);

// Defines the solver's parameters, all but those marked RUN_TIME.
void ab_define_parameters(step *s);

// Each of these adds the kernel's next parameters, named here by their form in the kernel.
void ab_pass_input(step *s, const view *v);             // INPUT(name)
void ab_pass_output(step *s, const view *v);            // OUTPUT(name)
void ab_pass_number(step *s, scalar x, anyblas_type t); // number, for operands of type t
void ab_pass_long(step *s, int64_t value);              // long
void ab_pass_long8(step *s, const int64_t values[8]);   // long8
void ab_pass_table(step *s);                            // TABLE_PARAMETER
void ab_pass_fusion(step *s, const fusion *f);          // FUSION_PARAMETERS
void ab_pass_gate(step *s, const anchor *gate);         // GATE_PARAMETER
void ab_pass_bytes(step *s, const void *bytes, size_t size);

// Views widen the kernel's index_t by themselves; this is for any other index that it forms.
void ab_note_index(step *s, int64_t largest);
