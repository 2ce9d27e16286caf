// A mapping, a NUL, and its records. The mapping has no path, and so may read no other file.
#include "reading.h"
#include "targets.h"

#include "base/file.h"
#include "mapping/mapping.h"

#include <unistd.h>

static bool drop_quads(UNUSED void *self, UNUSED const Quads *quads, UNUSED Error *err) {
  return true;
}

static void drop_field(UNUSED void *self, UNUSED Str predicate, UNUSED Str field,
                       UNUSED bool only_filters) {}

static bool drop_record(UNUSED void *self, UNUSED Str record, const Error *reason) {
  return !succeeded(false, reason);
}

static void read_as_stream(Mapping *mapping, Str records) {
  Error err = {0};
  TimeRules rules = {0};
  mapping_list_fields(mapping, drop_field, NULL);
  if (records.len % 2) mapping_on_refusal(mapping, drop_record, NULL);
  Reader *reader = mapping_reader(mapping, 0, &rules, &err);
  if (succeeded(reader, &err)) check_reader(reader, FORMAT_UNKNOWN, records);
  reader_free(reader);
}

static void check_suggestion(const char *path) {
  Error err = {0};
  Buf text = {0};
  if (succeeded(mapping_suggest(path, &(Conventions){0}, &text, &err), &err))
    REQUIRE(mapping_check(buf_str(&text), &(MappingOptions){.base = BASE}, &err));
  buf_free(&text);
}

// With no mapping, one is suggested.
static void read_as_file(Mapping *mapping, Str records) {
  Error err = {0};
  int fd = file_temporary(&err);
  REQUIRE(fd >= 0 && file_write(fd, records, &err));
  char *path = mem_printf("/proc/self/fd/%d", fd);
  if (mapping)
    succeeded(mapping_read_quads(mapping, 0, path, drop_quads, NULL, &err), &err);
  else
    check_suggestion(path);
  free(path);
  close(fd);
}

void fuzz_mappings(Str input) {
  Error err = {0};
  Str text = str_cut(&input, '\0');
  Str records = input.ptr ? input : STR("");
  Mapping *mapping = mapping_new(text, &(MappingOptions){.base = BASE}, &err);
  if (succeeded(mapping, &err)) read_as_stream(mapping, records);
  if (mapping || !text.len) read_as_file(mapping, records);
  mapping_release(mapping);
}
