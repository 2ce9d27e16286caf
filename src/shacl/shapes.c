// Compiles a shapes graph.
#include "base/log.h"
#include "rdf/vocab.h"
#include "shacl/model.h"

#define MAX_DEPTH 128

typedef struct {
  Shacl *shacl;
  Arena *arena;
  Index *index;
  size_t paths;
  bool failed;
  Error *err;
} Compiler;

static void refuse(Compiler *c, const char *parameter, const char *problem) {
  if (!c->failed) error_set(c->err, ERROR_INVALID, "sh:%s %s", parameter, problem);
  c->failed = true;
}

static Terms all(Compiler *c, const Term *node, const char *name) {
  return index_objects(c->index, node, arena_printf(c->arena, SH "%s", name), c->arena);
}

static const Term *one(Compiler *c, const Term *node, const char *name) {
  Terms values = all(c, node, name);
  return values.len ? values.items[0] : NULL;
}

static bool is_true(const Term *term) { return term && str_is(term->text, "true"); }

static Terms list_of(Compiler *c, const Term *head, const char *parameter) {
  Terms members = {0};
  if (head && !index_list(c->index, head, &members, c->arena)) refuse(c, parameter, "takes a list");
  return members;
}

static const Path *path_of(Compiler *c, const Term *node, int depth);

static const Path *chain(Compiler *c, PathKind kind, Terms members, int depth) {
  const Path *path = NULL;
  VEC_EACH(member, &members) {
    const Path *next = path_of(c, *member, depth + 1 + (int)(member - members.items));
    path = path ? arena_copy(c->arena, &(Path){kind, .left = path, .right = next}, sizeof(Path))
                : next;
  }
  if (!path) refuse(c, "path", "has an empty list");
  return path;
}

static const Path *path_of(Compiler *c, const Term *node, int depth) {
  static const struct {
    const char *name;
    PathKind kind;
  } kinds[] = {{"inversePath", PATH_INVERSE},
               {"zeroOrOnePath", PATH_ZERO_OR_ONE},
               {"zeroOrMorePath", PATH_ZERO_OR_MORE},
               {"oneOrMorePath", PATH_ONE_OR_MORE}};
  if (depth > MAX_DEPTH || ++c->paths > 100000) refuse(c, "path", "is circular, or too long");
  if (node->kind == TERM_IRI || c->failed)
    return arena_copy(c->arena, &(Path){PATH_LINK, node}, sizeof(Path));
  if (index_object(c->index, node, STR(RDF "first")))
    return chain(c, PATH_SEQUENCE, list_of(c, node, "path"), depth);
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    const Term *inner = one(c, node, kinds[i].name);
    if (inner)
      return arena_copy(c->arena, &(Path){kinds[i].kind, .left = path_of(c, inner, depth + 1)},
                        sizeof(Path));
  }
  if (!one(c, node, "alternativePath")) refuse(c, "path", "takes an IRI or a path");
  return chain(c, PATH_ALTERNATIVE, list_of(c, one(c, node, "alternativePath"), "alternativePath"),
               depth);
}

// It is filled in later, since shapes may refer to each other.
static Shape *shape_of(Compiler *c, const Term *node) {
  Shacl *shacl = c->shacl;
  size_t number = term_set_add(&shacl->nodes, node);
  if (number == shacl->shapes.len)
    vec_push(&shacl->shapes, arena_copy(c->arena, &(Shape){node}, sizeof(Shape)));
  return shacl->shapes.items[number];
}

static void add_qualified_shapes(Compiler *c, const Term *node, Constraint *constraint) {
  const Term *own = one(c, node, "qualifiedValueShape");
  if (own) arena_push(c->arena, &constraint->shapes, shape_of(c, own));
  Term property = term_iri(STR(SH "property"));
  if (!own || !is_true(one(c, node, "qualifiedValueShapesDisjoint"))) return;
  INDEX_EACH(parent, c->index, node, &property, true)
  INDEX_EACH(sibling, c->index, parent->subject, &property, false) {
    const Term *other = one(c, sibling->object, "qualifiedValueShape");
    if (other && !term_eq(other, own))
      arena_push(c->arena, &constraint->shapes, shape_of(c, other));
  }
}

