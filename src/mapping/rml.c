// Compiles a mapping, in the current RML vocabulary or the older rr: and rml: ones.
#include "base/file.h"
#include "mapping/model.h"
#include "rdf/iri.h"
#include "rdf/vocab.h"

#define RML "http://w3id.org/rml/"

typedef struct {
  Mapping *mapping;
  Arena *arena;
  const MappingOptions *options;
  Index index;
  TriplesMap *map; // that is being compiled
  bool failed;
  Error *err;
  bool in_each;
} Compiler;

// The name of one of RML's or our own terms, in whichever namespace; otherwise absent.
static Str name_of(const Term *term) {
  static const char *const namespaces[] = {RML, "http://www.w3.org/ns/r2rml#",
                                           "http://semweb.mmlab.be/ns/rml#",
                                           "http://semweb.mmlab.be/ns/ql#", NODE};
  for (size_t i = 0; term && term->kind == TERM_IRI && i < COUNT_OF(namespaces); i++)
    if (str_starts(term->text, str_of(namespaces[i])))
      return str_from(term->text, strlen(namespaces[i]));
  return STR_NONE;
}

static void refuse(Compiler *c, const char *problem, Str text) {
  if (!c->failed)
    error_set(c->err, ERROR_INVALID, "%s%s%.*s%s", problem, text.ptr ? " '" : "", STR_SHORT(text),
              text.ptr ? "'" : "");
  c->failed = true;
}

static Terms all(Compiler *c, const Term *node, const char *name) {
  Terms objects = {0};
  if (node) INDEX_EACH(triple, &c->index, node, NULL, false)
  if (str_is(name_of(triple->predicate), name)) arena_push(c->arena, &objects, triple->object);
  return objects;
}

static const Term *one(Compiler *c, const Term *node, const char *name) {
  Terms objects = all(c, node, name);
  if (objects.len > 1) refuse(c, "there is more than one", str_of(name));
  return objects.len ? objects.items[0] : NULL;
}

// A mistyped property would otherwise just leave something out.
static void check_vocabulary(Compiler *c) {
  static const char known[] =
      "logicalSource source path root iterator referenceFormulation null encoding subjectMap "
      "subject class graphMap graph "
      "predicateObjectMap predicateMap predicate objectMap object constant reference column "
      "template termType datatype datatypeMap "
      "language languageMap parentTriplesMap joinCondition child childMap parent parentMap baseIRI "
      "timestamp expression filter let each timezone dateOrder decimalMark";
  VEC_EACH(triple, &c->mapping->graph->triples) {
    Nearest nearest = {.wanted = name_of(triple->predicate)};
    if (c->failed || !nearest.wanted.ptr || nearest_among(&nearest, known)) continue;
    refuse(c, "wesp does not know the property", triple->predicate->text);
    error_suggest(c->err, &nearest);
  }
}

static void need_column(Compiler *c, DataSource *source, const JsonPath *path) {
  if (!path->len || path->items[0].kind != STEP_NAME) {
    source->wants_all_columns = true;
    return;
  }
  VEC_EACH(name, &source->columns)
    if (str_eq(*name, path->items[0].name)) return;
  arena_push(c->arena, &source->columns, path->items[0].name);
}

static Accessor *field_new(Compiler *c, Str text, bool is_loose) {
  Accessor *field = ARENA_NEW(c->arena, Accessor);
  *field = (Accessor){text, .is_loose = is_loose};
  if (text.len > 2 && text.ptr[0] == '^' && is_digit(text.ptr[1]) && is_one_of(text.ptr[2], ".[")) {
    field->levels = (size_t)(text.ptr[1] - '0');
    text = arena_concat(c->arena, STR("^"), str_from(text, 2));
  }
  field->from_record = str_starts(text, STR("^.")) || str_starts(text, STR("^["));
  if (is_loose || (c->map->is_csv && !field->from_record && !str_starts(text, STR("$.")) &&
                   !str_starts(text, STR("$["))))
    arena_push(c->arena, &field->path, (PathStep){.name = text});
  else if (!c->failed)
    c->failed = !jsonpath_parse(text, &field->path, c->arena, c->err);
  if (!field->levels && !c->in_each && (field->from_record || !c->map->iterator.len))
    need_column(c, c->map->source, &field->path);
  c->map->source->wants_all_columns |= field->levels > 0;
  arena_push(c->arena, &c->map->source->fields, field);
  return field;
}

