#include "runtime/retarget.h"

#include "base/arithmetic.h"

#include <string.h>

// Registers can be traded between warps only if the assembler knows how many there are at entry.
static const char *const edits[][2] = {{".target sm_90", ".target sm_90a"},
                                       {SM_90A_MARK, ""},
                                       {".reqntid", ".minnctapersm 1\n.reqntid"}};

void ab_append_for_sm_90a(text *to, const char *ptx, size_t length) {
  size_t copied = 0;
  for (size_t at = 0; at < length; at++)
    for (int i = 0; i < COUNT_OF(edits); i++) {
      const size_t replaced = strlen(edits[i][0]);
      if (replaced > length - at || memcmp(ptx + at, edits[i][0], replaced) != 0) continue;
      ab_append(to, "%.*s%s", (int)(at - copied), ptx + copied, edits[i][1]);
      copied = at + replaced;
    }
  ab_append(to, "%.*s", (int)(length - copied), ptx + copied);
}
