#include "syntax/parser.h"

#include "base/utf8.h"
#include "syntax/json.h"
#include "syntax/jsonld/jsonld.h"
#include "syntax/turtle/turtle.h"

typedef enum { AT_TOP, BEFORE_ITEM, AFTER_ITEM } Place;

struct Parser {
  ParserOptions options;
  Jsonld *jsonld;
  Turtle *turtle;
  bool is_in_turtle; // it has been started on this input
  Place place;
  size_t line, column; // how many have been passed
  size_t last_line, last_size;
};

Parser *parser_new(const ParserOptions *options) {
  Parser *parser = NEW(Parser);
  parser->options = *options;
  if (options->base.ptr) parser->options.base.ptr = str_dup(options->base);
  return parser;
}

void parser_free(Parser *parser) {
  if (!parser) return;
  jsonld_free(parser->jsonld);
  turtle_free(parser->turtle);
  free((void *)parser->options.base.ptr);
  free(parser);
}

void parser_restart(Parser *parser, Format format) {
  *parser = (Parser){parser->options, parser->jsonld, parser->turtle};
  parser->options.format = format;
}

Format parser_format(const Parser *parser) { return parser->options.format; }
size_t parser_line(const Parser *parser) { return parser->last_line; }
size_t parser_size(const Parser *parser) { return parser->last_size; }

const ParserOptions *parser_options(const Parser *parser) { return &parser->options; }

bool parser_tell(const Parser *parser, ParserPosition *position) {
  *position = (ParserPosition){parser->line, parser->column, (int)parser->place};
  return parser->options.format == FORMAT_JSONLD;
}

void parser_seek(Parser *parser, ParserPosition position) {
  parser->line = position.line;
  parser->column = position.column;
  parser->place = (Place)position.place;
}

static void skip(Parser *parser, Piece *piece) {
  bool ends_line = piece->text.ptr[0] == '\n';
  parser->line += ends_line;
  parser->column = ends_line ? 0 : parser->column + 1;
  piece->text = str_from(piece->text, 1);
}

static void skip_space(Parser *parser, Piece *piece) {
  for (;;) {
    while (piece->text.len && is_space(piece->text.ptr[0])) skip(parser, piece);
    // Files that were joined end to end may each have brought a byte-order mark.
    Str rest = utf8_skip_bom(piece->text);
    if (rest.len == piece->text.len) return;
    piece->text = rest;
  }
}

NOINLINE static ParseResult failed(const Parser *parser, Piece *piece) {
  if (piece->err->code == ERROR_TRUNCATED && !piece->last) {
    if (piece->text.len < DOCUMENT_MAX_SIZE) return PARSE_WAITING;
    error_set(piece->err, ERROR_LIMIT,
              "a document or statement is larger than the limit of %zu MiB",
              DOCUMENT_MAX_SIZE / MIB);
    piece->fault = piece->text.ptr;
  }
  while (piece->err->code == ERROR_TRUNCATED && piece->fault > piece->text.ptr &&
         is_space(piece->fault[-1]))
    piece->fault--;
  error_locate(piece->err, piece->text, piece->fault);
  if (piece->err->line == 1) piece->err->column += parser->column;
  piece->err->line += parser->line;
  return PARSE_FAILED;
}

static ParseResult refuse(const Parser *parser, Piece *piece, ErrorCode code, const char *message) {
  piece->fault = piece->text.ptr;
  error_set(piece->err, code, "%s", message);
  return failed(parser, piece);
}

// TriG too can start with a bracket or a brace, but then a term follows it.
static Format guess_format(Str text, bool last) {
  if (text.ptr[0] != '{' && text.ptr[0] != '[') return FORMAT_TRIG;
  Str rest = str_trim(str_from(text, 1));
  bool is_anonymous = text.ptr[0] == '[' && str_starts(rest, STR("]"));
  if (is_anonymous) rest = str_trim(str_from(rest, 1));
  if (!rest.len) return last ? FORMAT_JSONLD : FORMAT_UNKNOWN;
  if (is_anonymous && rest.ptr[0] == 'a') return FORMAT_TRIG;
  return is_one_of(rest.ptr[0], "<_:") ? FORMAT_TRIG : FORMAT_JSONLD;
}

