// Applies a mapping to an input, giving plain quads or a stream's elements.
#include "base/file.h"
#include "base/log.h"
#include "mapping/model.h"
#include "rdf/vocab.h"

typedef struct {
  Mapping *mapping;
  DataSource *source;
  const TimeRules *rules;
  RecordOptions options;
  Records *records;

  Arena *arena, scratch;
  Quads quads;
  Elements *elements;
  size_t ceiling; // for elements_room
  QuadSink *sink;
  void *self;
} Lifter;

static void forget_parents(Mapping *mapping, const DataSource *source) {
  VEC_EACH(join, &mapping->joins)
    if ((*join)->parent->source == source) (*join)->subjects = (Map){0};
}

static void start_record(Lifter *lifter, const Record *record, Application *a, Error *err) {
  Mapping *mapping = lifter->mapping;
  arena_reset(&lifter->scratch);
  mapping->records++;

  *a = (Application){mapping,          lifter->source,       record,
                     record->json,     mapping->conventions, lifter->arena,
                     &lifter->scratch, .err = err,           .allowance = allowance_for(record)};
  if (lifter->elements) // with enough over that a small record is not blamed for a large message
    a->allowance =
        MIN(a->allowance, (int64_t)(MIB + elements_room(lifter->elements, lifter->ceiling)));
  if (!a->conventions.zone && lifter->rules) a->conventions.zone = lifter->rules->zone;
  // A stream cannot be looked back through, so it joins with itself only within a record.
  if (mapping->joins.len && lifter->elements && !lifter->source->is_indexed) {
    forget_parents(mapping, lifter->source);
    joins_add(a);
  }
}

static void lifter_start(Lifter *lifter,
                         bool (*take)(void *self, const Record *record, Error *err)) {
  const DataSource *source = lifter->source;
  records_free(lifter->records);
  lifter->options = (RecordOptions){source->wants_all_columns ? NULL : &source->columns,
                                    &lifter->mapping->conventions, take, lifter};
  lifter->records = records_new(&lifter->options);
}

static void lifter_finish(Lifter *lifter) {
  records_free(lifter->records);
  arena_free(&lifter->scratch);
  vec_free(&lifter->quads);
}

static bool read_source(Lifter *lifter, const char *path,
                        bool (*take)(void *self, const Record *record, Error *err), Error *err) {
  Arena arena = {0};
  lifter->arena = &arena;
  lifter_start(lifter, take);
  Str name = lifter->source->name;
  bool ok = path ? records_read_file(lifter->records, path, &arena, NULL, err)
            : name.len
                ? fail(err, ERROR_FORBIDDEN,
                       "only a mapping that is a local file may read another, such as '%.*s'",
                       STR_SHORT(name))
                : fail(err, ERROR_INVALID, "the mapping names no file to read; give one");
  lifter_finish(lifter);
  arena_free(&arena);
  return ok;
}

static bool index_record(void *self, const Record *record, Error *err) {
  Application a;
  start_record(self, record, &a, err);
  a.arena = &a.mapping->arena;
  joins_add(&a);
  return !a.failed;
}

// Reads the parents of joins, except `streamed`.
static bool index_sources(Mapping *mapping, const DataSource *streamed, const char *main_path,
                          Error *err) {
  VEC_EACH(join, &mapping->joins) {
    DataSource *source = (*join)->parent->source;
    if (source == streamed || source->is_indexed) continue;
    const char *path = main_path && source == mapping->sources.items[0] ? main_path : source->path;
    if (path && !strcmp(path, "-"))
      return fail(err, ERROR_INVALID,
                  "the mapping joins its input with itself, which needs a file");
    forget_parents(mapping, source);
    if (!read_source(&(Lifter){mapping, source}, path, index_record, err)) return false;
    source->is_indexed = true;
  }
  return true;
}

