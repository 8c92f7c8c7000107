#include "plan/watchdog.h"

static const double LONGEST_LAUNCH_SECONDS = 0.1;

// Fewer would leave a fast unit partly idle, and on a slow one they run side by side.
enum { LEAST_ITEMS_A_UNIT = 512, MOST_GROUPS_AT_ONCE = 8 };

// Some drivers report no clock, or 1 MHz.
enum { SLOWEST_CLOCK_MHZ = 300, FASTEST_CLOCK_MHZ = 3000 };

int64_t ab_groups_a_launch(const device_facts *device, int64_t groups, int group_size,
                           double cycles) {
  if (!device->has_watchdog) return device->max_groups;
  const double hertz =
      1e6 * (double)clamp64(device->clock_mhz, SLOWEST_CLOCK_MHZ, FASTEST_CLOCK_MHZ);
  const double launch_cycles = LONGEST_LAUNCH_SECONDS * hertz * device->compute_units;
  if (cycles <= launch_cycles) return device->max_groups;
  // In whole waves, so that no launch but the last leaves units idle at its end.
  const int64_t wave =
      device->compute_units * clamp64(LEAST_ITEMS_A_UNIT / group_size, 1, MOST_GROUPS_AT_ONCE);
  const int64_t fitting = (int64_t)((double)groups * launch_cycles / cycles);
  return min64(max64(fitting / wave, 1) * wave, device->max_groups);
}