// An array lists documents, unless it is itself one document in expanded form: bare node objects.
static ParseResult enter_array(Parser *parser, Piece *piece) {
  Arena scratch = {0};
  const Json *first = json_read_within(str_from(piece->text, 1), piece_room(piece), &scratch,
                                       &scratch, &piece->fault, piece->err);
  bool lists_documents =
      first && (json_member(first, STR("@context")) || json_member(first, STR("@graph")));
  arena_free(&scratch);
  if (!first && piece->err->code == ERROR_TRUNCATED) return failed(parser, piece);
  if (lists_documents) {
    skip(parser, piece);
    parser->place = BEFORE_ITEM;
  }
  return PARSE_READ;
}

NOINLINE ParseResult parser_find(Parser *parser, Piece *piece) {
  for (;;) {
    skip_space(parser, piece);
    if (!piece->text.len)
      return parser->place >= BEFORE_ITEM
                 ? refuse(parser, piece, ERROR_TRUNCATED, "the input ends before the array's ']'")
                 : PARSE_WAITING;
    if (!piece->last && piece->text.len < 3 && piece->text.ptr[0] == '\xEF') return PARSE_WAITING;
    if (!parser->options.format) parser->options.format = guess_format(piece->text, piece->last);
    if (parser->options.format == FORMAT_RDFXML)
      return refuse(parser, piece, ERROR_UNSUPPORTED,
                    "RDF/XML cannot hold a stream; use JSON-LD, TriG or N-Quads");
    if (parser->options.format != FORMAT_JSONLD)
      return parser->options.format ? PARSE_READ : PARSE_WAITING;
    char next = piece->text.ptr[0];
    if (parser->place == AFTER_ITEM) {
      if (next != ',' && next != ']')
        return refuse(parser, piece, ERROR_INVALID, "expected ',' or ']'");
      parser->place = next == ',' ? BEFORE_ITEM : AT_TOP;
      skip(parser, piece);
      continue;
    }
    if (next != '[' || parser->place == BEFORE_ITEM || !parser->options.is_stream)
      return PARSE_READ;
    ParseResult result = enter_array(parser, piece);
    if (result != PARSE_READ || parser->place != BEFORE_ITEM) return result;
  }
}

static bool read_document(Parser *parser, Piece *piece) {
  const ParserOptions *options = &parser->options;
  if (options->format != FORMAT_JSONLD) {
    if (!parser->turtle) parser->turtle = turtle_new();
    if (!parser->is_in_turtle) turtle_start(parser->turtle, options->format, options->base);
    parser->is_in_turtle = true;
    return turtle_read(parser->turtle, piece);
  }
  if (!parser->jsonld)
    parser->jsonld = jsonld_new(options->base, options->loader, options->is_stream);
  return jsonld_read(parser->jsonld, piece);
}

ParseResult parser_next(Parser *parser, Piece *piece) {
  if (parser->options.format == FORMAT_JSONLD && parser->place == AT_TOP &&
      str_starts(piece->text, STR("\n{"))) { // the usual case
    skip(parser, piece);
  } else {
    ParseResult found = parser_find(parser, piece);
    if (found != PARSE_READ) return found;
  }
  const char *start = piece->text.ptr;
  if (!read_document(parser, piece)) return failed(parser, piece);
  if (parser->place == BEFORE_ITEM) parser->place = AFTER_ITEM;
  Str read = str_between(start, piece->text.ptr);
  const char *line_end = piece->lines ? memrchr(read.ptr, '\n', read.len) : NULL;
  parser->last_line = parser->line + 1;
  parser->last_size = read.len;
  parser->line += piece->lines;
  parser->column = line_end ? (size_t)(str_end(read) - line_end - 1) : parser->column + read.len;
  return PARSE_READ;
}
