// Guesses from a sample which fields hold the time, the sensor and the values.
#include "base/embedded.h"
#include "base/file.h"
#include "base/log.h"
#include "base/map.h"
#include "mapping/model.h"
#include "rdf/iri.h"

#define SAMPLE_SIZE 1000

typedef struct {
  Str name, path;
  Str iterator; // of the array of objects that it is in, or empty
  size_t filled, numbers, times;
  size_t dates, clocks; // a day alone, and a time of day alone
  Map values;
} Candidate;

typedef struct {
  const Conventions *conventions;
  Arena arena;
  VEC(Candidate) candidates;
  size_t records;
  bool enough, is_json;
  Error ambiguity;
  unsigned nulls; // a bit for each of the usual ones that it has met
} Survey;

static bool is_named(const Candidate *candidate, const char *words) {
  for (Str rest = str_of(words); rest.ptr;) {
    Str word = str_cut(&rest, ' ');
    for (size_t at = 0;
         at + word.len <= candidate->name.len && (word.len > 3 || word.len == candidate->name.len);
         at++)
      if (str_eq_nocase((Str){candidate->name.ptr + at, word.len}, word)) return true;
  }
  return false;
}

static bool is_identifier(const Candidate *candidate) {
  Str name = candidate->name;
  return is_named(candidate, "id no #") || str_ends(name, STR("ID")) || str_ends(name, STR("Id")) ||
         str_ends(name, STR("_id")) || str_ends(name, STR(" id"));
}

static const char *const usual_nulls[] = {"N/A",  "n/a", "NA",  "#N/A", "null",
                                          "NULL", "NaN", "nan", "-",    "--"};

static void note_value(Survey *survey, Candidate *candidate, const Json *json, char mark) {
  Str number = json->text;
  double value = 0;
  Time time = 0;
  Error err = {0};
  for (size_t i = 0; i < COUNT_OF(usual_nulls); i++) {
    if (!str_is(json->text, usual_nulls[i])) continue;
    survey->nulls |= 1U << i;
    return;
  }
  candidate->filled++;
  candidate->dates += json->text.len <= strlen("2027-01-31") && !str_count(json->text, ':');
  candidate->clocks += json->text.len > 3 && is_digit(json->text.ptr[0]) &&
                       (json->text.ptr[1] == ':' || json->text.ptr[2] == ':');
  bool is_number =
      !cell_number(&number, mark, &survey->arena, &err) || double_parse(number, &value);
  bool may_be_time = !is_number || is_named(candidate, "time date epoch ts t at");
  candidate->numbers += is_number;
  candidate->times += may_be_time && (cell_time(json->text, survey->conventions, &time, &err) ||
                                      strstr(err.message, "--date-order"));
  if (strstr(err.message, "give --") && !survey->ambiguity.code) survey->ambiguity = err;
  map_put(&candidate->values, &survey->arena, arena_str(&survey->arena, json->text), candidate);
}

static Str extend(Arena *arena, Str path, Str key) {
  bool is_plain = key.len > 0;
  for (size_t i = 0; i < key.len; i++) is_plain &= is_alnum(key.ptr[i]) || key.ptr[i] == '_';
  if (is_plain) return arena_printf(arena, "%s.%.*s", path.ptr, STR_ARG(key));
  path = arena_concat(arena, path, STR("['"));
  for (size_t i = 0; i < key.len; i++)
    path = arena_printf(arena, "%s%s%c", path.ptr, is_one_of(key.ptr[i], "'\\") ? "\\" : "",
                        key.ptr[i]);
  return arena_concat(arena, path, STR("']"));
}

static void survey_object(Survey *survey, const Json *object, Str path, Str iterator, char mark) {
  JSON_EACH(member, object) {
    const Json *json = jsonpath_open(member, &survey->arena);
    Str own = extend(&survey->arena, path, member->key);
    if (json->kind == JV_OBJECT) survey_object(survey, json, own, iterator, mark);
    for (const Json *item = json->first; item && json->kind == JV_ARRAY && !iterator.len;
         item = item->next)
      if (item->kind == JV_OBJECT)
        survey_object(survey, item, STR(""), arena_concat(&survey->arena, own, STR("[*]")), mark);
    if (json->kind == JV_NULL || json->kind >= JV_ARRAY || !member->key.len) continue;
    Candidate *found = NULL;
    VEC_EACH(candidate, &survey->candidates)
      if (str_eq(candidate->path, own) && str_eq(candidate->iterator, iterator)) found = candidate;
    if (!found && survey->candidates.len > 500) continue;
    if (!found)
      arena_push(&survey->arena, &survey->candidates,
                 (Candidate){arena_str(&survey->arena, member->key), own, iterator});
    note_value(survey, found ? found : &vec_last(&survey->candidates), json, mark);
  }
}

