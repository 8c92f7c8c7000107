#include "tuner/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each has a context, which takes some hundred MiB of a GPU. */
enum { USUAL_MOST_WORKERS = 16, BYTES_A_WORKER = 1 << 30 };
/* A worker that hangs after its parent was killed ends itself after this long. */
enum { ORPHAN_SECONDS = 1800 };
/* A driver makes contexts one at a time, so a job's own time starts when its worker is ready. */
enum { SECONDS_TO_GET_READY = 120 };

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

static char **kept_environment;
static volatile sig_atomic_t interrupted;

void workers_keep_environment(void) {
  size_t count = 0;
  while (environ[count]) count++;
  kept_environment = allocate(count + 1, sizeof *kept_environment);
  for (size_t i = 0; i < count; i++) kept_environment[i] = copy_of(environ[i]);
}

static void note_interrupt(int signal_number) { interrupted = signal_number; }

bool workers_interrupted(void) { return interrupted; }

bool workers_must_stop(const struct workers *workers) {
  return interrupted || seconds_now() >= workers->deadline;
}

struct workers workers_for(const struct device *device, const char *program, bool portable,
                           size_t count) {
  double usual = fmin((double)sysconf(_SC_NPROCESSORS_ONLN), USUAL_MOST_WORKERS);
  if (!count) count = (size_t)fmax(fmin(usual, (double)device->memory_bytes / BYTES_A_WORKER), 1);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
  sigaction(SIGTERM, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
  signal(SIGPIPE, SIG_IGN);
  return (struct workers){program, portable, device->index, count, .deadline = INFINITY};
}

struct job job_for(enum job_kind kind, const char *subject, const char *record) {
  struct job job = {kind, .record = text_of("%s", record), .calls = 1};
  snprintf(job.subject, sizeof job.subject, "%s", subject);
  return job;
}

static bool receive(int channel, void *message, size_t size) {
  return recv(channel, message, size, MSG_WAITALL) == (ssize_t)size;
}

void worker_serve(struct reply (*do_job)(const struct job *job, void *user), void *user) {
  if (send(STDIN_FILENO, &(char){0}, 1, 0) < 0) return;
  for (struct job job; receive(STDIN_FILENO, &job, sizeof job); alarm(0)) {
    alarm(ORPHAN_SECONDS);
    struct reply reply = do_job(&job, user);
    if (send(STDIN_FILENO, &reply, sizeof reply, 0) < 0) return;
  }
}

/* In a process group of its own, so that Ctrl-C reaches the parent alone. */
static void worker_start(const struct workers *workers, struct worker *worker) {
  struct text index = text_of("%zu", workers->device_index);
  const char *arguments[] = {workers->program,
                             "worker",
                             "--device",
                             index.chars,
                             workers->portable ? "--portable" : NULL,
                             NULL};
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    fail(EXIT_FAILURE, "cannot start a worker: %s", strerror(errno));
  for (int i = 0; i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  int cause = posix_spawnp(&worker->process, arguments[0], &actions, &attributes,
                           (char **)arguments, kept_environment);
  if (cause) fail(EXIT_FAILURE, "cannot start %s: %s", arguments[0], strerror(cause));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  worker->channel = ends[0];
}

void worker_stop(struct worker *worker) {
  if (!worker->process) return;
  kill(-worker->process, SIGKILL); /* with any linker that the driver has started */
  close(worker->channel);
  while (waitpid(worker->process, NULL, 0) < 0 && errno == EINTR) continue;
  *worker = (struct worker){0};
}

void workers_stop(struct workers *workers) {
  for (size_t i = 0; i < workers->count; i++) worker_stop(&workers->list[i]);
}

static void assign(struct workers *workers, struct worker *worker, const struct job *jobs,
                   size_t index) {
  if (!worker->process) worker_start(workers, worker);
  worker->job = index;
  worker->started = seconds_now();
  send(worker->channel, &jobs[index], sizeof *jobs, 0); /* a failure shows when no reply comes */
}

/* Returns whether the worker's job is over, one way or another. */
static bool collect(struct worker *worker, bool has_news, double seconds, struct reply *reply) {
  if (!worker->is_ready) {
    worker->is_ready = has_news && receive(worker->channel, &(char){0}, 1);
    if (worker->is_ready) {
      worker->started = seconds_now();
      return false;
    }
    seconds = SECONDS_TO_GET_READY;
  }
  if (has_news && receive(worker->channel, reply, sizeof *reply)) {
    worker->started = 0;
    return true;
  }
  if (!has_news && seconds_now() - worker->started < seconds) return false;
  *reply = (struct reply){.why = has_news ? text_of("its process crashed")
                                          : text_of("it did not end within %.0f s", seconds)};
  worker_stop(worker);
  return true;
}

void workers_run(struct workers *workers, const struct job *jobs, struct reply *replies,
                 size_t count, double seconds) {
  struct worker *list = workers->list;
  for (size_t i = 0; i < count; i++) replies[i] = (struct reply){.why = {"time is up"}};
  for (size_t given = 0, done = 0; done < count && !workers_must_stop(workers);) {
    struct pollfd channels[MAX_WORKERS];
    for (size_t i = 0; i < workers->count; i++) {
      if (list[i].started == 0 && given < count) assign(workers, &list[i], jobs, given++);
      channels[i] = (struct pollfd){list[i].started > 0 ? list[i].channel : -1, POLLIN, 0};
    }
    poll(channels, (nfds_t)workers->count, 100);
    for (size_t i = 0; i < workers->count; i++)
      if (list[i].started > 0)
        done += collect(&list[i], channels[i].revents, seconds, &replies[list[i].job]);
    workers->show_progress(workers->user, done);
  }
  for (size_t i = 0; i < workers->count; i++)
    if (list[i].started > 0) worker_stop(&list[i]);
}
