// Bytes to records: the rows of a CSV file, or JSON values, which may be the items of one array.
// The first bytes tell which. A row is given as an object of strings.
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "mapping/cells.h"
#include "syntax/json.h"

typedef struct {
  const Json *json;
  size_t line, size;
  bool is_item;      // of an array that is the whole input
  char decimal_mark; // that is given, or that the input has been seen to use; or 0
} Record;

typedef struct {
  const Strs *columns; // that rows must have, and all that they are given; NULL for all
  const Conventions *conventions;
  bool (*take)(void *self, const Record *record, Error *err);
  void *self;

} RecordOptions;

typedef struct Records Records;

MUST_USE Records *records_new(const RecordOptions *options);
void records_free(Records *records);
// Refuses a record of JSON whose tree takes more memory than this.
void records_set_room(Records *records, size_t room);
// Takes the whole records at the start of `text`, and removes them from it. The rest must be
// offered again with more after it. A record lasts for the call, and its strings as long as the
// arena and `text`.
MUST_USE bool records_read(Records *records, Str *text, bool last, Arena *arena, Error *err);

// Reads a file, which may be gzipped, to its end or until `enough`, which may be NULL, is true.
MUST_USE bool records_read_file(Records *records, const char *path, Arena *arena,
                                const bool *enough, Error *err);

// Whether two names differ only in case, spacing and punctuation.
bool names_are_alike(Str a, Str b);

// Shared by records.c and table.c.
static inline char decimal_mark_of(const RecordOptions *options, char seen) {
  return (char)(options->conventions->decimal_mark ? options->conventions->decimal_mark[0] : seen);
}

typedef struct CsvTable CsvTable;
MUST_USE CsvTable *csv_table_new(const RecordOptions *options);
void csv_table_free(CsvTable *table);
MUST_USE bool csv_table_read(CsvTable *table, Str *text, bool last, Arena *arena, Error *err);
#define NOT_UTF8_RECORDS                                                                           \
  "the text is not UTF-8; save it as UTF-8, or name its encoding with --encoding, or "             \
  "node:encoding in the mapping"