static bool take(void *self, const Record *record, UNUSED Error *err) {
  Survey *survey = self;

  survey->is_json = record->json->raw.len > 0;
  if (!survey->enough && record->json->kind == JV_OBJECT)
    survey_object(survey, record->json, STR(""), STR(""), record->decimal_mark);
  survey->enough = ++survey->records >= SAMPLE_SIZE;
  return true;
}

static int as_time(const Candidate *c) {
  return c->filled && c->times == c->filled ? 1 + is_named(c, "time") : 0;
}

static int as_clock(const Candidate *c) { return c->filled && c->clocks == c->filled; }

static int as_sensor(const Candidate *c) {
  bool recurs = c->values.count < c->filled || c->filled < 3;
  bool is_text = c->numbers < c->filled;
  if (as_time(c) || as_clock(c) || is_named(c, "status unit uom")) return 0;
  if (is_named(c, "sensor device station node probe meter") &&
      (is_text || is_identifier(c) || c->name.len <= strlen("station")))
    return 5;
  return recurs *
         (is_identifier(c) ? 3 : is_text * (1 + is_named(c, "name room site location place")));
}

static int as_label(const Candidate *c) {
  return c->numbers < c->filled && !as_time(c)
             ? is_named(c, "description property type metric parameter quantity measure key")
             : 0;
}

static const Candidate *best(const Survey *survey, int (*score)(const Candidate *), Str iterator) {
  const Candidate *found = NULL;
  VEC_EACH(candidate, &survey->candidates)
    if ((!candidate->iterator.len || str_eq(candidate->iterator, iterator)) &&
        score(candidate) > (found ? score(found) : 0))
      found = candidate;
  return found;
}

// As a Turtle string: a reference, or with `before` a template that starts with that.
static const char *quoted(Survey *survey, const char *before, const Candidate *candidate,
                          Str iterator) {
  Str path =
      arena_concat(&survey->arena, candidate->iterator.len < iterator.len ? STR("^") : STR("$"),
                   candidate->path);
  if (!survey->is_json && !iterator.len && !is_one_of(candidate->name.ptr[0], "$^") &&
      str_eq(candidate->path, extend(&survey->arena, STR(""), candidate->name)))
    path = candidate->name;
  Buf text = {0};
  Buf out = {0};
  if (before) buf_printf(&text, "%s{", before);
  for (size_t i = 0; i < path.len; i++)
    buf_printf(&text, "%s%c", before && is_one_of(path.ptr[i], "\\{}") ? "\\" : "", path.ptr[i]);
  if (before) buf_add_char(&text, '}');
  json_write_string(&out, buf_str(&text));
  buf_free(&text);
  arena_defer(&survey->arena, free, (char *)buf_text(&out));
  return out.ptr;
}

// A date takes its time of day from another field, if there is one.
static const char *time_source(Survey *survey, const Candidate *time, Str iterator) {
  const Candidate *clock = time->dates == time->filled ? best(survey, as_clock, iterator) : NULL;
  if (!clock)
    return arena_printf(&survey->arena, "rml:reference %s", quoted(survey, NULL, time, iterator))
        .ptr;
  const char *day = quoted(survey, "", time, iterator);
  return arena_printf(&survey->arena, "rml:template %.*s%s", (int)strlen(day) - 1, day,
                      quoted(survey, " ", clock, iterator) + 1)
      .ptr;
}

