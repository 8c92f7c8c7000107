// On x86-64 and AArch64, reals travel in registers of their own, and every other argument takes one
// word, whatever its width. So one signature can receive and pass on any BLAS call. No routine has
// more than two reals, which leaves the third register for the stub to name its hook in.
#include "netlib/preload/hooks.h"

#include <stdarg.h>
#include <string.h>

#define HOOK_BYTES 48
#define STUB_BYTES 16
_Static_assert(sizeof(hook) == HOOK_BYTES, "the stubs count on it");

__attribute__((used, visibility("hidden"))) hook hooks[HOOK_COUNT];
__attribute__((visibility("hidden"))) extern const char stubs[];

#if defined(__x86_64__)
#define STUB "endbr64\n lea hooks + offset(%rip), %r11\n jmp enter_hook\n"
#define ENTER_HOOK "movq %r11, %xmm2\n xor %eax, %eax\n jmp *(%r11)\n"
#elif defined(__aarch64__)
#define STUB                                                                                       \
  "hint 34\n adrp x17, hooks + offset\n add x17, x17, :lo12:hooks + offset\n b enter_hook\n"
#define ENTER_HOOK "fmov d2, x17\n ldr x16, [x17]\n br x16\n"
#endif
#define TEXT(macro) QUOTED(macro)
#define QUOTED(text) #text

// clang-format off
__asm__(".pushsection .text\n"
        ".balign " TEXT(STUB_BYTES) "\n"
        "stubs:\n"
        ".set offset, 0\n"
        ".rept " TEXT(HOOK_COUNT) "\n"
        STUB
        ".balign " TEXT(STUB_BYTES) "\n"
        ".set offset, offset + " TEXT(HOOK_BYTES) "\n"
        ".endr\n"
        "enter_hook:\n"
        ENTER_HOOK
        ".popsection\n");
// clang-format on

uintptr_t stub_of(const hook *h) { return (uintptr_t)stubs + (size_t)(h - hooks) * STUB_BYTES; }

const hook *hook_at(uintptr_t address) {
  const size_t distance = address - (uintptr_t)stubs;
  return distance < HOOK_COUNT * STUB_BYTES ? &hooks[distance / STUB_BYTES] : NULL;
}

// The first six words are in registers on both processors. Of the others only those are read that
// the call has. Then come Fortran's lengths of its letters, which callers in C often leave out.
#define WORD(i) call.words[i] = (i) < count ? word_##i : 1
#define LATER_WORD(i) call.words[i] = (i) < count ? va_arg(more, intptr_t) : 1
#define WORD_PARAMETER(i) intptr_t word_##i
#define WORD_TYPE(i) intptr_t
#define WORD_VALUE(i) call.words[i]
#define FIRST_SIX(each) each(0), each(1), each(2), each(3), each(4), each(5)
#define LAST_TEN(each)                                                                             \
  each(6), each(7), each(8), each(9), each(10), each(11), each(12), each(13), each(14), each(15)
_Static_assert(MOST_WORDS == 16, "those two list them all");

#define CALL_HOST(returned)                                                                        \
  ((returned(*)(double, double, FIRST_SIX(WORD_TYPE), LAST_TEN(WORD_TYPE)))b->host)(               \
      real_0, real_1, FIRST_SIX(WORD_VALUE), LAST_TEN(WORD_VALUE))

// A float is passed and returned in the low half of a double's register.
#define DEFINE_ENTER(returned, name, device_result)                                                \
  static returned name(double real_0, double real_1, double hook_bits, FIRST_SIX(WORD_PARAMETER),  \
                       ...) {                                                                      \
    hook *h = NULL;                                                                                \
    memcpy(&h, &hook_bits, sizeof h);                                                              \
    binding *b = &h->binding;                                                                      \
    const int count = b->entry->word_count;                                                        \
    raw_call call;                                                                                 \
    va_list more;                                                                                  \
    va_start(more, word_5);                                                                        \
    FIRST_SIX(WORD), LAST_TEN(LATER_WORD);                                                         \
    va_end(more);                                                                                  \
    if (passes_by(b->entry, &call)) return CALL_HOST(returned);                                    \
    call.reals[0].f64 = real_0, call.reals[1].f64 = real_1, call.result.f64 = 0;                   \
    host_turn turn;                                                                                \
    if (serve(b, &call, &turn)) return call.result.device_result;                                  \
    const returned result = CALL_HOST(returned);                                                   \
    end_host_turn(&turn);                                                                          \
    return result;                                                                                 \
  }

DEFINE_ENTER(intptr_t, enter_for_word, index)
DEFINE_ENTER(double, enter_for_real, f64)

bool can_hook(const entry_point *entry) {
  return !entry->is_fortran ||
         (entry->returns != RETURNS_FLOAT && entry->returns != RETURNS_COMPLEX);
}

void set_hook(hook *h, const entry_point *entry, const char *name, host_blas *blas,
              host_function host) {
  const bool is_real = entry->returns == RETURNS_FLOAT || entry->returns == RETURNS_DOUBLE;
  *h = (hook){is_real ? (host_function)enter_for_real : (host_function)enter_for_word,
              {entry, name, blas, host, NULL}};
}
