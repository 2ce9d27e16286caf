// CSV, on libcsv. The header is the first line that has the wanted columns, whatever separates
// them.
#include <csv.h>

#include "base/scan.h"
#include "base/utf8.h"
#include "mapping/records.h"

#define MAX_COLUMNS 100000
#define MAX_TITLE_LINES 50
#define MAX_ROW (16 * MIB)

struct CsvTable {
  const RecordOptions *options;
  struct csv_parser parser;
  Arena arena;
  Strs header;    // empty until it is found
  Strs likeliest; // until then
  size_t likeliest_line, best_score;
  size_t *sources; // the column of each member
  Json row, *members;
  size_t member_count;

  Buf text; // of the cells of the row that is being read, with a byte after each
  VEC(size_t) ends;
  size_t line, row_line;
  bool may_be_in_row; // libcsv has had a line whose end did not end a row
  char decimal_mark;
  Str doubtful;
  Arena *strings;
  Error *err;
  bool failed, is_too_wide;
};

CsvTable *csv_table_new(const RecordOptions *options) {
  CsvTable *table = NEW(CsvTable);
  table->options = options;
  csv_init(&table->parser, 0);
  csv_set_blk_size(&table->parser, 256 * KIB); // by which its buffer grows
  return table;
}

void csv_table_free(CsvTable *table) {
  if (!table) return;
  csv_free(&table->parser);
  arena_free(&table->arena);
  buf_free(&table->text);
  vec_free(&table->ends);
  free(table);
}

static void on_cell(void *text, size_t size, void *self) {
  CsvTable *table = self;
  table->is_too_wide |= table->ends.len == MAX_COLUMNS;
  if (table->is_too_wide) return;
  buf_add(&table->text, (Str){text, size});
  vec_push(&table->ends, table->text.len);
  buf_add_char(&table->text, ',');
}

static bool check_width(const CsvTable *table, Error *err) {
  return !table->is_too_wide ||
         fail(err, ERROR_LIMIT, "the row has more cells than the limit of %d", MAX_COLUMNS);
}

FLATTEN static inline Str cell_at(const CsvTable *table, const char *text, size_t index) {
  if (index >= table->ends.len) return STR("");
  return str_trim(str_between(text + (index ? table->ends.items[index - 1] + 1 : 0),
                              text + table->ends.items[index]));
}

static int is_padding(unsigned char c) { return c == ' '; }

static Strs split(CsvTable *table, Str line, char separator) {
  csv_set_delim(&table->parser, (unsigned char)separator);
  csv_set_space_func(&table->parser, is_padding);
  csv_parse(&table->parser, line.ptr, line.len, on_cell, NULL, table);
  csv_fini(&table->parser, on_cell, NULL, table);
  Strs cells = {0};
  for (size_t i = 0; i < table->ends.len; i++)
    arena_push(&table->arena, &cells,
               arena_str(&table->arena, cell_at(table, buf_str(&table->text).ptr, i)));
  while (cells.len && !vec_last(&cells).len) cells.len--;
  table->text.len = table->ends.len = 0;
  return cells;
}

// How many columns have the name: exactly or, if none does, nearly. `found` is the last.
static size_t find_column(const Strs *header, Str name, size_t *found) {
  size_t count = 0;
  for (int loosely = 0; loosely < 2 && !count; loosely++)
    for (size_t i = 0; i < header->len; i++)
      if (loosely ? names_are_alike(header->items[i], name) : str_eq(header->items[i], name))
        *found = i, count++;
  return count;
}

static bool refuse_header(const CsvTable *table, Error *err) {
  size_t found = 0;
  Buf list = {0};
  VEC_EACH(name, &table->likeliest)
    buf_printf(&list, "%s%.*s", list.len ? ", " : "", STR_SHORT(*name));
  error_set(err, ERROR_INVALID, "no line looks like a header");
  for (size_t i = table->options->columns ? table->options->columns->len : 0; i-- > 0;) {
    Str name = table->options->columns->items[i];
    size_t count = find_column(&table->likeliest, name, &found);
    if (count != 1)
      error_set(err, ERROR_INVALID, "there is %s column '%.*s'; the columns are: %s",
                count ? "more than one" : "no", STR_SHORT(name), buf_text(&list));
  }
  err->line = table->likeliest_line;
  buf_free(&list);
  return false;
}

