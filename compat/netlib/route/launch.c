#include "netlib/route/launch.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char program[PATH_MAX + sizeof DEVICE_PROGRAM];

// It lies beside this library, whose path may be relative to a folder that the program will leave.
__attribute__((constructor)) static void find_device_program(void) {
  Dl_info library;
  if (dladdr(program, &library) && realpath(library.dli_fname, program))
    memcpy(strrchr(program, '/') + 1, DEVICE_PROGRAM, sizeof DEVICE_PROGRAM);
}

const char *device_program(void) { return program; }

// Runs in a go-between, which shares the program's memory but has descriptors of its own. Its end
// sends no signal, and leaves the device process an orphan. Returns an errno value.
static int spawn(void *file) {
  int ends[2];
  if (ftruncate(*(int *)file, sizeof(channel)) || pipe2(ends, O_CLOEXEC)) return errno;
  // These two copies are inherited. A byte on the pipe says that the channel is ready.
  const int shared = fcntl(*(int *)file, F_DUPFD, 3), signal_end = fcntl(ends[1], F_DUPFD, 3);
  if (shared < 0 || signal_end < 0) return errno;
  char path[32], number[16];
  snprintf(number, sizeof number, "%d", signal_end);
  snprintf(path, sizeof path, "/proc/self/fd/%d", shared);

  sigset_t all, none;
  sigfillset(&all), sigemptyset(&none);
  posix_spawnattr_t how;
  posix_spawnattr_init(&how);
  posix_spawnattr_setsigdefault(&how, &all);
  posix_spawnattr_setsigmask(&how, &none);
  // In a group of its own, it is spared the terminal's signals, which the program may survive.
  posix_spawnattr_setflags(&how,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int cause =
      posix_spawn(&process, program, NULL, &how, (char *[]){program, path, number, NULL}, environ);
  if (cause) return cause;
  close(ends[1]), close(signal_end);
  return read(ends[0], &(char){0}, 1) == 1 ? 0 : ENOEXEC;
}

// clone() under the name that ThreadSanitizer, which would take it for a fork, leaves alone.
__typeof__(clone) __clone; // NOLINT(bugprone-reserved-identifier)

static int spawn_through_go_between(int file) {
  static _Alignas(16) char stack[128 << 10];
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int status = 0;
  const pid_t go_between = __clone(spawn, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &file);
  const int cause = go_between < 0 || waitpid(go_between, &status, (int)__WCLONE) < 0 ? errno
                    : WIFEXITED(status) ? WEXITSTATUS(status)
                                        : EINTR;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return cause;
}

channel *launch_device_process(void) {
  const int file = memfd_create("anyblas", MFD_CLOEXEC);
  if (file < 0) return NULL;
  channel *c = mmap(NULL, sizeof *c, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  // The mapping keeps the lock after the descriptor is closed. The device process waits for it.
  const int cause = c == MAP_FAILED || madvise(c, sizeof *c, MADV_DONTFORK) || flock(file, LOCK_SH)
                        ? errno
                        : spawn_through_go_between(file);
  close(file);
  if (!cause) return c;
  if (c != MAP_FAILED) munmap(c, sizeof *c);
  errno = cause;
  return NULL;
}
