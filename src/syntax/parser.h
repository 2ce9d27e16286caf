// RDF in any syntax to quads, from input that may be split at any byte.
#pragma once

#include "syntax/format.h"
#include "syntax/loader.h"
#include "syntax/piece.h"

// Of one JSON-LD document or one Turtle statement, which must be in memory whole.
#define DOCUMENT_MAX_SIZE (256 * MIB)

typedef struct {
  Format format; // if unknown, the first bytes tell JSON-LD from the Turtle family
  Str base;
  Loader loader;
  // The input is a stream's: an array of documents is read one at a time, and what JSON-LD would
  // drop in silence is an error.
  bool is_stream;
} ParserOptions;

typedef struct Parser Parser;

typedef enum { PARSE_FAILED, PARSE_WAITING, PARSE_READ } ParseResult;

MUST_USE Parser *parser_new(const ParserOptions *options);
void parser_free(Parser *parser);
// Starts on a new input, keeping what is cached.
void parser_restart(Parser *parser, Format format);

// Reads one document or statement from the piece. PARSE_WAITING means that no whole one is there;
// what is left of the text must then be offered again, with more after it. Errors have their line.
MUST_USE ParseResult parser_next(Parser *parser, Piece *piece);

// Does only the first part of that: passes what precedes the next document or statement.
MUST_USE ParseResult parser_find(Parser *parser, Piece *piece);

// The format, once PARSE_READ has been returned.
Format parser_format(const Parser *parser);
// The line on which the last document or statement began, and its size.
size_t parser_line(const Parser *parser);
size_t parser_size(const Parser *parser);

// Where a parser of JSON-LD stands between documents, so that parts of an input can be read apart.
typedef struct {
  size_t line, column; // how many have been passed
  int place;           // in an array of documents
} ParserPosition;

// False for any other syntax.
MUST_USE bool parser_tell(const Parser *parser, ParserPosition *position);
void parser_seek(Parser *parser, ParserPosition position);
const ParserOptions *parser_options(const Parser *parser);
