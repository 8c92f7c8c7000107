// Mutexes and one-time set-up, on POSIX and on Windows.
#pragma once

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef SRWLOCK mutex;
#define MUTEX_INIT SRWLOCK_INIT
static inline void mutex_create(mutex *m) { InitializeSRWLock(m); }
static inline void mutex_destroy(mutex *m) { (void)m; }
static inline void mutex_lock(mutex *m) { AcquireSRWLockExclusive(m); }
static inline void mutex_unlock(mutex *m) { ReleaseSRWLockExclusive(m); }

typedef INIT_ONCE once;
#define ONCE_INIT INIT_ONCE_STATIC_INIT
static inline void run_once(once *flag, void (*function)(void)) {
  BOOL pending = FALSE;
  InitOnceBeginInitialize(flag, 0, &pending, NULL);
  if (!pending) return;
  function();
  InitOnceComplete(flag, 0, NULL);
}
#else
#include <pthread.h>

typedef pthread_mutex_t mutex;
#define MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
static inline void mutex_create(mutex *m) { pthread_mutex_init(m, NULL); }
static inline void mutex_destroy(mutex *m) { pthread_mutex_destroy(m); }
static inline void mutex_lock(mutex *m) { pthread_mutex_lock(m); }
static inline void mutex_unlock(mutex *m) { pthread_mutex_unlock(m); }

typedef pthread_once_t once;
#define ONCE_INIT PTHREAD_ONCE_INIT
static inline void run_once(once *flag, void (*function)(void)) { pthread_once(flag, function); }
#endif