static bool take_as_quads(void *self, const Record *record, Error *err) {
  Lifter *lifter = self;
  Application a;
  start_record(lifter, record, &a, err);
  a.skips_invalid = a.mapping->is_legacy;
  lifter->quads.len = 0;
  VEC_EACH(map, &a.mapping->maps) {
    JsonNodes nodes =
        (*map)->source == a.source ? triples_map_nodes(&a, *map, 0, record->json) : (JsonNodes){0};
    VEC_EACH(node, &nodes) {
      a.node = *node;
      triples_map_apply(&a, *map, &lifter->quads);
    }
  }
  if (a.missing) ((Accessor *)a.missing)->was_missed = true;
  return !a.failed && (!lifter->quads.len || lifter->sink(lifter->self, &lifter->quads, err));
}

bool mapping_read_quads(Mapping *mapping, size_t source, const char *main_path, QuadSink *sink,
                        void *self, Error *err) {
  Lifter lifter = {mapping, mapping->sources.items[source], .sink = sink, .self = self};
  const char *path = main_path && !source ? main_path : lifter.source->path;
  if (!index_sources(mapping, NULL, main_path, err) ||
      !read_source(&lifter, path, take_as_quads, err))
    return false;
  // The older RML takes this for an error, and the current one for no value.
  VEC_EACH(field, &lifter.source->fields) {
    if ((*field)->was_seen || !(*field)->was_missed) continue;
    error_set(err, ERROR_INVALID, "no record in %s has '%.*s'", file_label(path),
              STR_SHORT((*field)->text));
    if (mapping->is_legacy) return false;
    log_line("%s", err->message);
  }
  return true;
}

static bool refuse_empty(const Application *a, const char *lacks, Error *err) {
  Buf list = {0};
  JSON_EACH(member, a->node)
    buf_printf(&list, "%s%.*s", list.len ? ", " : "", STR_SHORT(member->key));
  if (a->missing)
    error_set(err, ERROR_INVALID, "the record has no '%.*s'; its fields are: %s",
              STR_SHORT(a->missing->text), buf_text(&list));
  else
    error_set(err, ERROR_INVALID, "the record gives no %s", lacks);
  buf_free(&list);
  return false;
}

static bool starts_alike(const JsonPath *path, const JsonPath *start) {
  for (size_t i = 0; i < start->len; i++)
    if (i == path->len || !str_eq(path->items[i].spelling, start->items[i].spelling)) return false;
  return true;
}

// prov:generatedAtTime on any subject gives the time of an element that has no graph of its own.
static bool find_time(Application *a, const TriplesMap *unit, const Quads *quads, Time *time) {
  Terms texts = unit->timestamp ? term_map_apply(a, unit->timestamp) : (Terms){0};
  for (size_t i = 0; !unit->timestamp && a->source->is_timed && i < quads->len; i++)
    if (term_is_iri(quads->items[i].triple.predicate, STR(GENERATED_AT_TIME)))
      arena_push(a->scratch, &texts, quads->items[i].triple.object);
  if (a->failed || !texts.len)
    return !a->failed && (!a->source->is_timed || refuse_empty(a, "timestamp", a->err));
  return cell_time(texts.items[0]->text, &a->conventions, time, a->err);
}

// One element for a node of `unit`: what each triples map makes of it, or else of the whole record.
static bool add_element(Lifter *lifter, Application *a, const TriplesMap *unit, const Json *own) {
  Quads *quads = &lifter->quads;
  quads->len = 0;
  a->missing = NULL;
  bool is_filtered = false;
  VEC_EACH(map, &a->mapping->maps) {
    if ((*map)->source != a->source) continue;
    bool is_within = starts_alike(&(*map)->iterator, &unit->iterator);
    JsonNodes nodes = triples_map_nodes(a, *map, is_within ? unit->iterator.len : 0,
                                        is_within ? own : a->record->json);
    VEC_EACH(node, &nodes) {
      a->node = *node;
      is_filtered |= !triples_map_apply(a, *map, quads);
    }
  }
  a->node = own;
  if (a->failed || !quads->len)
    return !a->failed && ((is_filtered && !a->missing) || refuse_empty(a, "triples", a->err));
  Time time = NO_TIME;
  size_t before = lifter->elements->list.len;
  if (!find_time(a, unit, quads, &time) ||
      !assemble_elements((QuadSpan){quads->items, quads->len, NULL, a->record->line}, lifter->rules,
                         lifter->elements, a->err))
    return false;
  for (size_t i = before; i < lifter->elements->list.len; i++)
    if (lifter->elements->list.items[i].time == NO_TIME)
      lifter->elements->list.items[i].time = time;
  return true;
}

