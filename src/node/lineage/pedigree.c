#include "node/lineage/pedigree.h"

#include "node/node.h"
#include "node/queries/task.h"

const char *const edge_roles[] = {"computes", "filters", "copies"};

static Str keep(Pedigree *pedigree, Str text) {
  return text.ptr ? arena_str(&pedigree->arena, text) : STR_NONE;
}

static void note_remote(Pedigree *pedigree, Str stream) {
  VEC_EACH(known, &pedigree->remotes)
    if (str_eq(*known, stream)) return;
  if (str_starts(stream, STR("http"))) arena_push(&pedigree->arena, &pedigree->remotes, stream);
}

// What filters every field is said once, of any field; `said` lists those by their numbers.
static void add_origins(Pedigree *pedigree, StreamField to, const Origins *origins, Buf *said) {
  VEC_EACH(origin, origins) {
    bool is_general = said && origin->is_general;
    while (is_general && said->len <= origin->number) buf_add_char(said, 0);
    if (is_general && said->ptr[origin->number]) continue;
    if (is_general) said->ptr[origin->number] = 1;
    arena_push(&pedigree->arena, &pedigree->edges,
               (Edge){is_general ? (StreamField){to.stream} : to,
                      {keep(pedigree, origin->stream), keep(pedigree, origin->predicate)},
                      said ? ROLE_FILTERS : ROLE_COMPUTES});
  }
}

static StreamField field_of(Pedigree *pedigree, Str stream, const Derivation *output) {
  Str start = str_starts(output->property, STR("#")) ? stream : STR("");
  return (StreamField){stream, str_is(output->property, "*")
                                   ? STR_NONE
                                   : arena_concat(&pedigree->arena, start, output->property)};
}

void pedigree_add_query(Pedigree *pedigree, Str stream, const Query *query) {
  Arena *arena = &pedigree->arena;
  Derivations outputs = lineage_of(query, arena);
  stream = keep(pedigree, stream);
  Buf said = {0};
  VEC_EACH(output, &outputs) {
    output->name = keep(pedigree, output->name);
    StreamField to = field_of(pedigree, stream, output);
    VEC_EACH(origin, &output->computed)
      *origin = (Origin){keep(pedigree, origin->stream), keep(pedigree, origin->predicate)};
    if (output->property.ptr) add_origins(pedigree, to, &output->computed, NULL);
  }
  VEC_EACH(output, &outputs) {
    if (output->property.ptr)
      add_origins(pedigree, field_of(pedigree, stream, output), &output->filters, &said);
    output->filters.len = 0;
  }
  buf_free(&said);
  if (str_eq(stream, pedigree->subject)) pedigree->outputs = outputs;
}

typedef struct {
  Pedigree *pedigree;
  Str stream;
} Lifting;

static void add_column(void *self, Str predicate, Str field, bool only_filters) {
  const Lifting *lifting = self;
  Pedigree *pedigree = lifting->pedigree;
  arena_push(&pedigree->arena, &pedigree->edges,
             (Edge){{lifting->stream, keep(pedigree, predicate)},
                    {lifting->stream, keep(pedigree, field), true},
                    only_filters ? ROLE_FILTERS : ROLE_COMPUTES});
}

void pedigree_add_stream(Pedigree *pedigree, const Stream *stream) {
  Str url = keep(pedigree, str_of(stream->url));
  const Query *query = stream->task ? stream->task->query : NULL;
  Error err;
  Mapping *mapping = stream->settings.mapping ? stream_compile_mapping(stream, &err) : NULL;
  if (query) {
    pedigree_add_query(pedigree, url, query);
    VEC_EACH(input, &query->streams)
      if (!references_stream_name(stream->node->base, input->iri).ptr)
        note_remote(pedigree, keep(pedigree, input->iri));
  } else if (mapping) {
    mapping_list_fields(mapping, add_column, &(Lifting){pedigree, url});
  } else if (stream->settings.from && !settings_are_from_file(&stream->settings)) {
    Str source = keep(pedigree, str_of(stream->source));
    arena_push(&pedigree->arena, &pedigree->edges, (Edge){{url}, {source}, ROLE_COPIES});
    if (!stream->settings.poll) note_remote(pedigree, source);
  }
  mapping_release(mapping);
}

