/* The results in SVG, with a colour for each library. Cases that differ only in one size make a
 * panel of speed against that size; each of the others gets a group of bars. */
#include "bench/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two columns fill the width of a README. */
enum { COLUMNS_OF_PANELS = 2, PANEL_WIDTH = 420, PANEL_HEIGHT = 290, HEADER_HEIGHT = 64 };
enum { LEFT_MARGIN = 64, RIGHT_MARGIN = 28, TOP_MARGIN = 36, BOTTOM_MARGIN = 48, TITLE_LEFT = 20 };
enum { PLOT_WIDTH = PANEL_WIDTH - LEFT_MARGIN - RIGHT_MARGIN };
enum { PLOT_HEIGHT = PANEL_HEIGHT - TOP_MARGIN - BOTTOM_MARGIN };
enum { BAR_PITCH = 16, BAR_LENGTH = 310, BARS_TOP = 30, FEWEST_POINTS = 3 };

/* Told apart with any kind of colour blindness. */
static const char *const colours[MAX_LIBRARIES] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                   "#d55e00"};

struct point {
  double size; /* as a power of two */
  const struct result *result;
};

struct panel {
  const struct blas_case *first;
  unsigned varying; /* a bit for each of the form's sizes that equals the panel's N */
  struct point *points;
  size_t count;
  double least_size, most_size, top_rate;
};

/* ---- Sorting cases into panels --------------------------------------------------------------- */

/* The case's N, or 0 if it does not belong in the panel. */
static int64_t size_in_panel(const struct panel *panel, const struct blas_case *c) {
  if (c->routine != panel->first->routine || c->type != panel->first->type) return 0;
  const char *letters = c->routine->sizes;
  int64_t shared = 0;
  for (size_t i = 0; letters[i]; i++) {
    bool varies = panel->varying >> i & 1;
    if (varies && !shared) shared = *size_of(c, letters[i]);
    if (*size_of(c, letters[i]) != (varies ? shared : *size_of(panel->first, letters[i]))) return 0;
  }
  struct blas_case resized = *panel->first;
  resized.m = c->m, resized.n = c->n, resized.k = c->k;
  return strcmp(case_text(&resized).chars, case_text(c).chars) == 0 ? shared : 0;
}

static size_t count_members(const struct panel *panel, const struct point *points, size_t count) {
  size_t members = 0;
  for (size_t i = 0; i < count; i++) members += size_in_panel(panel, points[i].result->c) > 0;
  return members;
}

static int compare_points(const void *left, const void *right) {
  const struct point *a = left, *b = right;
  return (a->size > b->size) - (a->size < b->size);
}

/* The fullest panel that holds the first point. Its points move to the front. */
static struct panel take_panel(struct point *points, size_t count) {
  struct panel panel = {points->result->c, .points = points, .count = 1}, trial = panel;
  size_t most = FEWEST_POINTS - 1;
  for (trial.varying = (1U << strlen(panel.first->routine->sizes)) - 1; trial.varying;
       trial.varying--) {
    size_t members = size_in_panel(&trial, panel.first) ? count_members(&trial, points, count) : 0;
    if (members > most) most = members, panel.varying = trial.varying;
  }
  if (!panel.varying) return panel;

  panel.count = 0;
  for (size_t i = 0; i < count; i++) {
    const struct result *result = points[i].result;
    int64_t size = size_in_panel(&panel, result->c);
    if (!size) continue;
    memmove(points + panel.count + 1, points + panel.count, (i - panel.count) * sizeof *points);
    points[panel.count++] = (struct point){log2((double)size), result};
  }
  qsort(points, panel.count, sizeof *points, compare_points);
  panel.least_size = floor(points[0].size);
  panel.most_size = ceil(points[panel.count - 1].size);
  return panel;
}

static double top_rate(const struct panel *panel) {
  double top = 0;
  for (const struct point *p = panel->points; p < panel->points + panel->count; p++)
    for (size_t library = 0; library < MAX_LIBRARIES; library++)
      if (p->result->timings[library].status == TIMED)
        top = fmax(top, result_rate(p->result, library));
  return top;
}

/* ---- Drawing --------------------------------------------------------------------------------- */

