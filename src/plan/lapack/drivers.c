#include "plan/lapack/drivers.h"

static const char *plan_driver(planner *p, const problem *whole, const int values[]) {
  static driver_plan *const plans[] = {
      [DRIVER_GETRS] = ab_plan_getrs, [DRIVER_GESV] = ab_plan_gesv,
      [DRIVER_GETRI] = ab_plan_getri, [DRIVER_POTRS] = ab_plan_potrs,
      [DRIVER_POSV] = ab_plan_posv,   [DRIVER_POTRI] = ab_plan_potri,
      [DRIVER_TRTRI] = ab_plan_trtri, [DRIVER_ORGQR] = ab_plan_orgqr,
      [DRIVER_GELS] = ab_plan_gels};
  (void)values;
  return plans[whole->lapack.driver](p, &whole->lapack);
}

static const solver recipe = {"lapack_driver", .plan = plan_driver};

const family ab_driver_family = {"lapack", {&recipe}};
