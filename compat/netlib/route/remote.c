#include "netlib/route/remote.h"

#include "netlib/route/launch.h"
#include "netlib/route/parcels.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static struct {
  channel *channel;
  bool is_lost; // for good
  char complaint[sizeof((channel *)0)->complaint];
  int jobs_posted;
  pthread_t helpers[MOST_LANES]; // for the lanes after the first, during one call
  int lane_count;
  atomic_bool is_call_over;
} remote;

const char *remote_complaint(void) { return remote.complaint; }
const char *remote_device_name(void) { return remote.channel->device_name; }
bool is_remote_lost(void) { return remote.is_lost; }

void forget_remote(void) {
  if (remote.channel) memset(&remote, 0, sizeof remote);
  forget_undo_log();
}

static bool is_connected(void) {
  if (!remote.channel && !remote.is_lost && !(remote.channel = launch_device_process())) {
    remote.is_lost = true;
    snprintf(remote.complaint, sizeof remote.complaint, "%.300s did not start (%s)",
             device_program(), strerror(errno));
  }
  return remote.channel;
}

static void complain(const char *text) {
  snprintf(remote.complaint, sizeof remote.complaint, "%s", text);
}

static void disconnect(const char *complaint) {
  complain(complaint);
  munmap(remote.channel, sizeof *remote.channel);
  remote.channel = NULL;
  remote.is_lost = true;
}

static bool has_died(void) {
  const int found = pthread_mutex_trylock(&remote.channel->life);
  if (found == EOWNERDEAD) pthread_mutex_unlock(&remote.channel->life); // and so unusable for good
  if (found != EBUSY) remote.is_lost = true;
  return remote.is_lost;
}

static const char *cause_of_death(void) {
  return *remote.channel->complaint ? remote.channel->complaint : "the driver crashed";
}

// Counts down `*seconds` by its own waits, so that time for which the program was stopped is free.
static bool await(sem_t *event, double *seconds) {
  enum { TICK = 10000000, SECOND = 1000000000 };
  while (*seconds > 0) {
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += (limit.tv_nsec + TICK) / SECOND;
    limit.tv_nsec = (limit.tv_nsec + TICK) % SECOND;
    int failed = 0;
    while ((failed = sem_timedwait(event, &limit)) && errno == EINTR) continue;
    if (!failed) return true;
    if (has_died()) break;
    *seconds -= (double)TICK / SECOND;
  }
  return false;
}

sent_call sendable(const entry_point *entry, const arguments *a) {
  return (sent_call){(int)(entry - entry_points), *a};
}

int post_job(const job *j) {
  if (remote.jobs_posted == MOST_JOBS || !is_connected()) return -1;
  remote.channel->jobs[remote.jobs_posted] = *j;
  sem_post(&remote.channel->job_posted);
  return remote.jobs_posted++;
}

const job *await_job(int number, double seconds) {
  channel *c = remote.channel;
  if (number < 0 || !c) return NULL;
  while (c->jobs_done <= number && await(&c->job_done, &seconds)) continue;
  if (!remote.is_lost) return c->jobs_done > number ? &c->jobs[number] : NULL;
  disconnect(cause_of_death());
  return NULL;
}

static void *help(void *lane) {
  shared_lane *l = lane;
  for (;;) {
    if (sem_wait(&l->asked)) continue;
    if (remote.is_call_over) return NULL;
    copy_parcel(remote.channel, l);
    sem_post(&l->answered);
  }
}

// The program's signals must go to its own threads, but for those that a copy itself may raise.
static void start_helpers(int lanes) {
  sigset_t blocked, before;
  sigfillset(&blocked), sigdelset(&blocked, SIGSEGV), sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  for (int *next = &remote.lane_count; *next < lanes; ++*next)
    if (pthread_create(&remote.helpers[*next], NULL, help, &remote.channel->lanes[*next])) break;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void stop_helpers(void) {
  remote.is_call_over = true;
  for (int i = 1; i < remote.lane_count; i++) sem_post(&remote.channel->lanes[i].asked);
  for (int i = 1; i < remote.lane_count; i++) pthread_join(remote.helpers[i], NULL);
}

// Returns whether the device process saw the call to its end.
static bool answer_requests(double patience) {
  shared_lane *first = &remote.channel->lanes[0];
  remote.lane_count = 1;
  remote.is_call_over = false;
  bool is_asked = false;
  while ((is_asked = await(&first->asked, &(double){patience})) && first->request != END_CALL) {
    if (first->request == START_LANES) {
      start_helpers(first->lane_count);
      if (first->lane_count > remote.lane_count) first->lane_count = remote.lane_count;
    } else {
      copy_parcel(remote.channel, first);
    }
    sem_post(&first->answered);
  }
  stop_helpers();
  return is_asked;
}

outcome run_remotely(const entry_point *entry, const arguments *a, bool has_host, double patience) {
  if (!is_connected()) return NOT_SERVED;
  channel *c = remote.channel;
  c->call = sendable(entry, a);
  c->standing = has_host ? REVOCABLE : COMMITTED;
  sem_post(&c->called);
  const bool has_ended = answer_requests(patience);
  const outcome result = has_ended && !*c->complaint            ? SERVED
                         : has_host && c->standing == COMMITTED ? INPUTS_LOST
                                                                : NOT_SERVED;
  if (result == NOT_SERVED) restore_overwritten_inputs();
  forget_overwritten_inputs();
  if (!has_ended)
    disconnect(remote.is_lost ? cause_of_death() : "the driver stopped answering");
  else if (result != SERVED)
    complain(c->complaint);
  return result;
}