// What some components take from other parameters of their shape.
static void add_companions(Compiler *c, const Term *node, Constraint *constraint) {
  const char *parameter = constraint->component->parameter;
  if (!strcmp(parameter, "pattern")) {
    constraint->flags = one(c, node, "flags") ? one(c, node, "flags")
                                              : term_new(c->arena, term_literal(STR(""), STR_NONE));
    if (!calculator_run(c->shacl->matches,
                        (const Term *[]){constraint->flags, constraint->term, constraint->flags}))
      refuse(c, parameter, "takes a regular expression");
  }
  if (str_starts(str_of(parameter), STR("qualified"))) add_qualified_shapes(c, node, constraint);
  if (strcmp(parameter, "closed") != 0) return;
  Terms allowed = list_of(c, one(c, node, "ignoredProperties"), "ignoredProperties");
  Terms properties = all(c, node, "property");
  VEC_EACH(property, &properties)
    if (one(c, *property, "path")) arena_push(c->arena, &allowed, one(c, *property, "path"));
  VEC_EACH(predicate, &allowed) term_set_add(&constraint->members, *predicate);
}

static void add_constraint(Compiler *c, Shape *shape, const Component *component,
                           const Term *term) {
  Constraint constraint = {component, term, value_of(term)};
  Parameter takes = component->takes;
  if (takes == TAKES_SWITCH && !is_true(term)) return;
  if (takes == TAKES_COUNT && constraint.value.type != VALUE_INTEGER)
    refuse(c, component->parameter, "takes an integer");
  if (takes == TAKES_SHAPE) arena_push(c->arena, &constraint.shapes, shape_of(c, term));
  Terms members = takes == TAKES_LIST || takes == TAKES_SHAPES
                      ? list_of(c, term, component->parameter)
                      : (Terms){0};
  VEC_EACH(member, &members) {
    if (takes == TAKES_LIST)
      term_set_add(&constraint.members, *member);
    else
      arena_push(c->arena, &constraint.shapes, shape_of(c, *member));
  }
  add_companions(c, shape->node, &constraint);
  arena_push(c->arena, &shape->constraints, constraint);
}

static void fill(Compiler *c, Shape *shape) {
  const Term *node = shape->node;
  if (is_true(one(c, node, "deactivated"))) return;
  shape->severity = one(c, node, "severity");
  shape->messages = all(c, node, "message");
  shape->path_node = one(c, node, "path");
  if (shape->path_node) shape->path = path_of(c, shape->path_node, 0);
  shape->nodes = all(c, node, "targetNode");
  shape->classes = all(c, node, "targetClass");
  shape->subjects_of = all(c, node, "targetSubjectsOf");
  shape->objects_of = all(c, node, "targetObjectsOf");
  Check in_shapes = {c->shacl, c->index};
  Term classes[] = {term_iri(STR(RDFS "Class")), term_iri(STR(OWL "Class"))};
  if (is_instance(&in_shapes, node, &classes[0]) || is_instance(&in_shapes, node, &classes[1]))
    arena_push(c->arena, &shape->classes, node);
  if (shape->nodes.len + shape->classes.len + shape->subjects_of.len + shape->objects_of.len)
    arena_push(c->arena, &c->shacl->targeting, shape);
  for (const Component *component = components; component->name; component++) {
    Terms values = all(c, node, component->parameter);
    VEC_EACH(value, &values) add_constraint(c, shape, component, *value);
  }
}

static bool compile(Compiler *c) {
  Shacl *shacl = c->shacl;
  VEC_EACH(triple, &shacl->graph->triples) {
    Str predicate = triple->predicate->text;
    if (str_is(predicate, SH "sparql") || str_is(predicate, SH "target") ||
        str_is(predicate, SH "validator"))
      refuse(c, predicate.ptr + strlen(SH), "is beyond SHACL Core, which is what wesp checks");
    bool is_declared = term_eq(triple->predicate, &shacl->type) &&
                       (term_is_iri(triple->object, STR(SH "NodeShape")) ||
                        term_is_iri(triple->object, STR(SH "PropertyShape")));
    if (is_declared || str_starts(predicate, STR(SH "target"))) shape_of(c, triple->subject);
  }
  for (size_t i = 0; i < shacl->shapes.len && !c->failed; i++) {
    const Term *node = shacl->shapes.items[i]->node;
    fill(c, shacl->shapes.items[i]);
    if (c->failed && node->kind == TERM_IRI)
      error_prefix(c->err, "in <%.*s>", STR_SHORT(node->text));
  }
  return !c->failed;
}

