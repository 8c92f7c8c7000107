/* Child processes that compile, check and time. A crash or a hang there costs one job. */
#pragma once

#include "support/device.h"

#include <sys/types.h>

enum job_kind {
  JOB_FILL_CACHE, /* `subject` names routines and types */
  JOB_COMPILE,    /* for the rest, it is a case */
  JOB_CHECK,      /* or here, several, one a line */
  JOB_VERIFY,     /* checks too, and keeps the operands for JOB_TIME */
  JOB_TIME
};

/* Both ends are the same program, so these two travel as they are. */
struct job {
  enum job_kind kind;
  char subject[3 * sizeof(struct text)];
  struct text record; /* in force for this job, before those of the files */
  int64_t calls;
};

struct reply {
  bool is_done;
  anyblas_status status; /* of a refusal to compile */
  double seconds;        /* a timed call */
  struct text why;
};

enum { MAX_WORKERS = 64 };

struct workers {
  const char *program;
  bool portable;
  size_t device_index, count;
  double deadline; /* by seconds_now(); no job runs past it */
  struct worker {
    pid_t process; /* 0 until it is needed */
    int channel;
    bool is_ready; /* it has opened the device */
    size_t job;
    double started; /* 0 while it is idle */
  } list[MAX_WORKERS];
  /* Called often while jobs run. */
  void (*show_progress)(void *user, size_t jobs_done);
  void *user;
};

/* Call this before any OpenCL function. Khronos's loader cuts OCL_ICD_FILENAMES short where it
 * lies, and a worker that inherited the rest would see only the first driver. */
void workers_keep_environment(void);

/* A count of 0 means as many as suit the machine. From here on, Ctrl-C sets workers_interrupted()
 * instead of ending the program. */
struct workers workers_for(const struct device *device, const char *program, bool portable,
                           size_t count);
bool workers_interrupted(void);

/* Whether the deadline has passed, or the user has interrupted. */
bool workers_must_stop(const struct workers *workers);

/* Runs the jobs side by side, each for `seconds` at most. A single job goes to the first worker. */
void workers_run(struct workers *workers, const struct job *jobs, struct reply *replies,
                 size_t count, double seconds);

/* Its next job starts a fresh process. */
void worker_stop(struct worker *worker);
void workers_stop(struct workers *workers);

struct job job_for(enum job_kind kind, const char *subject, const char *record);

/* The child's side: takes jobs from the standard input, and replies there, until it closes. */
void worker_serve(struct reply (*do_job)(const struct job *job, void *user), void *user);