static bool add_elements(Lifter *lifter, const Record *record, Error *err) {
  Application a;
  start_record(lifter, record, &a, err);
  const TriplesMap *unit = NULL;
  VEC_EACH(map, &a.mapping->maps)
    if ((*map)->source == a.source && (!unit || (!unit->timestamp && (*map)->timestamp)))
      unit = *map;
  if (!unit) return true;
  JsonNodes nodes = triples_map_nodes(&a, unit, 0, record->json);
  a.node = record->json;
  if (!a.failed && !nodes.len && unit->iterator.items[0].kind == STEP_NAME &&
      !json_member(record->json, unit->iterator.items[0].name)) {
    a.missing = &(Accessor){unit->iterator.items[0].name};
    return refuse_empty(&a, "triples", err);
  }
  VEC_EACH(node, &nodes)
    if (!add_element(lifter, &a, unit, *node)) return false;
  return !a.failed;
}

static bool take_as_elements(void *self, const Record *record, Error *err) {
  Lifter *lifter = self;
  const Mapping *mapping = lifter->mapping;
  size_t before = lifter->elements->list.len;
  elements_expect_more(lifter->elements);
  bool ok = add_elements(lifter, record, err);
  if (!elements_room(lifter->elements, lifter->ceiling))
    return fail(err, ERROR_LIMIT, PAST_CEILING);
  if (ok) return true;
  if (!mapping->refuse) return false;
  Buf text = {0};
  if (record->json->raw.len)
    buf_add(&text, record->json->raw);
  else
    json_write_canonical(&text, record->json);
  lifter->elements->list.len = before;
  err->line = record->line;
  bool taken = mapping->refuse(mapping->refuser, buf_str(&text), err);
  buf_free(&text);
  return taken;
}

void mapping_on_refusal(Mapping *mapping, RecordRefusal *refuse, void *self) {
  mapping->refuse = refuse;
  mapping->refuser = self;
}

static void restart(void *self) {
  Lifter *lifter = self;
  arena_reset(&lifter->scratch);
  if (lifter->quads.cap > MOST_QUADS_KEPT) vec_free(&lifter->quads);
  lifter_start(lifter, take_as_elements);
}

static void release_mapping(void *mapping) { mapping_release(mapping); }

static bool read_elements(void *self, Str *text, bool last, size_t ceiling, Elements *out,
                          Error *err) {
  Lifter *lifter = self;
  lifter->ceiling = ceiling;
  records_set_room(lifter->records, elements_room(out, ceiling) / 2);
  lifter->elements = out;
  lifter->arena = &out->arena;
  atomic_fetch_add(&lifter->mapping->references, 1); // elements borrow its constants
  arena_defer(&out->arena, release_mapping, lifter->mapping);
  return records_read(lifter->records, text, last, &out->arena, err);
}

static void lifter_free(void *self) {
  Lifter *lifter = self;
  lifter_finish(lifter);
  mapping_release(lifter->mapping);
  free(lifter);
}

Reader *mapping_reader(Mapping *mapping, size_t source, const TimeRules *rules, Error *err) {
  static const ReaderClass class = {restart, read_elements, lifter_free};
  if (!index_sources(mapping, mapping->sources.items[source], NULL, err)) return NULL;
  Lifter *lifter = NEW(Lifter);
  *lifter = (Lifter){mapping, mapping->sources.items[source], rules};
  atomic_fetch_add(&mapping->references, 1);
  restart(lifter);
  return reader_of_class(&class, lifter);
}

bool mapping_check(Str text, const MappingOptions *options, Error *err) {
  Mapping *mapping = mapping_new(text, options, err);
  bool ok = mapping && index_sources(mapping, mapping->sources.items[0], NULL, err);
  mapping_release(mapping);
  return ok;
}