static void write_escaped(FILE *file, const char *text) {
  for (; *text; text++)
    if (strchr("<>&\"'", *text))
      fprintf(file, "&#%d;", *text);
    else
      fputc(*text >= ' ' && *text <= '~' ? *text : '?', file);
}

static void write_label(FILE *file, double x, double y, const char *attributes, const char *text) {
  fprintf(file, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
  write_escaped(file, text);
  fputs("</text>\n", file);
}

/* The case, with N for each size that varies. Its sizes are the third word. */
static void write_title(FILE *file, const struct panel *panel) {
  const struct blas_case *c = panel->first;
  const char *letters = c->routine->sizes;
  struct text whole = case_text(c), title = whole;
  if (panel->varying) {
    title = text_of("%s %s ", c->routine->name, facts_of(c->type)->name);
    const char *sizes = whole.chars + strlen(title.chars);
    for (size_t i = 0; letters[i]; i++) {
      struct text size = text_of("%" PRId64, *size_of(c, letters[i]));
      text_append(&title, "%s%s", i ? "x" : "", panel->varying >> i & 1 ? "N" : size.chars);
    }
    text_append(&title, "%s", sizes + strcspn(sizes, " "));
  }
  text_append(&title, ", %s", rate_unit(c));
  /* A long title shrinks to fit. A letter is about 0.65 of the font's size wide. */
  double font_size = fmin(13, (PANEL_WIDTH - TITLE_LEFT) / (0.65 * (double)strlen(title.chars)));
  write_label(file, TITLE_LEFT, 22, text_of("font-weight='bold' font-size='%.1f'", font_size).chars,
              title.chars);
}

/* 1, 2 or 5 times a power of ten, so that five steps at most reach the top. */
static double rate_step(const struct panel *panel) {
  double decade = pow(10, floor(log10(panel->top_rate / 5))), steps = panel->top_rate / decade;
  return decade * (steps <= 10 ? 2 : steps <= 25 ? 5 : 10);
}

static double x_of(const struct panel *panel, double size) {
  double margin = 0.25, span = panel->most_size - panel->least_size + 2 * margin;
  return LEFT_MARGIN + (size - panel->least_size + margin) / span * PLOT_WIDTH;
}

static double y_of(const struct panel *panel, double rate) {
  double top = ceil(panel->top_rate / rate_step(panel)) * rate_step(panel);
  return TOP_MARGIN + (1 - rate / top) * PLOT_HEIGHT;
}

static void write_axes(FILE *file, const struct panel *panel) {
  for (int step = 0; step <= (int)ceil(panel->top_rate / rate_step(panel)); step++) {
    double rate = step * rate_step(panel), y = y_of(panel, rate);
    fprintf(file, "<path d='M%d %.1fh%d' stroke='%s'/>\n", LEFT_MARGIN, y, PLOT_WIDTH,
            step ? "#e4e4e4" : "#777");
    write_label(file, LEFT_MARGIN - 8, y + 4, "text-anchor='end'", text_of("%.7g", rate).chars);
  }
  int least = (int)panel->least_size, most = (int)panel->most_size, base = TOP_MARGIN + PLOT_HEIGHT;
  for (int power = least; power <= most; power += (most - least) / 7 + 1) {
    struct text size = most <= 16 ? text_of("%d", 1 << power) : text_of("2^%d", power);
    fprintf(file, "<path d='M%.1f %dv5' stroke='#777'/>\n", x_of(panel, power), base);
    write_label(file, x_of(panel, power), base + 19, "text-anchor='middle'", size.chars);
  }
  write_label(file, LEFT_MARGIN + PLOT_WIDTH / 2.0, base + 36, "text-anchor='middle' fill='#777'",
              "N");
}

static void write_line(FILE *file, const struct panel *panel, size_t library) {
  const struct point *previous = NULL;
  for (const struct point *p = panel->points; p < panel->points + panel->count; p++) {
    if (p->result->timings[library].status != TIMED) continue;
    double x = x_of(panel, p->size), y = y_of(panel, result_rate(p->result, library));
    if (previous)
      fprintf(file, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='2'/>\n",
              x_of(panel, previous->size), y_of(panel, result_rate(previous->result, library)), x,
              y, colours[library]);
    fprintf(file, "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'><title>", x, y, colours[library]);
    write_escaped(file, case_text(p->result->c).chars);
    fprintf(file, ": %s</title></circle>\n", rate_or_status(p->result, library).chars);
    previous = p;
  }
}

static void write_bar(FILE *file, const struct panel *panel, size_t library) {
  const struct result *result = panel->points->result;
  double y = BARS_TOP + BAR_PITCH * (double)library, length = 0;
  if (result->timings[library].status == TIMED)
    length = BAR_LENGTH * result_rate(result, library) / panel->top_rate;
  fprintf(file, "<rect x='%d' y='%.1f' width='%.1f' height='%d' fill='%s'/>\n", TITLE_LEFT, y,
          length, BAR_PITCH - 3, colours[library]);
  write_label(file, TITLE_LEFT + length + 6, y + 11, "font-size='12'",
              rate_or_status(result, library).chars);
}

/* The panels of lines, or those of bars, side by side. */
struct grid {
  struct panel *panels;
  size_t count, row_height;
};

static size_t grid_height(const struct grid *grid) {
  return (grid->count + COLUMNS_OF_PANELS - 1) / COLUMNS_OF_PANELS * grid->row_height;
}

static void write_grid(FILE *file, const struct grid *grid, size_t top, size_t library_count) {
  for (size_t i = 0; i < grid->count; i++) {
    const struct panel *panel = &grid->panels[i];
    fprintf(file, "<g transform='translate(%zu %zu)'>\n", i % COLUMNS_OF_PANELS * PANEL_WIDTH,
            top + i / COLUMNS_OF_PANELS * grid->row_height);
    write_title(file, panel);
    if (panel->varying) write_axes(file, panel);
    for (size_t library = library_count; library-- > 0;) /* ours on top */
      (panel->varying ? write_line : write_bar)(file, panel, library);
    fputs("</g>\n", file);
  }
}

static void write_head(FILE *file, const struct bench *bench, size_t width, size_t height) {
  fprintf(file,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' viewBox='0 0 %zu %zu' "
          "font-family='sans-serif' font-size='13' fill='#222'>\n"
          "<rect width='%zu' height='%zu' fill='white'/>\n",
          width, height, width, height, width, height);
  write_label(file, TITLE_LEFT, 28, "font-size='16' font-weight='bold'", bench->device.name.chars);
  for (size_t i = 0; i < bench->library_count; i++) {
    fprintf(file, "<circle cx='%zu' cy='48' r='5' fill='%s'/>\n", 25 + 100 * i, colours[i]);
    write_label(file, 36 + 100 * (double)i, 52, "", bench->libraries[i]->name);
    if (*bench->loaded[i].no_ratio.chars)
      write_label(file, 36 + 100 * (double)i, 63, "font-size='10'", "not at its best");
  }
}

void write_chart(FILE *file, const struct report *report) {
  size_t library_count = report->bench->library_count, count = 0;
  struct point *points = allocate(report->count, sizeof *points);
  for (const struct result *r = report->results; r < report->results + report->count; r++)
    if (r->timings[0].status == TIMED && r->work > 0) points[count++].result = r;

  struct grid lines = {allocate(count, sizeof *lines.panels), 0, PANEL_HEIGHT};
  struct grid bars = {allocate(count, sizeof *bars.panels), 0,
                      BARS_TOP + BAR_PITCH * library_count};
  for (size_t taken = 0; taken < count;) {
    struct panel panel = take_panel(points + taken, count - taken);
    panel.top_rate = top_rate(&panel);
    struct grid *grid = panel.varying ? &lines : &bars;
    grid->panels[grid->count++] = panel;
    taken += panel.count;
  }

  size_t columns = lines.count > 1 || bars.count > 1 ? COLUMNS_OF_PANELS : 1;
  size_t bars_top = HEADER_HEIGHT + grid_height(&lines);
  write_head(file, report->bench, columns * PANEL_WIDTH, bars_top + grid_height(&bars) + BAR_PITCH);
  write_grid(file, &lines, HEADER_HEIGHT, library_count);
  write_grid(file, &bars, bars_top, library_count);
  fputs("</svg>\n", file);
  free(bars.panels);
  free(lines.panels);
  free(points);
}
