// Figures that are measured once for a machine and then stored, so that every run decides alike.
// One thread at a time may use them.
#pragma once

#include <stdint.h>

// Keys cover what a figure depends on: the machine and its cores, and then the host's BLAS and its
// threads, or the choice of device too.
uint64_t host_key(const char *blas_path);
uint64_t device_key(const char *blas_path);
uint64_t extended_key(uint64_t key, const void *bytes, uint64_t count);

// 0 if there is none.
int64_t stored_figure(uint64_t key, const char *name);

// The first to store a figure wins. Returns what is stored now: 0 if nothing can be.
int64_t store_figure(uint64_t key, const char *name, int64_t value);
