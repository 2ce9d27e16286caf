// The form is JSON: {"terms": [[KIND, TEXT, TAG], ...], "histories": {LABEL: [FIRST, CHANGES]}}.
// CHANGES is a string of numbers. Each change has its time point less the one before, 1 if the row
// began to hold and 0 if it ceased, and the row's places in "terms", counted from 1.
// An ISTREAM or DSTREAM has "result" too: such a string, with a change for each row of its last
// result.

#include "engine/memories.h"

#include <inttypes.h>
#include <jansson.h>

#include "engine/ops/ops.h"

typedef struct {
  const Dictionary *dictionary;
  json_t *terms;
  size_t *places; // by term: 1 + its place in `terms`
  Buf changes;
  int64_t point;
} Saving;

static json_t *text_json(Str text) {
  return json_stringn_nocheck(text.ptr ? text.ptr : "", text.len);
}

static void save_change(void *self, int64_t point, bool holds, const TermId *row, size_t width) {
  Saving *saving = self;
  integer_write(&saving->changes, point - saving->point);
  saving->point = point;
  buf_add_text(&saving->changes, holds ? " 1 " : " 0 ");
  for (size_t i = 0; i < width; i++) {
    if (row[i] && !saving->places[row[i]]) {
      const Term *term = dictionary_term(saving->dictionary, row[i]);
      json_array_append_new(saving->terms, json_pack("[i o o]", term->kind, text_json(term->text),
                                                     text_json(term->tag)));
      saving->places[row[i]] = json_array_size(saving->terms);
    }
    buf_add_uint(&saving->changes, saving->places[row[i]]);
    buf_add_char(&saving->changes, ' ');
  }
}

char *memories_save(const Plan *plan, Time time) {
  const Dictionary *dictionary = plan->ev->dictionary;
  Saving saving = {dictionary, json_array(), mem_zeroed(dictionary->marks.len, sizeof(size_t))};
  json_t *histories = json_object();
  VEC_EACH(op, &plan->ops) {
    if (!op_is_history(*op)) continue;
    int64_t first = 0;
    saving.changes.len = saving.point = 0;
    op_history_list(*op, time, &first, save_change, &saving);
    json_object_setn_new(
        histories, (*op)->label.ptr, (*op)->label.len,
        json_pack("[I o]", (json_int_t)first, text_json(buf_str(&saving.changes))));
  }
  const Table *result = op_difference_rows(plan->root);
  saving.changes.len = saving.point = 0;
  if (result)
    TABLE_EACH(slot, result)
      save_change(&saving, *table_weight(result, slot), true, table_key(result, slot),
                  result->width);
  json_t *json = json_pack("{so so s[o]}", "terms", saving.terms, "histories", histories, "result",
                           text_json(buf_str(&saving.changes)));
  char *text = json_dumps(json, JSON_COMPACT);
  json_decref(json);
  buf_free(&saving.changes);
  free(saving.places);
  return text;
}

static Str text_at(const json_t *array, size_t index) {
  const json_t *text = json_array_get(array, index);
  return (Str){json_string_value(text), json_string_length(text)};
}

static TermId restore_term(Dictionary *dictionary, const json_t *saved) {
  Term (*const makers[])(Str, Str) = {
      [TERM_BLANK] = term_blank, [TERM_LITERAL] = term_literal, [TERM_TAGGED] = term_tagged};
  json_int_t kind = json_integer_value(json_array_get(saved, 0));
  if (kind < TERM_BLANK || kind > TERM_TAGGED) return 0;
  Term term = kind == TERM_IRI ? term_iri(text_at(saved, 1))
                               : makers[kind](text_at(saved, 1), text_at(saved, 2));
  return dictionary_add(dictionary, &term);
}

static void add_to_history(void *op, int64_t point, bool holds, const TermId *row,
                           UNUSED size_t width) {
  op_history_add(op, point, holds, row);
}

static void add_to_result(void *table, int64_t weight, UNUSED bool holds, const TermId *row,
                          UNUSED size_t width) {
  table_add_weight(table, row, weight);
}

typedef VEC(TermId) Ids;

static bool restore_changes(Str text, size_t width, const Ids *ids, HistorySink *sink, void *self) {
  TermId *row = mem_zeroed(width, sizeof *row);
  char *at = (char *)text.ptr;
  bool sound = at != NULL;
  for (int64_t point = 0; sound && *at;) {
    point += strtoll(at, &at, 10);
    bool holds = strtol(at, &at, 10);
    for (size_t i = 0; sound && i < width; i++) {
      size_t place = strtoull(at, &at, 10);
      sound = place < ids->len && ((row[i] = ids->items[place]) || !place);
    }
    sound = sound && *at++ == ' ';
    if (sound) sink(self, point, holds, row, width);
  }
  free(row);
  return sound;
}

bool memories_restore(Plan *plan, const char *text, Error *err) {
  json_t *json = json_loads(text, JSON_ALLOW_NUL, NULL);
  const json_t *terms = json_object_get(json, "terms");
  Ids ids = {0};
  vec_push(&ids, 0);
  for (size_t i = 0; i < json_array_size(terms); i++)
    vec_push(&ids, restore_term(plan->ev->dictionary, json_array_get(terms, i)));
  Table *result = op_difference_rows(plan->root);
  bool sound = !result || restore_changes(text_at(json_object_get(json, "result"), 0),
                                          result->width, &ids, add_to_result, result);
  VEC_EACH(op, &plan->ops) {
    if (!sound || !op_is_history(*op)) continue;
    const json_t *saved =
        json_object_getn(json_object_get(json, "histories"), (*op)->label.ptr, (*op)->label.len);
    size_t width = op_history_start(*op, json_integer_value(json_array_get(saved, 0)));
    sound = restore_changes(text_at(saved, 1), width, &ids, add_to_history, *op);
  }
  vec_free(&ids);
  json_decref(json);
  return sound || fail(err, ERROR_INVALID, "what the query remembered is damaged in the store");
}
