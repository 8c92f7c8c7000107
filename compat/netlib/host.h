// The host's own BLAS, loaded at run time.
#pragma once

typedef void (*host_function)(void);

// Null if there is no host BLAS, or it lacks the function.
host_function find_host_function(const char *name);

// For use after find_host_function(): the library's file, and why it gave null.
const char *host_name(void);
const char *host_absence(void);