static bool adopt(CsvTable *table, Strs header, Error *err) {
  const Strs *names = table->options->columns ? table->options->columns : &header;
  table->header = table->likeliest = header;
  table->member_count = names->len;
  table->sources = ARENA_ARRAY(&table->arena, size_t, names->len);
  table->members = ARENA_ARRAY(&table->arena, Json, names->len);
  table->row = (Json){JV_OBJECT, .first = names->len ? table->members : NULL};
  for (size_t i = 0; i < names->len; i++) {
    table->members[i] =
        (Json){.key = names->items[i], .next = i + 1 < names->len ? &table->members[i + 1] : NULL};
    table->sources[i] = i;
    if (names != &header && find_column(&header, names->items[i], &table->sources[i]) > 1)
      return refuse_header(table, err);
  }
  return true;
}

// With no names to look for, a header is a line of several names, none of them empty but the first.
static bool looks_like_header(const Strs *cells) {
  for (size_t i = 1; i < cells->len; i++)
    if (!cells->items[i].len || is_digit(cells->items[i].ptr[0]) || cells->items[i].ptr[0] == '#')
      return false;
  return cells->len > 1 && !str_starts(cells->items[0], STR("#"));
}

static bool try_header(CsvTable *table, Str line, Error *err) {
  const Strs *wanted = table->options->columns;
  Strs best = {0};
  size_t best_score = 0;
  char separator = ',';
  for (const char *candidate = ",;\t|"; *candidate; candidate++) {
    Strs cells = split(table, line, *candidate);
    if (!check_width(table, err)) return false;
    size_t score = MIN(cells.len, 999);
    for (size_t i = 0, found = 0; wanted && i < wanted->len; i++)
      score += find_column(&cells, wanted->items[i], &found) ? 1000 : 0;
    if (score > best_score) best = cells, best_score = score, separator = *candidate;
  }
  if (best_score > table->best_score)
    table->likeliest = best, table->best_score = best_score, table->likeliest_line = table->line;
  if (wanted ? !best.len || best_score / 1000 < wanted->len : !looks_like_header(&best))
    return (table->line < MAX_TITLE_LINES && (best_score < 2000 || !looks_like_header(&best))) ||
           refuse_header(table, err);
  csv_set_delim(&table->parser, (unsigned char)separator);
  csv_set_space_func(&table->parser, is_padding);
  return adopt(table, best, err);
}

// A file has semicolons because its commas are decimal. Then 1.234 may be a thousand or not.
static bool note_marks(CsvTable *table, Str cell, Error *err) {
  size_t at = cell.len && cell.ptr[0] == '-';
  size_t first = at;
  while (at < cell.len && is_digit(cell.ptr[at])) at++;
  int64_t rest = 0;
  if (at == first || at == cell.len || !str_to_count(str_from(cell, at + 1), &rest)) return true;
  if (cell.ptr[at] == ',') table->decimal_mark = ',';
  if (cell.ptr[at] == '.' && at - first <= 3 && cell.ptr[first] != '0' && cell.len == at + 4 &&
      !table->doubtful.ptr)
    table->doubtful = arena_str(&table->arena, cell);
  return !table->decimal_mark || !table->doubtful.ptr ||
         fail(err, ERROR_INVALID,
              "the file has decimal commas, so '%s' may separate thousands; give --decimal-mark, "
              "or node:decimalMark in the mapping",
              table->doubtful.ptr);
}