static StreamField read_field(Pedigree *pedigree, const json_t *json) {
  const json_t *column = json_object_get(json, "column");
  return (StreamField){keep(pedigree, str_of(json_string_value(json_object_get(json, "stream")))),
                       keep(pedigree, str_of(json_string_value(
                                          column ? column : json_object_get(json, "predicate")))),
                       column != NULL};
}

bool pedigree_add_json(Pedigree *pedigree, Str text) {
  json_t *json = json_loadb(text.ptr, text.len, 0, NULL);
  const json_t *edges = json_object_get(json, "edges");
  for (size_t i = 0; i < json_array_size(edges); i++) {
    const json_t *given = json_array_get(edges, i);
    Edge edge = {read_field(pedigree, json_object_get(given, "to")),
                 read_field(pedigree, json_object_get(given, "from"))};
    while (
        edge.role < ROLE_COPIES &&
        !str_is(str_of(json_string_value(json_object_get(given, "role"))), edge_roles[edge.role]))
      edge.role++;
    arena_push(&pedigree->arena, &pedigree->edges, edge);
  }
  bool is_lineage = json_is_array(edges);
  json_decref(json);
  return is_lineage;
}

static bool fields_meet(StreamField a, StreamField b) {
  return a.is_column == b.is_column && str_eq(a.stream, b.stream) &&
         (!a.name.ptr || !b.name.ptr || str_eq(a.name, b.name));
}

typedef struct {
  Arena *arena;
  VEC(StreamField) reached;
  Map seen;
} Walk;

static bool is_new(Walk *walk, Str key) {
  if (map_get(&walk->seen, key)) return false;
  map_put(&walk->seen, walk->arena, key, walk);
  return true;
}

static Str key_of(Arena *arena, StreamField field) {
  return arena_concat(
      arena, arena_concat(arena, field.stream, field.is_column ? STR("\t") : STR(" ")), field.name);
}

static void reach(Walk *walk, StreamField field) {
  if (is_new(walk, key_of(walk->arena, field))) arena_push(walk->arena, &walk->reached, field);
}

// A copy passes on whichever predicate comes to it.
static void follow(Pedigree *pedigree, Walk *walk, bool forwards) {
  Edges kept = {0};
  for (size_t i = 0; i < walk->reached.len; i++) {
    StreamField field = walk->reached.items[i];
    VEC_EACH(known, &pedigree->edges) {
      Edge edge = *known;
      if (!fields_meet(field, forwards ? edge.from : edge.to)) continue;
      if (edge.role == ROLE_COPIES && field.name.ptr) edge.to.name = edge.from.name = field.name;
      Str key =
          arena_concat(walk->arena, key_of(walk->arena, edge.to), key_of(walk->arena, edge.from));
      if (is_new(walk, key)) arena_push(walk->arena, &kept, edge);
      reach(walk, forwards ? edge.to : edge.from);
    }
  }
  pedigree->edges = kept;
}

void pedigree_keep_sources(Pedigree *pedigree) {
  Walk walk = {&pedigree->arena};
  reach(&walk, (StreamField){pedigree->subject});
  follow(pedigree, &walk, false);
}

void pedigree_keep_dependents(Pedigree *pedigree, Str name, bool anywhere) {
  Walk walk = {&pedigree->arena};
  name = keep(pedigree, name);
  VEC_EACH(edge, &pedigree->edges) {
    StreamField field = {anywhere ? edge->from.stream : pedigree->subject, name,
                         edge->from.is_column};
    if (fields_meet(field, edge->from)) reach(&walk, field);
  }
  follow(pedigree, &walk, true);
  pedigree->outputs.len = 0;
}
