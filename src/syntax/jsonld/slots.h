// What a stencil is made of, for the files that learn it and read with it.
#pragma once

#include "syntax/jsonld/stencil.h"
#include "syntax/sample.h"

typedef struct {
  JsonKind kind;
  Variation seen;
  bool is_ignored;
  bool is_wanted; // by the plan for skimming
  Recipe recipe;

  // A scalar whose first `stem` bytes are the sample's gives a term like the sample's, with
  // `expansion` in their place. SIZE_MAX if only the recipe can tell.
  size_t stem;
  bool is_relative;
  Str sample, expansion;
  TermMould mould;
} Slot;

// Bytes that have never differed, and then the rest of a slot's scalar.
typedef struct {
  Str fixed;
  const Slot *slot;
  const Term **term;
  bool has_stem; // the fixed bytes include it
  Term spare;    // for one that is not wanted
} Hole;

// How to make just what is of interest in a document that is one usual element.
typedef struct {
  Interest interest;
  bool is_made, is_possible;
  Place name, time;
  uint32_t *quads; // the numbers of those that are wanted
  uint32_t quad_count, slot_count;
} SkimPlan;

struct Stencil {
  Str sample;
  size_t slot_count, hole_count, quad_count, lines;
  Slot *slots;
  Hole *holes;
  Str ending;         // after the last hole
  const Term **terms; // NULL, then the latest term of each slot, then the fixed terms
  QuadPlaces *quads;  // among them
  SkimPlan skim;
};

// To be called when more of the sample has been seen to vary.
void stencil_cut_holes(Stencil *stencil);
