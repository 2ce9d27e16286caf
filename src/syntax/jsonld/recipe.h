// The last step from a JSON scalar to an RDF term. The general processor decides a recipe for each
// scalar; a cached shape keeps the recipes and applies them to the next document's scalars.
#pragma once

#include "rdf/term.h"
#include "syntax/jsonld/context.h"

typedef enum { MAKE_LITERAL, MAKE_ID, MAKE_VOCAB, MAKE_TYPE } RecipeKind;

typedef struct {
  RecipeKind kind;
  const Context *context; // for an identifier
  Str datatype, language; // for a literal
} Recipe;

// False if the scalar gives no valid term, or is a type that would change the context.
MUST_USE bool recipe_apply(const Recipe *recipe, JsonKind kind, Str text, Arena *arena, Term *term);

// Given that the recipe made `term` of a scalar: how many of its first bytes settle that another
// which starts with them gives the same term with another ending. SIZE_MAX if none do.
size_t recipe_stem(const Recipe *recipe, JsonKind kind, Str text, const Term *term);

// For a relative identifier, that holds only of an ending for which this is true.
bool recipe_keeps_name(const Recipe *recipe, Str text, size_t stem);

// The IRI or blank node that an expanded identifier stands for.
MUST_USE bool identifier_term(Str expanded, Term *term);

// A term that the general processor made. If it followed from one scalar by a recipe, and that
// scalar decided nothing else, the scalar's `use` points here.
typedef struct {
  Term term;
  Recipe recipe;
  size_t number; // for the shape that is learning it
} Derived;

// The `use` of a value that had no effect, such as one whose key is not in the context.
extern const Derived derived_nothing;
