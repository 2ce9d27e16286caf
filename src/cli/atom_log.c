#include "cli/atom_log.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

#define MAX_LOG_SIZE (4 * GIB)

typedef struct {
  Time time;
  size_t number;
  Str text, atoms;
} Line;

typedef struct {
  Printer printer;
  LogClock *clock;
  Arena arena;
  Time open; // the time point that lines are gathered for
  size_t lines, late;
  VEC(Shown) unseen;
} Reading;

static bool locate(const Line *line, Error *err) {
  if (err->column)
    error_locate(err, line->text, line->atoms.ptr + MIN(err->column - 1, line->atoms.len));
  err->line = line->number;
  return false;
}

static bool read_time(Reading *r, Str text, Line *line, Error *err) {
  *line = (Line){.number = ++r->lines, text, text};
  return atoms_read_time(r->clock, &line->atoms, &line->time, err) || locate(line, err);
}

static void note_predicates(Reading *r, const Element *element) {
  for (size_t i = r->unseen.len; i-- > 0;) {
    const Term *property =
        atoms_property(&r->arena, r->unseen.items[i].name, r->unseen.items[i].arity, 0);
    size_t at = 0;
    while (at < element->size && !term_eq(element->triples[at].predicate, property)) at++;
    if (at < element->size) vec_remove(&r->unseen, i, 1);
  }
}

static bool give(Reading *r, const Line *line, Error *err) {
  if (line->time == NO_TIME) return true;
  Engine *engine = r->printer.engine;
  Time point = close_at_or_after(line->time, r->clock->unit);
  r->late += point < r->open;
  r->open = MAX(r->open, point);
  Element element;
  arena_reset(&r->arena);
  if (!atoms_read(line->atoms, r->open, &r->arena, &element, err)) return locate(line, err);
  note_predicates(r, &element);
  engine_advance(engine, 0, (Watermark){r->open, TIME_MAX});
  engine_push(engine, 0, &element, (int64_t)line->number);
  return printer_print_all(&r->printer, err);
}

static int compare_lines(const void *a, const void *b) {
  const Line *x = a;
  const Line *y = b;
  return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->number, y->number);
}

static bool read_file(Reading *r, const char *path, Error *err) {
  Buf text = {0};
  VEC(Line) lines = {0};
  bool ok = file_read(path, MAX_LOG_SIZE, &text, err);
  char ending = str_count(buf_str(&text), '\n') ? '\n' : '\r';
  for (Str rest = buf_str(&text); ok && rest.len;) {
    Line line;
    ok = read_time(r, str_cut(&rest, ending), &line, err);
    vec_push(&lines, line);
  }
  if (ok && lines.len) qsort(lines.items, lines.len, sizeof(Line), compare_lines);
  for (size_t i = 0; ok && i < lines.len; i++) ok = give(r, &lines.items[i], err);
  vec_free(&lines);
  buf_free(&text);
  return ok;
}

static bool read_pipe(Reading *r, const char *path, Error *err) {
  int fd = file_open(path, err);
  FILE *pipe = fd < 0 ? NULL : fdopen(fd, "r");
  if (!pipe) return false;
  char *text = NULL;
  size_t room = 0;
  bool ok = true;
  for (ssize_t length; ok && (length = getline(&text, &room, pipe)) >= 0;) {
    Line line;
    ok = read_time(r, (Str){text, (size_t)length}, &line, err) && give(r, &line, err);
  }
  free(text);
  fclose(pipe);
  return ok;
}

bool atom_log_run(Run *run, const char *path, LogClock *clock, Error *err) {
  struct stat status;
  bool is_file = !(strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) &&
                 S_ISREG(status.st_mode);
  Reading r = {.clock = clock, .open = TIME_MIN};
  if (!printer_start(&r.printer, run, TIME_MIN, is_file, NULL, err)) return false;
  VEC_EACH(predicate, &run->query->awaited) vec_push(&r.unseen, *predicate);
  bool ok = (is_file ? read_file : read_pipe)(&r, path, err);
  if (!ok && err->line) error_in(err, file_label(path));
  ok = ok && printer_finish(&r.printer, err);
  if (r.late)
    log_line("%zu lines were late, and counted at a later time point than their own", r.late);
  for (size_t i = 0; ok && i < r.unseen.len; i++)
    log_line("%.*s/%zu has no rule and is not in the log, so it never held",
             STR_SHORT(r.unseen.items[i].name), r.unseen.items[i].arity);
  vec_free(&r.unseen);
  printer_free(&r.printer);
  arena_free(&r.arena);
  return ok;
}
