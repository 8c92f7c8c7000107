/* anyblas precompile */
#include "commands/command.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { JOB_SECONDS = 900 };

struct agenda {
  struct job *jobs;
  size_t count;
  struct progress progress;
};

static void add_job(struct agenda *agenda, enum job_kind kind, struct text subject) {
  agenda->jobs = reallocate(agenda->jobs, agenda->count + 1, sizeof *agenda->jobs);
  agenda->jobs[agenda->count++] = job_for(kind, subject.chars, "");
}

static void add_routine(struct agenda *agenda, const struct blas_case *filter, unsigned wanted) {
  struct blas_case c = *filter;
  for (c.type = 1; c.type <= LAST_TYPE; c.type++)
    if (wanted & type_bit(c.type) &&
        (filter->type ? c.type == filter->type : routine_has_type(c.routine, c.type)))
      add_job(agenda, JOB_FILL_CACHE, case_text(&c));
}

static struct agenda agenda_of(const struct options *options) {
  struct agenda agenda = {.progress.is_quiet = options->quiet};
  unsigned wanted = types_wanted(options);
  const struct case_list *list = &options->cases;
  FOR_EACH_ROUTINE(r) {
    if (!list->count && !routine_takes(r, EPILOGUE))
      add_routine(&agenda, &(struct blas_case){r, .is_filter = true}, wanted);
  }
  FOR_EACH_CASE(c, list) {
    if (c->is_filter)
      add_routine(&agenda, c, wanted);
    else if (wanted & type_bit(c->type))
      add_job(&agenda, JOB_COMPILE, case_text(c));
  }
  if (!agenda.count) fail(EXIT_USAGE, "no case has a type of --type");
  return agenda;
}

static void show_progress(void *user, size_t jobs_done) {
  struct agenda *agenda = user;
  progress_show(&agenda->progress, "compiled %zu of %zu", jobs_done, agenda->count);
}

/* What the device lacks is no failure, unless it lacks everything. */
static bool report_failures(const struct agenda *agenda, const struct reply *replies) {
  size_t done = 0, lacking = 0;
  for (size_t i = 0; i < agenda->count; i++) {
    done += replies[i].is_done;
    lacking += replies[i].status == ANYBLAS_UNSUPPORTED;
    if (!replies[i].is_done && !workers_interrupted())
      fprintf(stderr, "anyblas: %s: %s\n", agenda->jobs[i].subject, replies[i].why.chars);
  }
  printf("compiled %zu of %zu\n", done, agenda->count);
  return done && done + lacking == agenda->count;
}

int command_precompile(const struct options *options) {
  workers_keep_environment();
  anyblas_storage storage = storage_of_library();
  if (!*storage.cache_folder || !storage.cache_limit)
    fail(EXIT_FAILURE,
         "there is no cache to fill: set ANYBLAS_CACHE_DIR, and ANYBLAS_CACHE_MIB above 0");
  apply_solver_option(options, &options->cases);
  struct agenda agenda = agenda_of(options);
  struct device device = device_open_wanted(options->device);
  struct workers workers = workers_wanted(options, &device);
  device_close(&device);
  workers.show_progress = show_progress;
  workers.user = &agenda;
  struct reply *replies = allocate(agenda.count, sizeof *replies);
  workers_run(&workers, agenda.jobs, replies, agenda.count, JOB_SECONDS);
  workers_dismiss(&workers);
  progress_clear(&agenda.progress);

  bool is_complete = report_failures(&agenda, replies);
  free(replies);
  free(agenda.jobs);
  print_cache();
  if (workers_interrupted()) return EXIT_INTERRUPTED;
  if (is_complete && (!storage_of_library().cache_files || access(storage.cache_folder, W_OK)))
    fail(EXIT_FAILURE, "no kernel was saved in %s; ANYBLAS_LOG=1 tells why", storage.cache_folder);
  return is_complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
