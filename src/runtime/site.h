// A site is a device within a context: the place where kernels and scratch live between calls.
//
// It keeps its context alive, and OpenCL does not tell when the user is done with one. So only the
// few most recently used sites of each device are kept.
#pragma once

#include "runtime/device.h"
#include "runtime/program.h"
#include "runtime/scratch.h"
#include "runtime/tuning.h"

typedef struct site {
  cl_context context;
  cl_device_id device;
  device_facts facts;
  device_names names;
  device_tuning *tuning;
  program_table programs;
  scratch_pool scratch;

  struct site *next; // these two belong to site.c
  int holders;
} site;

// A site stays usable until it is left, even if it is dropped meanwhile.
anyblas_status ab_enter_site(cl_context context, cl_device_id device, site **entered);
void ab_leave_site(site *s);

// Null drops those of every context.
void ab_drop_sites(cl_context context);

void ab_trim_all_scratch(int64_t limit);
