#include "runtime/site.h"

#include "base/error.h"
#include "runtime/transfer.h"

#include <stdlib.h>

enum { SITES_KEPT_PER_DEVICE = 4, SITES_KEPT = 64 };

static mutex guard = MUTEX_INIT;
static site *most_recent; // being listed counts as one holder

static anyblas_status create_site(cl_context context, cl_device_id device, site **created) {
  device_facts facts;
  device_names names;
  TRY(ab_query_device(device, &facts, &names));
  device_tuning *tuning = NULL;
  TRY(ab_find_tuning(&facts, &names, &tuning));
  site *s = calloc(1, sizeof *s);
  if (!s) return ab_host_out_of_memory();
  // Retained, so that no later context can have its address.
  const cl_int code = clRetainContext(context);
  if (code) {
    free(s);
    return ab_driver_failed(code, "clRetainContext");
  }
  s->context = context;
  s->device = device;
  s->facts = facts;
  s->names = names;
  s->tuning = tuning;
  s->holders = 1;
  ab_create_programs(&s->programs);
  ab_create_pool(&s->scratch);
  *created = s;
  return ANYBLAS_OK;
}

void ab_leave_site(site *s) {
  mutex_lock(&guard);
  const bool unused = --s->holders == 0;
  mutex_unlock(&guard);
  if (!unused) return;
  ab_free_finished_uploads();
  ab_destroy_pool(&s->scratch);
  ab_destroy_programs(&s->programs);
  clReleaseContext(s->context);
  free(s);
}

static site *unlist(site **link) {
  site *s = *link;
  *link = s->next;
  return s;
}

// Makes room for one more site of `device`.
static site *unlist_stalest(cl_device_id device) {
  int of_device = 0, in_all = 0;
  for (site **link = &most_recent; *link; link = &(*link)->next) {
    of_device += (*link)->device == device;
    if (of_device == SITES_KEPT_PER_DEVICE || ++in_all == SITES_KEPT) return unlist(link);
  }
  return NULL;
}

anyblas_status ab_enter_site(cl_context context, cl_device_id device, site **entered) {
  mutex_lock(&guard);
  site **link = &most_recent;
  while (*link && ((*link)->context != context || (*link)->device != device)) link = &(*link)->next;

  site *s = NULL, *stalest = NULL;
  anyblas_status status = ANYBLAS_OK;
  if (*link) {
    s = unlist(link);
  } else {
    status = create_site(context, device, &s);
    if (s) stalest = unlist_stalest(device);
  }
  if (s) {
    s->holders++;
    s->next = most_recent;
    most_recent = s;
  }
  mutex_unlock(&guard);

  if (stalest) ab_leave_site(stalest);
  *entered = s;
  return status;
}

static site *unlist_one_of(cl_context context) {
  mutex_lock(&guard);
  site **link = &most_recent;
  while (*link && context && (*link)->context != context) link = &(*link)->next;
  site *s = *link ? unlist(link) : NULL;
  mutex_unlock(&guard);
  return s;
}

void ab_drop_sites(cl_context context) {
  for (site *s = unlist_one_of(context); s; s = unlist_one_of(context)) ab_leave_site(s);
}

void ab_trim_all_scratch(int64_t limit) {
  mutex_lock(&guard);
  for (site *s = most_recent; s; s = s->next) ab_trim_pool(&s->scratch, limit);
  mutex_unlock(&guard);
}
