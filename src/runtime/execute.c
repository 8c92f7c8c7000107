#include "runtime/execute.h"

#include "base/error.h"
#include "runtime/proof.h"
#include "runtime/transfer.h"

#include <string.h>

// One run of a plan.
typedef struct execution {
  site *site;
  chain *commands;
  suspects *suspects;
  cl_mem scratch, table;
  bool wrote_caller;
} execution;

anyblas_status ab_prepare(site *s, const planner *plan, remedy *advice) {
  anyblas_status status = ANYBLAS_OK;
  program *p = NULL;
  for (size_t i = 0; i < plan->step_count && !status; i++) {
    if (is_transfer(&plan->steps[i])) continue;
    status = ab_get_program(s, &plan->steps[i], &p);
    if (!status && plan->steps[i].needs_proof && !p->proven) {
      status = ab_prove(s, &plan->steps[i]);
      if (status == ANYBLAS_BUILD_FAILED) ab_refuse_program(&s->programs, p);
      p->proven = !status;
      p->is_kept = false;
    }
    if (!status && !p->is_kept && !s->facts.compiles_at_launch) ab_keep_program(s, p);
  }
  const bool is_out = status == ANYBLAS_BUILD_FAILED ||
                      (status && ab_suspect_program(&s->programs, p, plan->setting.suspects));
  *advice = is_out ? OTHER_KERNEL : NO_REMEDY;
  return status;
}

static cl_mem buffer_at(const execution *e, home where, cl_mem callers) {
  return where == HOME_SCRATCH ? e->scratch : where == HOME_TABLE ? e->table : callers;
}

// Values that the kernel holds already are not set again. Buffers always are, since a new one may
// have the address of one that is gone.
static cl_int set_arguments(const execution *e, const step *s, program *p) {
  cl_int code = CL_SUCCESS;
  for (int i = 0; i < s->argument_count && !code; i++) {
    const argument *a = &s->arguments[i];
    argument *held = &p->arguments[i];
    const cl_uint index = (cl_uint)i + 1;
    if (!a->size) {
      code = clSetKernelArg(p->kernel, index, sizeof(cl_mem),
                            &(cl_mem){buffer_at(e, a->home, a->buffer)});
    } else if (held->size != a->size || memcmp(held->bytes, a->bytes, a->size) != 0) {
      code = clSetKernelArg(p->kernel, index, a->size, a->bytes);
      *held = code ? (argument){0} : *a;
    }
  }
  return code;
}

// A step with more groups than one launch may have takes several.
static cl_int launch(execution *e, const step *s, program *p, bool wants_event) {
  cl_kernel kernel = p->kernel;
  const int64_t most = e->site->facts.max_groups;
  const size_t local = (size_t)s->group_size;
  chain *c = e->commands;
  cl_int code = set_arguments(e, s, p);
  for (cl_long first = 0; first < s->groups && !code; first += most) {
    const size_t global = (size_t)min64(s->groups - first, most) * local;
    cl_event event = NULL;
    code = clSetKernelArg(kernel, 0, sizeof first, &first);
    if (!code)
      code = clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &global, &local, c->wait_count,
                                    c->wait_list, needs_event(c, wants_event) ? &event : NULL);
    if (code) break;
    extend_chain(c, event);
    e->wrote_caller |= s->writes_caller;
  }
  return code;
}

static anyblas_status run_transfer(execution *e, const step *s, bool wants_event) {
  transfer t = s->transfer;
  t.from.buffer = buffer_at(e, t.from.home, t.from.buffer);
  t.to.buffer = buffer_at(e, t.to.home, t.to.buffer);
  e->wrote_caller |= s->writes_caller;
  return ab_enqueue_transfer(e->commands, &t, wants_event);
}

static anyblas_status run_step(execution *e, const step *s, bool wants_event, remedy *advice) {
  if (is_transfer(s)) return run_transfer(e, s, wants_event);
  program *p = NULL;
  TRY(ab_get_program(e->site, s, &p));
  mutex_lock(&p->guard);
  const cl_int code = launch(e, s, p, wants_event);
  mutex_unlock(&p->guard);
  if (!code) {
    if (!p->has_run) p->has_run = true;
    return ANYBLAS_OK;
  }

  const anyblas_status status = ab_driver_failed(code, s->key.files->entry);
  if (e->wrote_caller) return status; // a second try would apply beta twice
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE && e->scratch) *advice = NO_SCRATCH;
  if (p->has_run) return status;
  const bool is_unfit = code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE;
  if (is_unfit) ab_refuse_program(&e->site->programs, p);
  if (is_unfit || ab_suspect_program(&e->site->programs, p, e->suspects)) *advice = OTHER_KERNEL;
  return status;
}

// With no work, a marker still honours the wait list and gives the event.
static anyblas_status mark(chain *c, bool wants_event) {
  if (!wants_event && !c->wait_count) return ANYBLAS_OK;
  cl_event event = NULL;
  const cl_int code = clEnqueueMarkerWithWaitList(c->queue, c->wait_count, c->wait_list, &event);
  if (code) return ab_driver_failed(code, "clEnqueueMarkerWithWaitList");
  extend_chain(c, event);
  return ANYBLAS_OK;
}

anyblas_status ab_execute(site *s, const planner *plan, chain *commands, bool wants_event,
                          remedy *advice) {
  *advice = NO_REMEDY;
  if (plan->step_count == 0) return mark(commands, wants_event);

  cl_command_queue in_order_queue = commands->in_order ? commands->queue : NULL;
  const int64_t limit = plan->setting.scratch_limit;
  scratch_block block = {0}, table = {0};
  anyblas_status status = ANYBLAS_OK;
  if (plan->scratch_bytes)
    status = ab_borrow_scratch(&s->scratch, s->context, in_order_queue, plan->scratch_bytes, limit,
                               &block);
  if (status) *advice = NO_SCRATCH;
  // No plan can do without its table, so the limit decides only whether the pool keeps it.
  if (plan->table.size && !status)
    status = ab_borrow_scratch(&s->scratch, s->context, in_order_queue, plan->table.size,
                               max64(limit, plan->table.size), &table);
  if (table.buffer)
    status = ab_enqueue_upload(commands, table.buffer, plan->table.bytes, plan->table.size);

  execution e = {s, commands, plan->setting.suspects, block.buffer, .table = table.buffer};
  for (size_t i = 0; i < plan->step_count && !status; i++) {
    const bool is_last = i + 1 == plan->step_count;
    const bool pool_wants_event = table.buffer || is_worth_sharing(plan->scratch_bytes);
    status = run_step(&e, &plan->steps[i], is_last && (wants_event || pool_wants_event), advice);
  }
  cl_command_queue last_queue = status ? NULL : in_order_queue;
  cl_event last_use = status ? NULL : commands->last;
  if (block.buffer) ab_return_scratch(&s->scratch, block, last_queue, last_use, limit);
  if (table.buffer) ab_return_scratch(&s->scratch, table, last_queue, last_use, limit);
  // No other status warns that the outputs may be partly written.
  return status && e.wrote_caller ? ab_restate_failure(ANYBLAS_DRIVER_ERROR) : status;
}