static bool take_row(CsvTable *table, Error *err) {
  if (!check_width(table, err)) return false;
  const char *text = arena_copy(table->strings, table->text.ptr, table->text.len);
  size_t count = table->ends.len;
  while (count && !cell_at(table, text, count - 1).len) count--;
  size_t same = 0; // files that were joined end to end repeat their header
  while (same < MIN(count, table->header.len) &&
         str_eq(utf8_skip_bom(cell_at(table, text, same)), table->header.items[same]))
    same++;
  if (!count || (count > 1 && same == table->header.len)) return true;
  if (count > table->header.len)
    return fail(err, ERROR_INVALID, "the row has %zu cells, and the header %zu", count,
                table->header.len);
  bool infers_mark =
      csv_get_delim(&table->parser) == ';' && !table->options->conventions->decimal_mark;
  for (size_t i = 0; i < table->member_count; i++) {
    Json *member = &table->members[i];
    Str cell = cell_at(table, text, table->sources[i]);
    member->text = (Str){cell.ptr, cell.len};
    member->kind = cell.len ? JV_STRING : JV_NULL;
    member->use = NULL;
    if (infers_mark && !note_marks(table, member->text, err)) return false;
  }
  return table->options->take(table->options->self,
                              &(Record){&table->row, table->row_line, table->text.len, true,
                                        decimal_mark_of(table->options, table->decimal_mark)},
                              err);
}

static void on_row(UNUSED int end, void *self) {
  CsvTable *table = self;
  if (!table->failed && !take_row(table, table->err)) {
    table->failed = true;
    table->err->line = table->row_line;
  }
  table->text.len = table->ends.len = table->row_line = 0;
  table->may_be_in_row = false;
}

// With its end, which is CR only in a text that has no LF. Absent if it may go on.
static Str next_line(Str text, bool last) {
  const char *end = memchr(text.ptr, '\n', text.len);
  if (!end) end = memchr(text.ptr, '\r', text.len - !last);
  return end ? str_between(text.ptr, end + 1) : last ? text : STR_NONE;
}

static inline Bytes16 needs_parser(Bytes16 c) { return (c == '"') | (c == '\r'); }

// libcsv goes byte by byte, which a line without quotes does not need. False for any other.
static bool split_plainly(CsvTable *table, Str line) {
  char separator = (char)csv_get_delim(&table->parser);
  if (scan_until(line.ptr, str_end(line), needs_parser) < str_end(line)) return false;
  for (const char *at = line.ptr; (at = memchr(at, separator, (size_t)(str_end(line) - at))); at++)
    vec_push(&table->ends, (size_t)(at - line.ptr));
  vec_push(&table->ends, line.len);
  buf_add(&table->text, line);
  return true;
}

static bool read_line(CsvTable *table, Str line, Error *err) {
  table->line++;
  if (utf8_find_invalid(line) || (!table->header.len && str_count(line, '\0'))) {
    error_set(err, ERROR_INVALID, NOT_UTF8_RECORDS);
    err->line = table->line;
    return false;
  }
  if (!table->header.len) return try_header(table, utf8_skip_bom(line), err);
  if (!table->row_line && str_trim(line).len) table->row_line = table->line;
  Str body = line;
  while (body.len && (str_end(body)[-1] == '\n' || str_end(body)[-1] == '\r')) body.len--;
  if (!table->may_be_in_row && body.len < MAX_COLUMNS && split_plainly(table, body)) {
    on_row(0, table);
  } else {
    csv_parse(&table->parser, body.ptr, body.len, on_cell, on_row, table);
    table->may_be_in_row = true;
    csv_parse(&table->parser, str_end(body), line.len - body.len, on_cell, on_row, table);
  }
  return !table->failed;
}

bool csv_table_read(CsvTable *table, Str *text, bool last, Arena *arena, Error *err) {
  table->strings = arena;
  table->err = err;
  for (Str line; text->len && (line = next_line(*text, last)).ptr;
       *text = str_from(*text, line.len))
    if (!read_line(table, line, err)) return false;
  if (last && !table->header.len) return refuse_header(table, err);
  if (last)
    csv_set_opts(&table->parser,
                 CSV_STRICT | CSV_STRICT_FINI); // a stray quote is text, but an open one is not
  if (csv_get_buffer_size(&table->parser) <= MAX_ROW &&
      !(last && csv_fini(&table->parser, on_cell, on_row, table)))
    return !table->failed;
  error_set(err, ERROR_INVALID, "a quote in this row is not closed%s",
            last ? "" : " within 16 MiB");
  err->line = table->row_line;
  return false;
}