static void write_map(Survey *survey, const Candidate *value, const char *path, size_t number,
                      Buf *out) {
  Str iterator = value->iterator;
  const Candidate *time = best(survey, as_time, iterator);
  const Candidate *sensor = best(survey, as_sensor, iterator);
  const Candidate *label =
      is_named(value, "value reading result val v") ? best(survey, as_label, iterator) : NULL;
  buf_printf(out, "\n<#observation%zu>\n  rml:logicalSource [\n    rml:source [ rml:path ", number);
  json_write_string(out, str_of(path));
  for (size_t i = 0; i < COUNT_OF(usual_nulls); i++)
    if (survey->nulls >> i & 1) buf_printf(out, " ; rml:null \"%s\"", usual_nulls[i]);
  buf_printf(out, " ] ;\n    rml:referenceFormulation rml:%s",
             survey->is_json ? "JSONPath" : "CSV");
  if (iterator.len)
    buf_add_text(out, " ;\n    rml:iterator "),
        json_write_string(out, arena_concat(&survey->arena, STR("$"), iterator));
  buf_add_text(out, " ] ;\n");
  if (time) buf_printf(out, "  node:timestamp [ %s ] ;\n", time_source(survey, time, iterator));
  buf_add_text(out, "  rml:subjectMap [ rml:termType rml:BlankNode ; rml:class sosa:Observation ] "
                    ";\n  rml:predicateObjectMap\n");
  if (sensor && sensor != label)
    buf_printf(
        out,
        "    [ rml:predicate sosa:madeBySensor ;\n      rml:objectMap [ rml:template %s ] ] ,\n",
        quoted(survey, "http://example.org/sensor/", sensor, iterator));
  buf_add_text(out, "    [ rml:predicate sosa:observedProperty ;\n      ");
  if (label)
    buf_printf(out, "rml:objectMap [ rml:template %s ] ] ,\n",
               quoted(survey, "http://example.org/property/", label, iterator));
  else
    buf_add_text(out, "rml:object <http://example.org/property/"), iri_encode(out, value->name, ""),
        buf_add_text(out, "> ] ,\n");
  if (time)
    buf_printf(out,
               "    [ rml:predicate sosa:resultTime ;\n      rml:objectMap [ %s ; rml:datatype "
               "xsd:dateTime ] ] ,\n",
               time_source(survey, time, iterator));
  buf_printf(out,
             "    [ rml:predicate sosa:hasSimpleResult ;\n      rml:objectMap [ rml:reference %s ; "
             "rml:datatype xsd:decimal ] ] .\n",
             quoted(survey, NULL, value, iterator));
}

static bool write_mapping(Survey *survey, const char *path, Buf *out, Error *err) {
  const Conventions *given = survey->conventions;
  const char *const conventions[][2] = {{"encoding", given->encoding},
                                        {"dateOrder", given->date_order},
                                        {"decimalMark", given->decimal_mark},
                                        {"timezone", given->zone}};
  buf_add(out, embedded_file("src/mapping/suggestion.ttl"));
  for (size_t i = 0; i < COUNT_OF(conventions); i++)
    if (conventions[i][1])
      buf_printf(out, "\n<> node:%s \"%s\" .\n", conventions[i][0], conventions[i][1]);
  size_t count = 0;
  VEC_EACH(c, &survey->candidates) {
    if (!c->numbers || as_time(c) || is_identifier(c) || c == best(survey, as_sensor, c->iterator))
      continue;
    if (c->numbers == c->filled && !str_eq_nocase(c->name, STR("time")) &&
        !str_eq_nocase(c->name, STR("date")))
      write_map(survey, c, path, ++count, out);
    else
      log_line("'%.*s' is left out: %s", STR_SHORT(c->name),
               c->numbers < c->filled ? "not all of it is numbers; list the rest under rml:null"
                                      : "it does not read as a time");
  }
  if (survey->ambiguity.code) *err = survey->ambiguity;
  return !survey->ambiguity.code &&
         (count || fail(err, ERROR_INVALID, "no field of the first records holds only numbers"));
}

bool mapping_suggest(const char *path, const Conventions *conventions, Buf *out, Error *err) {
  Survey survey = {conventions};
  Arena arena = {0};
  Records *records = records_new(&(RecordOptions){NULL, conventions, take, &survey});
  bool ok = records_read_file(records, path, &arena, &survey.enough, err) &&
            write_mapping(&survey, path, out, err);
  if (!ok) error_in(err, file_label(path));
  records_free(records);
  arena_free(&arena);
  arena_free(&survey.arena);
  return ok;
}
