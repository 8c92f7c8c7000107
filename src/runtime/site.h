// A site is a device within a context: the place where kernels and scratch live between calls.
#pragma once

#include "runtime/device.h"
#include "runtime/program.h"
#include "runtime/scratch.h"
#include "runtime/tuning.h"

#include <time.h>

typedef struct site {
  cl_context context;
  cl_device_id device;
  device_facts facts;
  device_names names;
  device_tuning *tuning;
  program_table programs;
  scratch_pool pool;
  atomic_bool has_seen_wait_list;

  struct site *next; // these belong to site.c
  int holders;
  cl_command_queue first_queue;
  time_t last_use;

  char build_options[]; // the user's; calls with other options have another site
} site;

// A site stays usable until it is left, even if it is dropped meanwhile.
anyblas_status ab_enter_site(cl_command_queue queue, cl_context context, cl_device_id device,
                             site **entered);
void ab_leave_site(site *s);

// A site like `model` in a new context, with an in-order queue. Leaving it releases both.
anyblas_status ab_enter_private_site(const site *model, site **entered, cl_command_queue *queue);

// Null drops those of every context.
void ab_drop_sites(cl_context context);

void ab_trim_all_scratch(int64_t limit);
