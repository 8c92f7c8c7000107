// Asks the driver about a device.
#pragma once

#include "anyblas.h"
#include "plan/device.h"

anyblas_status ab_query_device(cl_device_id device, device_facts *facts);
