// The figures from which `auto` estimates a call's time on the device.
#pragma once

#include "netlib/device/device.h"

// Carries out a MEASURE job. It may run beside a call.
void measure_device(job *j);
