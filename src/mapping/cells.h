// Numbers and times as people and spreadsheets write them.
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include "base/error.h"

// What a file cannot say of itself. Each is NULL unless it is given.
typedef struct {
  const char *encoding;
  const char *date_order;   // dmy or mdy
  const char *decimal_mark; // . or ,
  const char *zone;
} Conventions;

MUST_USE bool conventions_check(const Conventions *conventions, Error *err);

// Respells a number as XML Schema does: no separators of thousands, and a point before a fraction.
// Text that is no number is left as it is. `mark` is the decimal mark, or 0 if that is not known.
MUST_USE bool cell_number(Str *text, char mark, Arena *arena, Error *err);
// Also takes epoch seconds, milliseconds and finer, and dates such as 31.01.2027 or 1/31/2027.
MUST_USE bool cell_time(Str text, const Conventions *conventions, Time *time, Error *err);
