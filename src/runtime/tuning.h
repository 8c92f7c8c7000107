// The tuning records in force on each model of device.
#pragma once

#include "plan/records.h"
#include "runtime/device.h"

typedef struct device_tuning device_tuning;

// Reads the files at first use. The result lasts as long as the process.
anyblas_status ab_find_tuning(const device_facts *facts, const device_names *names,
                              device_tuning **found);

// Reads the program's own lines, and the files again. On an error the former records stay.
anyblas_status ab_replace_records(device_tuning *t, const char *lines);

// Null if there are none. They stay valid until they are let go, even if replaced meanwhile.
const records *ab_acquire_records(device_tuning *t);
void ab_release_records(const records *held);
