#include "mapping/rml/compiler.h"
#include "rdf/iri.h"
#include "rdf/vocab.h"

void need_column(Compiler *c, DataSource *source, const JsonPath *path) {
  if (!path->len || path->items[0].kind != STEP_NAME) {
    source->wants_all_columns = true;
    return;
  }
  VEC_EACH(name, &source->columns)
    if (str_eq(*name, path->items[0].name)) return;
  arena_push(c->arena, &source->columns, path->items[0].name);
}

Accessor *field_new(Compiler *c, Str text, bool is_loose) {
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
      rml_refuse(c, "a brace or backslash is out of place in the template", template);
    }
  }
  if (part.text.ptr) rml_refuse(c, "a brace is not closed in the template", template);
  arena_push(c->arena, &map->parts, (TemplatePart){arena_str(c->arena, buf_str(&text))});
  buf_free(&text);
}

static void free_calculator(void *calculator) { calculator_free(calculator); }

// ?none never has a value, which lets an expression leave something out.
static Accessor *variable_field(Compiler *c, Str name) {
  if (str_is(name, "none")) return ARENA_NEW(c->arena, Accessor);
  Terms lets = rml_all(c, c->map->node, "let");
  VEC_EACH(let, &lets) {
    Str path = (*let)->text;
    if (str_eq(str_trim(str_cut(&path, '=')), name)) return field_new(c, str_trim(path), false);
  }
  return field_new(c, name, true);
}

Expression expression_new(Compiler *c, Str text, bool has_value) {
  if (c->failed) return (Expression){0};
  Expression expression = {calculator_new(text, c->err)};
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

static TermMap *constant_map(Compiler *c, const Term *constant, Role role) {
  if (role <= FOR_IRI && term_is_literal(constant))
    rml_refuse(c, "expected an IRI, not the literal", constant->text);
  if (role == FOR_IRI && constant->kind == TERM_BLANK)
    rml_refuse(c, "expected an IRI, not a blank node", STR_NONE);
  return arena_copy(c->arena, &(TermMap){constant}, sizeof(TermMap));
}

const TermMap *only_map(Compiler *c, const Term *node, const char *name, Role role) {
  TermMaps maps = term_maps(c, node, name, role);
  if (maps.len > 1) rml_refuse(c, "there is more than one", str_of(name));
  return maps.len ? maps.items[0] : NULL;
}

static void read_type(Compiler *c, const Term *node, Role role, TermMap *map) {
  static const char *const names[] = {"IRI", "URI", "UnsafeIRI", "BlankNode", "Literal"};
  const Term *given = rml_one(c, node, "termType");
  bool is_text =
      role == FOR_TEXT || (role == FOR_OBJECT && (map->is_reference || map->expression.calculator ||
                                                  map->datatype || map->language));
  map->type = is_text ? AS_LITERAL : AS_IRI;
  if (!given) return;
  for (map->type = AS_IRI; map->type < AS_LITERAL && !str_is(rml_name(given), names[map->type]);)
    map->type++;
  TermKind kind = map->constant ? MIN(map->constant->kind, TERM_LITERAL) : 0;
  bool fits = !kind || kind == (map->type == AS_LITERAL ? TERM_LITERAL
                                : map->type == AS_BLANK ? TERM_BLANK
                                                        : TERM_IRI);
  if (!str_is(rml_name(given), names[map->type]) || !fits ||
      (map->type == AS_LITERAL && role <= FOR_IRI) || (map->type == AS_BLANK && role == FOR_IRI))
    rml_refuse(c, "this term map cannot have the term type", given->text);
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
    rml_refuse(c, "this is not a language tag:", language);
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
  const Term *own = rml_one(c, c->map->node, "baseIRI");
  if (own && !iri_is_absolute(own->text))
    rml_refuse(c, "the base is not an absolute IRI:", own->text);
  if (own || c->options->base.ptr) return own ? own->text : arena_str(c->arena, c->options->base);
  return c->map->node->kind == TERM_IRI ? iri_resolve(c->arena, c->map->node->text, STR("./"))
                                        : STR_NONE;
}

// A template escapes its value, so the IRI is valid if the text around that is.
static void note_if_simple(TermMap *map) {
  const TemplatePart *parts = map->parts.items;
  const TermMap *tags = map->language ? map->language : map->datatype;
  if (map->each || map->expression.calculator) return;
  if (map->is_reference) {
    map->is_simple = map->type == AS_LITERAL && tags && tags->constant;
  } else if (map->parts.len == 2 && !parts[1].field && map->type <= AS_URI) {
    Term like = term_iri(STR(""));
    map->mould = term_mould(&like);
    map->is_simple =
        iri_has_scheme(parts[0].text) && iri_is_clean(parts[0].text) && iri_is_clean(parts[1].text);
  }
}

TermMap *term_map_new(Compiler *c, const Term *node, Role role) {
  const Term *constant = rml_one(c, node, "constant");
  const Term *reference =
      rml_one(c, node, "column") ? rml_one(c, node, "column") : rml_one(c, node, "reference");
  const Term *template = rml_one(c, node, "template");
  TermMap *map = constant ? constant_map(c, constant, role) : ARENA_NEW(c->arena, TermMap);
  const Term *each = rml_one(c, node, "each");
  if (each && !template) rml_refuse(c, "node:each needs a template", STR_NONE);
  if (each) map->each = field_new(c, each->text, false);
  c->in_each = each;
  if (template) read_template(c, template->text, map);
  c->in_each = false;
  if (reference) {
    Accessor *field = field_new(c, reference->text, false);
    arena_push(c->arena, &map->parts, (TemplatePart){STR(""), field});
    map->is_reference = true;
  }
  const Term *expression = rml_one(c, node, "expression");
  if (expression) map->expression = expression_new(c, expression->text, reference || template);
  if (role == FOR_OBJECT) {
    map->datatype = only_map(c, node, "datatype", FOR_IRI);
    map->language = only_map(c, node, "language", FOR_TEXT);
  }
  read_type(c, node, role, map);
  map->base = base_for(c);
  int ways = !!constant + !!reference + !!template;
  if (ways > 1 || (!ways && !map->expression.calculator && map->type != AS_BLANK))
    rml_refuse(c, "a term map needs one of a constant, a reference and a template", STR_NONE);
  if (!c->failed) prepare_literal(c, map); // which relies on the map being sound
  note_if_simple(map);
  return map;
}

TermMaps term_maps(Compiler *c, const Term *node, const char *name, Role role) {
  TermMaps maps = {0};
  Terms constants = rml_all(c, node, name);
  Terms nodes = rml_all(c, node, arena_printf(c->arena, "%sMap", name).ptr);
  VEC_EACH(constant, &constants) arena_push(c->arena, &maps, constant_map(c, *constant, role));
  VEC_EACH(map, &nodes)
    if (!rml_one(c, *map, "parentTriplesMap"))
      arena_push(c->arena, &maps, term_map_new(c, *map, role));
  return maps;
}