static void read_template(Compiler *c, Str template, TermMap *map) {
  Buf text = {0};
  TemplatePart part = {0};
  for (size_t i = 0; i < template.len; i++) {
    char next = template.ptr[i];
    if (next == '\\' && i + 1 < template.len && is_one_of(template.ptr[i + 1], "\\{}")) {
      buf_add_char(&text, template.ptr[++i]);
    } else if (!is_one_of(next, "\\{}")) {
      buf_add_char(&text, next);
    } else if (next == '{' && !part.text.ptr) {
      part.text = arena_str(c->arena, buf_str(&text));
      text.len = 0;
    } else if (next == '}' && part.text.ptr && text.len) {
      part.field = field_new(c, arena_str(c->arena, buf_str(&text)), false);
      arena_push(c->arena, &map->parts, part);
      part.text = STR_NONE;
      text.len = 0;
    } else {
      refuse(c, "a brace or backslash is out of place in the template", template);
    }
  }
  if (part.text.ptr) refuse(c, "a brace is not closed in the template", template);
  arena_push(c->arena, &map->parts, (TemplatePart){arena_str(c->arena, buf_str(&text))});
  buf_free(&text);
}

static void free_calculator(void *calculator) { calculator_free(calculator); }

// ?none never has a value, which lets an expression leave something out.
static Accessor *variable_field(Compiler *c, Str name) {
  if (str_is(name, "none")) return ARENA_NEW(c->arena, Accessor);
  Terms lets = all(c, c->map->node, "let");
  VEC_EACH(let, &lets) {
    Str path = (*let)->text;
    if (str_eq(str_trim(str_cut(&path, '=')), name)) return field_new(c, str_trim(path), false);
  }
  return field_new(c, name, true);
}

static Expression expression_new(Compiler *c, const Term *text, bool has_value) {
  if (!text || c->failed) return (Expression){0};
  Expression expression = {calculator_new(text->text, c->err)};
  c->failed = !expression.calculator;
  if (c->failed) return expression;
  arena_defer(c->arena, free_calculator, expression.calculator);
  expression.fields = ARENA_ARRAY(c->arena, Accessor *, calculator_count(expression.calculator));
  for (size_t i = 0; i < calculator_count(expression.calculator); i++) {
    Str name = calculator_variable(expression.calculator, i);
    if (!has_value || !str_is(name, "value")) expression.fields[i] = variable_field(c, name);
  }
  return expression;
}

typedef enum { FOR_SUBJECT, FOR_IRI, FOR_OBJECT, FOR_TEXT } Role;

static TermMap *constant_map(Compiler *c, const Term *constant, Role role) {
  if (role <= FOR_IRI && term_is_literal(constant))
    refuse(c, "expected an IRI, not the literal", constant->text);
  return arena_copy(c->arena, &(TermMap){constant}, sizeof(TermMap));
}

static TermMaps term_maps(Compiler *c, const Term *node, const char *name, Role role);

static const TermMap *only_map(Compiler *c, const Term *node, const char *name, Role role) {
  TermMaps maps = term_maps(c, node, name, role);
  if (maps.len > 1) refuse(c, "there is more than one", str_of(name));
  return maps.len ? maps.items[0] : NULL;
}

static void read_type(Compiler *c, const Term *node, Role role, TermMap *map) {
  static const char *const names[] = {"IRI", "URI", "UnsafeIRI", "BlankNode", "Literal"};
  const Term *given = one(c, node, "termType");
  bool is_text =
      role == FOR_TEXT || (role == FOR_OBJECT && (map->is_reference || map->expression.calculator ||
                                                  map->datatype || map->language));
  map->type = is_text ? AS_LITERAL : AS_IRI;
  if (!given) return;
  for (map->type = AS_IRI; map->type < AS_LITERAL && !str_is(name_of(given), names[map->type]);)
    map->type++;
  TermKind kind = map->constant ? MIN(map->constant->kind, TERM_LITERAL) : 0;
  bool fits = !kind || kind == (map->type == AS_LITERAL ? TERM_LITERAL
                                : map->type == AS_BLANK ? TERM_BLANK
                                                        : TERM_IRI);
  if (!str_is(name_of(given), names[map->type]) || !fits ||
      (map->type == AS_LITERAL && role <= FOR_IRI))
    refuse(c, "this term map cannot have the term type", given->text);
}

