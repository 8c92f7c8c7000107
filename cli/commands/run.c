/* anyblas run */
#include "command.h"

#include "common/tally.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const drop_ins[] = {"libblas.so.3", "libclblast.so.1", "libclBLAS.so.2"};

/* They lie beside libanyblas: in anyblas/ once installed, and in drop-ins/ in a build folder. */
static void find_drop_ins(char folder[PATH_MAX]) {
  Dl_info library;
  char home[PATH_MAX];
  if (!dladdr(anyblas_version(), &library) || !realpath(library.dli_fname, home))
    fail(EXIT_FAILURE, "cannot tell where libanyblas is");
  *strrchr(home, '/') = '\0';
  static const char *const names[] = {"anyblas", "drop-ins"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (snprintf(folder, PATH_MAX, "%s/%s/%s", home, names[i], drop_ins[0]) >= PATH_MAX ||
        access(folder, R_OK) != 0)
      continue;
    *strrchr(folder, '/') = '\0';
    return;
  }
  fail(EXIT_FAILURE, "there are no drop-in libraries in %s/anyblas: build with ANYBLAS_DROP_INS",
       home);
}

static void prepend(const char *variable, const char *item) {
  const char *rest = getenv(variable);
  char *value = NULL;
  if (asprintf(&value, "%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "") < 0 ||
      setenv(variable, value, 1) != 0)
    fail(EXIT_FAILURE, "out of memory");
  free(value);
}

static _Noreturn void become(char **program) {
  execvp(program[0], program);
  fail(errno == ENOENT ? 127 : 126, "cannot start %s: %s", program[0], strerror(errno));
}

static pid_t child;

static void pass_on(int signal_number) { kill(child, signal_number); }

/* Gives the exit status as a shell would. */
static int run_to_its_end(char **program) {
  child = fork();
  if (child < 0) fail(EXIT_FAILURE, "cannot start %s: %s", program[0], strerror(errno));
  if (child == 0) become(program);
  /* A terminal sends the first two to the program as well. */
  signal(SIGINT, SIG_IGN);
  signal(SIGQUIT, SIG_IGN);
  signal(SIGTERM, pass_on);
  signal(SIGHUP, pass_on);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int by_routine_then_place(const void *a, const void *b) {
  const tally_row *x = a, *y = b;
  int order = strcmp(x->routine, y->routine);
  return order ? order : strcmp(x->place, y->place);
}

static void print_report(int file) {
  tally_row *rows = allocate(TALLY_ROWS, sizeof *rows);
  if (pread(file, rows, TALLY_BYTES, 0) != TALLY_BYTES) fail(EXIT_FAILURE, "the counts are lost");
  qsort(rows, TALLY_ROWS, sizeof *rows, by_routine_then_place);
  if (!rows[TALLY_ROWS - 1].calls)
    fputs("anyblas: no call reached the drop-ins; if the program has a BLAS, try --preload\n",
          stderr);
  else
    fprintf(stderr, "\n%-28s %10s  %s\n", "routine", "calls", "ran on");
  for (const tally_row *row = rows; row < rows + TALLY_ROWS; row++)
    if (row->calls)
      fprintf(stderr, "%-28s %10" PRIu64 "  %s\n", row->routine, (uint64_t)row->calls, row->place);
  free(rows);
}

int command_run(const struct options *options) {
  if (!options->program[0]) fail(EXIT_USAGE, "run needs a program; see 'anyblas run --help'");
  char folder[PATH_MAX];
  find_drop_ins(folder);
  if (strpbrk(folder, options->preload ? ":; " : ":;"))
    fail(EXIT_FAILURE, "the dynamic linker would split the path '%s': install elsewhere", folder);
  prepend("LD_LIBRARY_PATH", folder);
  for (size_t i = 0; options->preload && i < COUNT_OF(drop_ins); i++) {
    /* In full, since a bare name would follow the program's RPATH. */
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, drop_ins[i]);
    prepend("LD_PRELOAD", path);
  }
  if (options->device) setenv("ANYBLAS_DEVICE", options->device, 1);
  if (options->portable) setenv("ANYBLAS_PORTABLE", "1", 1);
  if (!options->report) become(options->program);

  const char *temporary = getenv("TMPDIR");
  struct text path =
      text_of("%s/anyblas-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
  int file = mkstemp(path.chars);
  if (file < 0 || ftruncate(file, TALLY_BYTES) != 0)
    fail(EXIT_FAILURE, "cannot make %s: %s", path.chars, strerror(errno));
  setenv(TALLY_VARIABLE, path.chars, 1);
  int status = run_to_its_end(options->program);
  unlink(path.chars);
  print_report(file);
  close(file);
  return status;
}
