// Reads tuning records from text. docs/tuning.md has the format.
#pragma once

#include "plan/kernel.h"
#include "plan/records.h"

enum { MAX_TUNING_BYTES = 8 << 20, MAX_TUNING_LINE = 1000 }; // a line's comment does not count

// What the headings of sections are compared with.
typedef struct tuning_target {
  const char *device, *architecture, *vendor;
} tuning_target;

// In the order in which their records are tried.
typedef enum tuning_source { FROM_PROGRAM, FROM_USER_FILE, FROM_SHIPPED_FILE } tuning_source;

typedef struct tuning_text {
  tuning_source source;
  const char *name;
  const char *bytes; // any at all, and not ended by a zero
  size_t size;
} tuning_text;

// Adds the records that are for this device. A defect in a file is logged and skipped. The
// program's own text needs no version or section, and a defect in it is an error.
anyblas_status ab_read_tuning(records *to, const tuning_text *from, const tuning_target *device);

// The contents of tuning/, embedded by the build.
extern const embedded_file ab_embedded_tuning[];