static void prepare_literal(Compiler *c, TermMap *map) {
  Str datatype =
      map->datatype && map->datatype->constant ? map->datatype->constant->text : STR_NONE;
  Str language =
      map->language && map->language->constant ? map->language->constant->text : STR_NONE;
  Str rest = language;
  size_t primary = str_cut(&rest, '-').len; // registered languages have two or three letters
  if (language.ptr && (!language_is_valid(language) || primary > 3 ||
                       (primary < 2 && !is_one_of(language.ptr[0], "ix"))))
    refuse(c, "this is not a language tag:", language);
  Term like = language.ptr ? term_tagged(STR(""), language) : term_literal(STR(""), datatype);
  map->mould = term_mould(&like);
  if (map->is_reference)
    map->parts.items[0].field->takes_json =
        str_is(datatype, RDF "JSON") || str_is(datatype, GEO "geoJSONLiteral");
  map->kind = datatype.ptr ? value_type_of(datatype) : VALUE_ERROR;
  if (!map->constant || !(map->datatype || map->language)) return;
  arena_push(c->arena, &map->parts, (TemplatePart){map->constant->text});
  map->constant = NULL;
}

static Str base_for(Compiler *c) {
  const Term *own = one(c, c->map->node, "baseIRI");
  if (own || c->options->base.ptr) return own ? own->text : arena_str(c->arena, c->options->base);
  return c->map->node->kind == TERM_IRI ? iri_resolve(c->arena, c->map->node->text, STR("./"))
                                        : STR_NONE;
}

static TermMap *term_map_new(Compiler *c, const Term *node, Role role) {
  const Term *constant = one(c, node, "constant");
  const Term *reference =
      one(c, node, "column") ? one(c, node, "column") : one(c, node, "reference");
  const Term *template = one(c, node, "template");
  TermMap *map = constant ? constant_map(c, constant, role) : ARENA_NEW(c->arena, TermMap);
  const Term *each = one(c, node, "each");
  if (each && !template) refuse(c, "node:each needs a template", STR_NONE);
  if (each) map->each = field_new(c, each->text, false);
  c->in_each = each;
  if (template) read_template(c, template->text, map);
  c->in_each = false;
  if (reference) {
    Accessor *field = field_new(c, reference->text, false);
    arena_push(c->arena, &map->parts, (TemplatePart){STR(""), field});
    map->is_reference = true;
  }
  map->expression = expression_new(c, one(c, node, "expression"), reference || template);
  if (role == FOR_OBJECT) {
    map->datatype = only_map(c, node, "datatype", FOR_IRI);
    map->language = only_map(c, node, "language", FOR_TEXT);
  }
  read_type(c, node, role, map);
  prepare_literal(c, map);
  map->base = base_for(c);
  int ways = !!constant + !!reference + !!template;
  if (ways > 1 || (!ways && !map->expression.calculator && map->type != AS_BLANK))
    refuse(c, "a term map needs one of a constant, a reference and a template", STR_NONE);
  return map;
}

// Those that `name` gives as constants, and those that its ...Map gives.
static TermMaps term_maps(Compiler *c, const Term *node, const char *name, Role role) {
  TermMaps maps = {0};
  Terms constants = all(c, node, name);
  Terms nodes = all(c, node, arena_printf(c->arena, "%sMap", name).ptr);
  VEC_EACH(constant, &constants) arena_push(c->arena, &maps, constant_map(c, *constant, role));
  VEC_EACH(map, &nodes)
    if (!one(c, *map, "parentTriplesMap")) arena_push(c->arena, &maps, term_map_new(c, *map, role));
  return maps;
}

static void read_join_side(Compiler *c, TriplesMap *map, const Term *condition, const char *side,
                           TermMaps *keys) {
  TriplesMap *outer = c->map;
  c->map = map;
  const Term *reference = one(c, condition, side);
  const Term *node = one(c, condition, arena_printf(c->arena, "%sMap", side).ptr);
  TermMap *key = node ? term_map_new(c, node, FOR_TEXT) : ARENA_NEW(c->arena, TermMap);
  if (!node == !reference) refuse(c, "a join condition needs one", str_of(side));
  if (reference) {
    Accessor *field = field_new(c, reference->text, false);
    arena_push(c->arena, &key->parts, (TemplatePart){STR(""), field});
  }
  key->type = AS_LITERAL;
  arena_push(c->arena, keys, key);
  c->map = outer;
}

