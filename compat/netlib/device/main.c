// The device process: it holds the OpenCL driver for one program, and ends when that program does.
#include "netlib/device/measure.h"
#include "netlib/device/offload.h"
#include "netlib/route/entry_point.h"
#include "netlib/route/settings.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_SECONDS = 5 }; // after which others may have the device's memory

static int channel_file;

static channel *take_channel(const char *path) {
  // Opened anew, since the inherited descriptor shares the program's lock.
  channel_file = fcntl(open(path, O_RDWR), F_DUPFD_CLOEXEC, 3);
  if (lseek(channel_file, 0, SEEK_END) != sizeof(channel)) return NULL;
  channel *c = mmap(NULL, sizeof *c, PROT_READ | PROT_WRITE, MAP_SHARED, channel_file, 0);
  if (c == MAP_FAILED) return NULL;
  sem_init(&c->called, 1, 0), sem_init(&c->job_posted, 1, 0), sem_init(&c->job_done, 1, 0);
  for (shared_lane *l = c->lanes; l < c->lanes + MOST_LANES; l++)
    sem_init(&l->asked, 1, 0), sem_init(&l->answered, 1, 0);
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  return pthread_mutex_init(&c->life, &kind) || pthread_mutex_lock(&c->life) ? NULL : c;
}

// A pipe that stayed open here would never end for its reader. Drivers' chatter is not passed on.
static void let_go_of_descriptors(void) {
  const int nothing = open("/dev/null", O_RDWR);
  for (int i = 0; i < (getenv("ANYBLAS_LOG") ? 2 : 3); i++) dup2(nothing, i);
  DIR *all = opendir("/proc/self/fd");
  for (const struct dirent *entry; all && (entry = readdir(all));) {
    const int number = (int)strtol(entry->d_name, NULL, 10);
    if (number > 2 && number != channel_file && number != dirfd(all)) close(number);
  }
  if (all) closedir(all);
}

// The lock comes free when the program ends, or becomes another.
static void *end_with_program(void *unused) {
  while (flock(channel_file, LOCK_EX)) sleep(1);
  _exit(EXIT_SUCCESS);
  return unused;
}

static arguments received(const sent_call *call) {
  arguments a = call->arguments;
  a.routine = entry_points[call->entry].routine;
  return a;
}

static void *do_jobs(void *unused) {
  channel *c = device.channel;
  bool is_of_use[ANYBLAS_C64 + 1] = {true, true, true, true, true, true, true};
  for (;;) {
    if (sem_wait(&c->job_posted)) continue;
    job *j = &c->jobs[c->jobs_done];
    const arguments a = received(&j->call);
    if (j->kind == MEASURE) {
      measure_device(j);
      is_of_use[a.type] = j->speed.flops > 0;
    } else if (is_of_use[a.type]) {
      compile_for_offload(&a, &(failure){0}); // the call itself will meet any failure again
    }
    c->jobs_done++;
    sem_post(&c->job_done);
  }
  return unused;
}

static void serve_call(channel *c) {
  const arguments a = c->call.arguments = received(&c->call);
  failure why = {0};
  *c->complaint = '\0';
  if (!offload(&a, &why)) snprintf(c->complaint, sizeof c->complaint, "%s", why.text);
  c->lanes->request = END_CALL;
  sem_post(&c->lanes->asked);
}

int main(int count, char **words) {
  channel *c = device.channel = count == 3 ? take_channel(words[1]) : NULL;
  pthread_t thread;
  if (!c || pthread_create(&thread, NULL, end_with_program, NULL) ||
      write((int)strtol(words[2], NULL, 10), "", 1) != 1) {
    if (count != 3)
      fputs("This is a part of anyblas, which its libraries start themselves.\n", stderr);
    return EXIT_FAILURE;
  }
  let_go_of_descriptors();
  read_settings();
  failure why = {0};
  if (!open_chosen_device(&why) || pthread_create(&thread, NULL, do_jobs, NULL)) {
    snprintf(c->complaint, sizeof c->complaint, "%s", why.text);
    _exit(EXIT_FAILURE);
  }
  for (;;) {
    if (sem_timedwait(&c->called, &(struct timespec){time(NULL) + IDLE_SECONDS, 0})) {
      release_buffers_over(0);
      while (sem_wait(&c->called)) continue;
    }
    serve_call(c);
  }
}
