// The form is JSON: {"terms": [[KIND, TEXT, TAG], ...], "histories": {LABEL: [FIRST, CHANGES]}}.
// CHANGES is a string of numbers. Each change has its time point less the one before, 1 if the row
// began to hold and 0 if it ceased, and the row's places in "terms".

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
    if (!saving->places[row[i]]) {
      const Term *term = dictionary_term(saving->dictionary, row[i]);
      json_array_append_new(saving->terms, json_pack("[i o o]", term->kind, text_json(term->text),
                                                     text_json(term->tag)));
      saving->places[row[i]] = json_array_size(saving->terms);
    }
    buf_add_uint(&saving->changes, saving->places[row[i]] - 1);
    buf_add_char(&saving->changes, ' ');
  }
}

char *memories_save(const Plan *plan, Time time) {
  const Dictionary *dictionary = plan->ev->dictionary;
  Saving saving = {dictionary, json_array(), mem_zeroed(dictionary->entries.len, sizeof(size_t))};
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
  json_t *json = json_pack("{so so}", "terms", saving.terms, "histories", histories);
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

static bool restore_history(Op *op, const json_t *saved, const TermId *ids, size_t id_count) {
  size_t width = op_history_start(op, json_integer_value(json_array_get(saved, 0)));
  TermId *row = mem_zeroed(width, sizeof *row);
  char *at = (char *)text_at(saved, 1).ptr;
  bool sound = at != NULL;
  for (int64_t point = 0; sound && *at;) {
    point += strtoll(at, &at, 10);
    bool holds = strtol(at, &at, 10);
    for (size_t i = 0; sound && i < width; i++) {
      size_t place = strtoull(at, &at, 10);
      sound = place < id_count && (row[i] = ids[place]);
    }
    sound = sound && *at++ == ' ';
    if (sound) op_history_add(op, point, holds, row);
  }
  free(row);
  return sound;
}

bool memories_restore(Plan *plan, const char *text, Error *err) {
  json_t *json = json_loads(text, JSON_ALLOW_NUL, NULL);
  const json_t *terms = json_object_get(json, "terms");
  size_t count = json_array_size(terms);
  TermId *ids = mem_zeroed(count, sizeof *ids);
  for (size_t i = 0; i < count; i++)
    ids[i] = restore_term(plan->ev->dictionary, json_array_get(terms, i));
  bool sound = true;
  VEC_EACH(op, &plan->ops) {
    if (!sound || !op_is_history(*op)) continue;
    Str label = (*op)->label;
    sound = restore_history(
        *op, json_object_getn(json_object_get(json, "histories"), label.ptr, label.len), ids,
        count);
  }
  free(ids);
  json_decref(json);
  return sound || fail(err, ERROR_INVALID, "what the rules remembered is damaged in the store");
}
