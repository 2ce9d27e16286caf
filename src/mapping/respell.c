#include "mapping/model.h"
#include "rdf/vocab.h"

static bool respell_time(Application *a, ValueType kind, Str *text) {
  Moment moment;
  if (moment_parse(*text, kind == VALUE_DATE ? MOMENT_DATE : MOMENT_DATE_TIME, &moment) &&
      (moment.zoned || kind == VALUE_DATE))
    return true;
  Conventions conventions = a->conventions;
  if (kind == VALUE_DATE) conventions.zone = NULL;
  moment = (Moment){.zoned = kind != VALUE_DATE};
  if (!cell_time(*text, &conventions, &moment.time, a->err)) return false;
  enum { ROOM = 48 }; // more than a time needs, so the buffer never leaves the arena
  Buf out = {arena_alloc(a->arena, ROOM), 0, ROOM};
  moment_write(&out, moment, kind == VALUE_DATE ? MOMENT_DATE : MOMENT_DATE_TIME);
  *text = buf_str(&out);
  return true;
}

bool respell(Application *a, const TermMap *map, Str *text) {
  if (map->kind == VALUE_DATE_TIME || map->kind == VALUE_DATE)
    return respell_time(a, map->kind, text);
  if (map->kind < VALUE_INTEGER || map->kind > VALUE_BOOLEAN) return true;
  if (map->kind == VALUE_BOOLEAN)
    *text = str_eq_nocase(*text, STR("true"))    ? STR("true")
            : str_eq_nocase(*text, STR("false")) ? STR("false")
                                                 : *text;
  else if (!cell_number(text, a->record->decimal_mark, a->arena, a->err))
    return false;
  if (value_parse(*text, map->mould.tag).type == map->kind) return true;

  // As in 52.0 for an integer, or 1e-3 for a decimal.
  double real = 0;
  Decimal exact = 0;
  Buf plain = {0};
  if (decimal_parse(*text, &exact) ||
      (double_parse(*text, &real) && decimal_from_double(real, &exact)))
    decimal_write(&plain, exact);
  bool fits = value_parse(buf_str(&plain), map->mould.tag).type == map->kind ||
              fail(a->err, ERROR_INVALID,
                   "'%.*s' is not a valid xsd:%s; if it means no value, list it under rml:null",
                   STR_SHORT(*text), map->mould.tag.ptr + strlen(XSD));
  *text = arena_str(a->arena, buf_str(&plain));
  buf_free(&plain);
  return fits;
}