// A mistyped constraint would otherwise let everything pass. What is far from any is only named.
static bool check_vocabulary(const Graph *shapes, Error *err) {
  static const char known[] =
      "targetClass targetNode targetSubjectsOf targetObjectsOf target property node path "
      "inversePath "
      "alternativePath zeroOrMorePath oneOrMorePath zeroOrOnePath class datatype nodeKind minCount "
      "maxCount minExclusive minInclusive maxExclusive maxInclusive minLength maxLength pattern "
      "flags "
      "languageIn uniqueLang equals disjoint lessThan lessThanOrEquals not and or xone closed "
      "qualifiedValueShape qualifiedMinCount qualifiedMaxCount qualifiedValueShapesDisjoint in "
      "ignoredProperties hasValue severity message deactivated name description order group "
      "defaultValue declare prefix prefixes namespace shapesGraph suggestedShapesGraph entailment "
      "sparql select ask conforms result focusNode value resultPath resultSeverity resultMessage "
      "sourceShape sourceConstraint sourceConstraintComponent detail";
  VEC_EACH(triple, &shapes->triples) {
    if (!str_starts(triple->predicate->text, STR(SH))) continue;
    Nearest nearest = {.wanted = str_from(triple->predicate->text, strlen(SH))};
    if (nearest_among(&nearest, known)) continue;
    error_set(err, ERROR_INVALID, "SHACL Core has no property sh:%.*s", STR_SHORT(nearest.wanted));
    error_suggest(err, &nearest);
    if (nearest.distance <= 2) return false;
    log_line("%s", err->message);
  }
  return true;
}

Shacl *shacl_new(Graph *shapes, Error *err) {
  Shacl *shacl = NEW(Shacl);
  *shacl = (Shacl){1,
                   graph_retain(shapes),
                   {shapes->triples.items, shapes->triples.len},
                   .steps_left = SIZE_MAX,
                   .type = term_iri(STR(RDF "type")),
                   term_iri(STR(RDFS "subClassOf")),
                   calculator_new(STR("?a < ?b"), err),
                   calculator_new(STR("?a <= ?b"), err),
                   calculator_new(STR("REGEX(STR(?text), ?pattern, ?flags)"), err),
                   calculator_new(STR("LANGMATCHES(LANG(?text), ?range)"), err)};
  if (check_vocabulary(shapes, err) &&
      compile(&(Compiler){shacl, &shacl->arena, &shacl->index, .err = err}))
    return shacl;
  shacl_release(shacl);
  return NULL;
}

Shacl *shacl_retain(Shacl *shacl) {
  if (shacl) shacl->references++;
  return shacl;
}

void shacl_release(Shacl *shacl) {
  if (!shacl || --shacl->references) return;
  VEC_EACH(shape, &shacl->shapes)
    VEC_EACH(constraint, &(*shape)->constraints) term_set_free(&constraint->members);
  Calculator *calculators[] = {shacl->less, shacl->at_most, shacl->matches, shacl->has_language};
  for (size_t i = 0; i < COUNT_OF(calculators); i++) calculator_free(calculators[i]);
  term_set_free(&shacl->nodes);
  vec_free(&shacl->shapes);
  vec_free(&shacl->under_way);
  index_free(&shacl->index);
  arena_free(&shacl->arena);
  arena_free(&shacl->scratch);
  graph_release(shacl->graph);
  free(shacl);
}

bool shacl_has_targets(const Shacl *shacl) { return shacl->targeting.len > 0; }

const Graph *shacl_graph(const Shacl *shacl) { return shacl->graph; }
