/* anyblas run --report */
#ifndef CLI_RUN_REPORT_H
#define CLI_RUN_REPORT_H

#include "support/support.h"

struct tally_file {
  struct text path;
  int descriptor;
};

/* Makes the file in which the program's processes count, and names it in the environment. */
struct tally_file start_tally(void);

/* Prints it on standard error, and deletes it. */
void report_tally(const struct tally_file *tally);

#endif