static void read_join(Compiler *c, const Term *node, PropertyMap *property) {
  const Term *parent = one(c, node, "parentTriplesMap");
  if (!parent) return;
  Join *join = ARENA_NEW(c->arena, Join);
  VEC_EACH(map, &c->mapping->maps)
    if (term_eq((*map)->node, parent)) join->parent = *map;
  if (!join->parent) {
    refuse(c, "there is no triples map", parent->text);
    return;
  }
  Terms conditions = all(c, node, "joinCondition");
  VEC_EACH(condition, &conditions) {
    read_join_side(c, c->map, *condition, "child", &join->child_keys);
    read_join_side(c, join->parent, *condition, "parent", &join->parent_keys);
  }
  if (!conditions.len && join->parent->source != c->map->source)
    refuse(c, "a join with another source needs a join condition", STR_NONE);
  arena_push(c->arena, &property->joins, join);
  if (conditions.len) arena_push(c->arena, &c->mapping->joins, join);
}

static void read_property(Compiler *c, const Term *node) {
  PropertyMap property = {term_maps(c, node, "predicate", FOR_IRI),
                          term_maps(c, node, "object", FOR_OBJECT),
                          term_maps(c, node, "graph", FOR_IRI)};
  Terms objects = all(c, node, "objectMap");
  VEC_EACH(object, &objects) read_join(c, *object, &property);
  if (!property.predicates.len || !(property.objects.len + property.joins.len))
    refuse(c, "a predicate-object map needs a predicate and an object", STR_NONE);
  VEC_EACH(predicate, &property.predicates) {
    if (!(*predicate)->constant || !term_is_iri((*predicate)->constant, STR(GENERATED_AT_TIME)))
      continue;
    c->map->source->is_timed = true;
    VEC_EACH(object, &property.objects) ((TermMap *)*object)->kind = VALUE_DATE_TIME;
  }
  arena_push(c->arena, &c->map->properties, property);
}

static void read_triples_map(Compiler *c) {
  TriplesMap *map = c->map;
  const Term *subject = one(c, map->node, "subjectMap");
  map->subject = only_map(c, map->node, "subject", FOR_SUBJECT);
  if (!map->subject) refuse(c, "a triples map needs a subject map", STR_NONE);
  map->classes = all(c, subject, "class");
  map->graphs = term_maps(c, subject, "graph", FOR_IRI);
  map->filter = expression_new(c, one(c, map->node, "filter"), false);
  const Term *timestamp = one(c, map->node, "timestamp");
  if (timestamp) map->timestamp = term_map_new(c, timestamp, FOR_TEXT);
  c->map->source->is_timed |= timestamp != NULL;
  Terms properties = all(c, map->node, "predicateObjectMap");
  VEC_EACH(property, &properties) read_property(c, *property);
}

static DataSource *source_named(Compiler *c, Str name) {
  VEC_EACH(source, &c->mapping->sources)
    if (str_eq((*source)->name, name)) return *source;
  DataSource *source = ARENA_NEW(c->arena, DataSource);
  source->name = arena_str(c->arena, name);
  if (c->options->path && name.len)
    arena_defer(c->arena, free, source->path = file_beside(c->options->path, source->name.ptr));
  arena_push(c->arena, &c->mapping->sources, source);
  return source;
}

static void read_source(Compiler *c, const Term *node, const Term *logical) {
  TriplesMap *map = ARENA_NEW(c->arena, TriplesMap);
  const Term *source = one(c, logical, "source");
  const Term *name = source && !term_is_literal(source) ? one(c, source, "path") : source;
  const Term *formulation = one(c, logical, "referenceFormulation");
  const Term *iterator = one(c, logical, "iterator");
  *map = (TriplesMap){node, source_named(c, name ? name->text : STR("")),
                      .is_csv = str_is(name_of(formulation), "CSV")};
  if (formulation && !map->is_csv && !str_is(name_of(formulation), "JSONPath"))
    refuse(c, "wesp reads CSV and JSONPath, not", formulation->text);
  if (iterator && iterator->text.len && !c->failed)
    c->failed = !jsonpath_parse(iterator->text, &map->iterator, c->arena, c->err);
  map->iterates_items = map->iterator.len && map->iterator.items[0].kind == STEP_ALL &&
                        !map->iterator.items[0].descends;
  if (map->iterates_items) vec_remove(&map->iterator, 0, 1);
  if (map->iterator.len) need_column(c, map->source, &map->iterator);
  Terms nulls = all(c, source, "null");
  VEC_EACH(null, &nulls) arena_push(c->arena, &map->source->nulls, (*null)->text);
  arena_push(c->arena, &c->mapping->maps, map);
}

