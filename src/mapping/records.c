#include "mapping/records.h"

#include <errno.h>
#include <iconv.h>

#include "base/file.h"
#include "base/utf8.h"
#include "syntax/parser.h"

struct Records {
  RecordOptions options;
  iconv_t converter; // or NULL
  Buf converted;     // and not yet read
  CsvTable *table;
  bool is_json, in_array, after_item;
  size_t line, room;
  Arena tree;
};

Records *records_new(const RecordOptions *options) {
  Records *records = NEW(Records);
  *records = (Records){
      *options,
      options->conventions->encoding ? iconv_open("UTF-8", options->conventions->encoding) : NULL,
      .line = 1, ANY_ROOM};
  return records;
}

void records_free(Records *records) {
  if (!records) return;
  if (records->converter) iconv_close(records->converter);
  buf_free(&records->converted);
  csv_table_free(records->table);
  arena_free(&records->tree);
  free(records);
}

void records_set_room(Records *records, size_t room) { records->room = room; }

static Str skip_noise(Str name) {
  for (;;) {
    size_t size =
        str_starts(name, STR("\xC2\xA0")) ? 2 : name.len && is_one_of(name.ptr[0], " \t\r\n_-");
    if (!size) return name;
    name = str_from(name, size);
  }
}

bool names_are_alike(Str a, Str b) {
  for (;; a = str_from(a, 1), b = str_from(b, 1)) {
    a = skip_noise(a);
    b = skip_noise(b);
    if (!a.len || !b.len) return a.len == b.len;
    if (!str_eq_nocase((Str){a.ptr, 1}, (Str){b.ptr, 1})) return false;
  }
}

static void skip_space(Records *records, Str *text) {
  for (*text = utf8_skip_bom(*text); text->len && is_space(text->ptr[0]);
       *text = utf8_skip_bom(str_from(*text, 1)))
    records->line += text->ptr[0] == '\n';
}

// Passes a bracket or a comma of the outermost array, if one is next.
static bool skip_punctuation(Records *records, Str *text) {
  char next = text->ptr[0];
  if (records->in_array ? next != ']' && !(next == ',' && records->after_item) : next != '[')
    return false;
  records->in_array = next != ']';
  records->after_item = false;
  *text = str_from(*text, 1);
  return true;
}

static bool read_json(Records *records, Str *text, bool last, Arena *arena, Error *err) {
  for (skip_space(records, text); text->len; skip_space(records, text)) {
    if (skip_punctuation(records, text)) continue;
    arena_reset(&records->tree);
    const char *fault = text->ptr;

    const Json *json = json_read_within(*text, records->room, &records->tree, arena, &fault, err);
    bool is_cut = json ? json->kind == JV_NUMBER && str_end(json->raw) == str_end(*text)
                       : err->code == ERROR_TRUNCATED;
    if (is_cut && !last) return true;
    if (!json) {
      if (!strcmp(err->message, NOT_UTF8)) error_set(err, ERROR_INVALID, NOT_UTF8_RECORDS);
      error_locate(err, *text, fault);
      err->line += records->line - 1;
      return false;
    }
    if (!records->options.take(records->options.self,
                               &(Record){json, records->line, json->raw.len, records->in_array,
                                         decimal_mark_of(&records->options, 0)},
                               err)) {
      err->line = records->line;
      return false;
    }
    records->after_item = records->in_array;
    records->line += str_count(json->raw, '\n');
    *text = str_between(str_end(json->raw), str_end(*text));
  }
  return !last || !records->in_array ||
         fail(err, ERROR_TRUNCATED, "the input ends before the array's ']'");
}

static bool read_utf8(Records *records, Str *text, bool last, Arena *arena, Error *err) {
  Str start = str_trim(utf8_skip_bom(*text));
  if (!records->table && !records->is_json) {
    if (start.len < 3 && !last) return true;
    // A table too may start with a bracket, as in "[export]".
    Str second = start.len ? str_trim(str_from(start, 1)) : start;
    records->is_json = !start.len || start.ptr[0] == '{' ||
                       (start.ptr[0] == '[' && (!second.len || !is_letter(second.ptr[0])));
    if (!records->is_json) records->table = csv_table_new(&records->options);
  }
  if (!(records->table ? csv_table_read(records->table, text, last, arena, err)
                       : read_json(records, text, last, arena, err)))
    return false;
  return text->len < DOCUMENT_MAX_SIZE ||
         fail(err, ERROR_LIMIT, "a record is larger than the limit of %zu MiB",
              DOCUMENT_MAX_SIZE / MIB);
}

bool records_read(Records *records, Str *text, bool last, Arena *arena, Error *err) {
  if (!records->converter) return read_utf8(records, text, last, arena, err);
  Buf *converted = &records->converted;
  size_t room = text->len * 4;
  char *end = buf_reserve(converted, room);
  if (text->len &&
      iconv(records->converter, (char **)&text->ptr, &text->len, &end, &room) == SIZE_MAX &&
      (errno != EINVAL || last))
    return fail(err, ERROR_INVALID, "the text is not in the encoding %s",
                records->options.conventions->encoding);
  converted->len = (size_t)(end - converted->ptr);
  Str rest = arena_str(arena, buf_str(converted));
  bool ok = read_utf8(records, &rest, last, arena, err);
  buf_drop(converted, converted->len - rest.len);
  return ok;
}

bool records_read_file(Records *records, const char *path, Arena *arena, const bool *enough,
                       Error *err) {
  int fd = file_open(path, err);
  if (fd < 0) return false;
  gzFile file = gzdopen(fd, "r");
  Buf text = {0};
  bool ok = true;
  for (bool last = false; ok && !last && !(enough && *enough); arena_reset(arena)) {
    size_t before = text.len;
    ok = file_read_some(file, path, MAX(64 * KIB, before), &text, err);
    last = text.len == before;
    Str rest = buf_str(&text);
    ok = ok && records_read(records, &rest, last, arena, err);
    buf_drop(&text, text.len - rest.len);
  }
  if (!ok) error_in(err, file_label(path));
  buf_free(&text);
  gzclose(file);
  return ok;
}
