/* Speed against size, in SVG: a panel for each routine and type, a colour for each library. */
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS_OF_PANELS = 3, PANEL_WIDTH = 460, PANEL_HEIGHT = 300, HEADER_HEIGHT = 64 };
enum { LEFT_MARGIN = 64, RIGHT_MARGIN = 32, TOP_MARGIN = 36, BOTTOM_MARGIN = 52 };
enum { PLOT_WIDTH = PANEL_WIDTH - LEFT_MARGIN - RIGHT_MARGIN };
enum { PLOT_HEIGHT = PANEL_HEIGHT - TOP_MARGIN - BOTTOM_MARGIN };

/* Told apart with any kind of colour blindness. */
static const char *const colours[MAX_LIBRARIES] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7"};

struct panel {
  const struct blas_case *first; /* the others have the same routine and type */
  double least_size, most_size;  /* as powers of two */
  double top_rate;
};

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

/* The geometric mean of a case's sizes, as a power of two. */
static double log_size(const struct blas_case *c) {
  const char *letters = c->routine->form->sizes;
  double mean = 0;
  for (size_t i = 0; letters[i]; i++)
    mean += log2((double)case_size(c, letters[i])) / (double)strlen(letters);
  return mean;
}

static bool is_in_panel(const struct panel *panel, const struct blas_case *c) {
  return c->routine == panel->first->routine && c->type == panel->first->type;
}

/* A line joins two cases that differ only in that some sizes grow, and grow in step. */
static bool continues(const struct blas_case *from, const struct blas_case *to) {
  double growth = 1;
  for (const char *letter = "mnk"; *letter; letter++) {
    double factor = (double)case_size(to, *letter) / (double)case_size(from, *letter);
    if (factor < 1 || (factor > 1 && growth > 1 && factor != growth)) return false;
    growth = fmax(growth, factor);
  }
  struct blas_case resized = *from;
  resized.m = to->m, resized.n = to->n, resized.k = to->k;
  return !strcmp(case_text(&resized).chars, case_text(to).chars);
}

static size_t find_panels(const struct report *report, struct panel *panels) {
  size_t count = 0;
  for (const struct result *r = report->results; r < report->results + report->count; r++)
    for (size_t library = 0; library < report->bench->library_count; library++) {
      if (r->timings[library].verdict != TIMED) continue;
      struct panel *panel = panels;
      while (panel < panels + count && !is_in_panel(panel, r->c)) panel++;
      if (panel == panels + count) panels[count++] = (struct panel){r->c, INFINITY, -INFINITY, 0};
      panel->least_size = fmin(panel->least_size, floor(log_size(r->c) + 0.01));
      panel->most_size = fmax(panel->most_size, ceil(log_size(r->c) - 0.01));
      panel->top_rate = fmax(panel->top_rate, result_rate(r, library));
    }
  return count;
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
  const struct blas_case *c = panel->first;
  write_label(file, LEFT_MARGIN, TOP_MARGIN - 14, "font-weight='bold'",
              text_of("%s %s, %s", c->routine->name, types[c->type].name, rate_unit(c)).chars);
  for (int step = 0; step <= (int)ceil(panel->top_rate / rate_step(panel)); step++) {
    double rate = step * rate_step(panel), y = y_of(panel, rate);
    fprintf(file, "<path d='M%d %.1fh%d' stroke='%s'/>\n", LEFT_MARGIN, y, PLOT_WIDTH,
            step ? "#e4e4e4" : "#777");
    write_label(file, LEFT_MARGIN - 8, y + 4, "text-anchor='end'", text_of("%.7g", rate).chars);
  }
  int least = (int)panel->least_size, most = (int)panel->most_size, base = TOP_MARGIN + PLOT_HEIGHT;
  for (int power = least; power <= most; power += (most - least) / 8 + 1) {
    struct text size = power <= 16 ? text_of("%d", 1 << power) : text_of("2^%d", power);
    fprintf(file, "<path d='M%.1f %dv5' stroke='#777'/>\n", x_of(panel, power), base);
    write_label(file, x_of(panel, power), base + 19, "text-anchor='middle'", size.chars);
  }
  write_label(file, LEFT_MARGIN + PLOT_WIDTH / 2.0, base + 38, "text-anchor='middle' fill='#777'",
              strlen(c->routine->form->sizes) > 1 ? "size (geometric mean of the dimensions)"
                                                  : "size");
}

static void write_points(FILE *file, const struct report *report, const struct panel *panel,
                         size_t library) {
  const struct result *previous = NULL;
  for (const struct result *r = report->results; r < report->results + report->count; r++) {
    if (!is_in_panel(panel, r->c) || r->timings[library].verdict != TIMED) continue;
    double x = x_of(panel, log_size(r->c)), y = y_of(panel, result_rate(r, library));
    if (previous && continues(previous->c, r->c))
      fprintf(file, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='2'/>\n",
              x_of(panel, log_size(previous->c)), y_of(panel, result_rate(previous, library)), x, y,
              colours[library]);
    fprintf(file, "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'><title>", x, y, colours[library]);
    write_escaped(file, case_text(r->c).chars);
    fprintf(file, ": %s, %.6g %s</title></circle>\n", report->bench->libraries[library]->name,
            result_rate(r, library), rate_unit(r->c));
    previous = r;
  }
}

void write_chart(FILE *file, const struct report *report) {
  const struct bench *bench = report->bench;
  struct panel *panels = allocate(report->count, sizeof *panels);
  size_t count = find_panels(report, panels);
  size_t width = PANEL_WIDTH * (count > COLUMNS_OF_PANELS ? COLUMNS_OF_PANELS : count ? count : 1);
  size_t height =
      HEADER_HEIGHT + PANEL_HEIGHT * ((count + COLUMNS_OF_PANELS - 1) / COLUMNS_OF_PANELS);
  fprintf(file,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' viewBox='0 0 %zu %zu' "
          "font-family='sans-serif' font-size='13' fill='#222'>\n"
          "<rect width='%zu' height='%zu' fill='white'/>\n",
          width, height, width, height, width, height);
  write_label(file, 20, 28, "font-size='16' font-weight='bold'", bench->device.name.chars);
  for (size_t i = 0; i < bench->library_count; i++) {
    fprintf(file, "<circle cx='%zu' cy='48' r='5' fill='%s'/>\n", 25 + 100 * i, colours[i]);
    write_label(file, 36 + 100 * (double)i, 52, "", bench->libraries[i]->name);
  }
  for (size_t i = 0; i < count; i++) {
    fprintf(file, "<g transform='translate(%zu %zu)'>\n", i % COLUMNS_OF_PANELS * PANEL_WIDTH,
            HEADER_HEIGHT + i / COLUMNS_OF_PANELS * PANEL_HEIGHT);
    write_axes(file, &panels[i]);
    for (size_t library = bench->library_count; library-- > 0;) /* ours on top */
      write_points(file, report, &panels[i], library);
    fputs("</g>\n", file);
  }
  fputs("</svg>\n", file);
  free(panels);
}