// Wherever the mapping states it.
static const char *convention(Compiler *c, const char *name, const char *given) {
  VEC_EACH(triple, &c->mapping->graph->triples)
    if (!given && str_is(name_of(triple->predicate), name))
      given = (name_of(triple->object).ptr ? name_of(triple->object) : triple->object->text).ptr;
  return given ? arena_str(c->arena, str_of(given)).ptr : NULL;
}

static bool compile(Compiler *c) {
  Mapping *mapping = c->mapping;
  const Conventions *given = &c->options->conventions;
  mapping->conventions = (Conventions){
      convention(c, "encoding", given->encoding), convention(c, "dateOrder", given->date_order),
      convention(c, "decimalMark", given->decimal_mark), convention(c, "timezone", given->zone)};
  mapping->type = term_new(c->arena, term_iri(STR(RDF "type")));
  check_vocabulary(c);
  VEC_EACH(triple, &mapping->graph->triples) {
    if (!str_is(name_of(triple->predicate), "logicalSource")) continue;
    mapping->is_legacy = !str_starts(triple->predicate->text, STR(RML));
    read_source(c, triple->subject, one(c, triple->subject, "logicalSource"));
  }
  if (!mapping->maps.len)
    refuse(c, "the mapping has no triples map with a logical source", STR_NONE);
  for (size_t i = 0; i < mapping->maps.len && !c->failed; i++) {
    c->map = mapping->maps.items[i];
    read_triples_map(c);
    if (c->failed && c->map->node->kind == TERM_IRI)
      error_prefix(c->err, "in <%.*s>", STR_SHORT(c->map->node->text));
  }
  for (size_t i = 1; i < mapping->sources.len && !mapping->sources.items[0]->is_timed; i++) {
    DataSource *source = mapping->sources.items[i];
    if (source->is_timed)
      mapping->sources.items[i] = mapping->sources.items[0], mapping->sources.items[0] = source;
  }
  return !c->failed && conventions_check(&mapping->conventions, c->err);
}

Mapping *mapping_new(Str text, const MappingOptions *options, Error *err) {
  Mapping *mapping = NEW(Mapping);
  mapping->references = 1;
  Str base = options->base.ptr || !options->path ? options->base
                                                 : iri_of_file(&mapping->arena, options->path);
  mapping->graph = load_graph(&(ParserOptions){FORMAT_TURTLE, base}, text, err);
  Compiler compiler = {mapping, &mapping->arena, options, .err = err};
  if (mapping->graph)
    compiler.index = (Index){mapping->graph->triples.items, mapping->graph->triples.len};
  bool ok = mapping->graph && compile(&compiler);
  index_free(&compiler.index);
  if (ok) return mapping;
  if (options->path) error_in(err, options->path);
  mapping_release(mapping);
  return NULL;
}

Mapping *mapping_load(const MappingOptions *options, Error *err) {
  Buf text = {0};
  Mapping *mapping = file_read(options->path, MAPPING_MAX_SIZE, &text, err)
                         ? mapping_new(buf_str(&text), options, err)
                         : NULL;
  buf_free(&text);
  return mapping;
}

void mapping_release(Mapping *mapping) {
  if (!mapping || atomic_fetch_sub(&mapping->references, 1) > 1) return;
  graph_release(mapping->graph);
  arena_free(&mapping->arena);
  free(mapping);
}

bool mapping_names_timestamp(const Mapping *mapping) { return mapping_is_timed(mapping, 0); }

bool mapping_is_timed(const Mapping *mapping, size_t source) {
  return mapping->sources.items[source]->is_timed;
}

size_t mapping_source_count(const Mapping *mapping) { return mapping->sources.len; }

const char *mapping_source_path(const Mapping *mapping, size_t source) {
  return mapping->sources.items[source]->path;
}
