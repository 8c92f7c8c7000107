// Edits PTX for sm_90a as the library does, from standard input to standard output.
#include "runtime/retarget.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char *ptx = NULL;
  size_t capacity = 0;
  const ssize_t length = getdelim(&ptx, &capacity, 0, stdin);
  text edited = {.out_of_memory = length < 0};
  if (length >= 0) ab_append_for_sm_90a(&edited, ptx, (size_t)length);
  const bool failed = edited.out_of_memory || fputs(edited.chars, stdout) < 0;
  free(ptx);
  free(edited.chars);
  return failed;
}
