#include "syntax/reader.h"

#include "rdf/time.h"

#define MESSAGE_CEILING GIB // or 48 times its size, which the largest of usual bodies need
#define ELEMENT_COST 384    // beyond its triples: its name, its stamp and the frame of its line
#define REREAD_COST 640     // of a triple, while its element's line is parsed again

#define EXPANDS "the elements expand to far more than the text's size"

struct Reader {
  const ReaderClass *class; // or NULL, and then the rest is used
  void *self;

  Parser *parser;
  const TimeRules *rules;
  Quads quads;

  // For TriG and N-Quads, where `quads` holds what has not become an element yet.
  Arena *held;
  VEC(size_t) lines;
  bool gather, yielded, misjudged;
};

static void free_held(void *arena) {
  arena_free(arena);
  free(arena);
}

Reader *reader_new(Format format, Str base, Loader loader, const TimeRules *rules) {
  Reader *reader = NEW(Reader);
  reader->parser = parser_new(&(ParserOptions){format, base, loader, .is_stream = true});
  reader->rules = rules;
  reader->held = NEW(Arena);
  return reader;
}

Reader *reader_of_class(const ReaderClass *class, void *self) {
  return mem_copy(&(Reader){class, self, .held = NEW(Arena)}, sizeof(Reader));
}

void reader_free(Reader *reader) {
  if (!reader) return;
  if (reader->class) reader->class->free(reader->self);
  parser_free(reader->parser);
  vec_free(&reader->quads);
  vec_free(&reader->lines);
  free_held(reader->held);
  free(reader);
}

void reader_restart(Reader *reader, Format format, bool gather) {
  if (reader->class)
    reader->class->restart(reader->self);
  else
    parser_restart(reader->parser, format);
  arena_free(reader->held);
  if (reader->quads.cap > MOST_QUADS_KEPT) {
    vec_free(&reader->quads);
    vec_free(&reader->lines);
  }
  reader->quads.len = reader->lines.len = 0;
  reader->gather = gather;
  reader->yielded = reader->misjudged = false;
}

bool reader_should_gather(const Reader *reader) { return reader->misjudged; }

bool reader_tell(const Reader *reader, ParserPosition *position) {
  return !reader->class && parser_tell(reader->parser, position);
}

void reader_seek(Reader *reader, ParserPosition position) { parser_seek(reader->parser, position); }

Reader *reader_twin(const Reader *reader) {
  const ParserOptions *options = parser_options(reader->parser);
  return reader_new(options->format, options->base, options->loader, reader->rules);
}

static QuadSpan held_span(const Reader *reader, size_t start, size_t count) {
  return (QuadSpan){reader->quads.items + start, count, reader->lines.items + start, 0};
}

// Gives the held terms to `out`, keeping copies of those of the quads from `used` on.
static void hand_over(Reader *reader, size_t used, Elements *out) {
  arena_defer(&out->arena, free_held, reader->held);
  reader->held = NEW(Arena);
  reader->yielded = true;
  vec_remove(&reader->quads, 0, used);
  vec_remove(&reader->lines, 0, used);
  VEC_EACH(quad, &reader->quads) *quad = quad_copy(reader->held, quad);
}

static bool yield_held(Reader *reader, InputState state, Elements *out, Error *err) {
  size_t before = out->list.len;
  size_t total = reader->quads.len;
  size_t used = 0;
  while (used < total && !reader->gather) {
    bool regular = false;
    size_t size =
        assemble_measure_run(reader->quads.items + used, total - used, reader->rules, &regular);
    if (used + size == total && state == INPUT_CONTINUES) break;
    if (regular && !assemble_elements(held_span(reader, used, size), reader->rules, out, err))
      return false;
    used += size;
    if (regular) continue;
    reader->gather = true;
    reader->misjudged = reader->yielded;
    out->list.len = before;
    used = 0;
  }
  if (reader->gather && state != INPUT_CONTINUES && total) {
    if (!assemble_elements(held_span(reader, 0, total), reader->rules, out, err)) return false;
    reader->gather = false;
    used = total;
  }
  if (used) hand_over(reader, used, out);
  return true;
}

static inline bool yield_skimmed(const Reader *reader, Skimmed *skimmed, Elements *out,
                                 Error *err) {
  Str written = skimmed->time;
  skimmed->time = STR_NONE;
  Time time = 0;
  if (!timestamp_parse(written, reader->rules->zone, &time, err)) {
    err->line = parser_line(reader->parser);
    return false;
  }
  vec_push(&out->list, (Element){skimmed->name, time, skimmed->triples, skimmed->count,
                                 skimmed->count, parser_line(reader->parser)});
  return true;
}

static bool yield_document(Reader *reader, Skimmed *skimmed, Elements *out, Error *err) {
  size_t before = out->list.len;
  QuadSpan span = {reader->quads.items, reader->quads.len, NULL, parser_line(reader->parser)};
  reader->quads.len = 0;
  if (skimmed->time.ptr ? !yield_skimmed(reader, skimmed, out, err)
                        : !assemble_elements(span, reader->rules, out, err))
    return false;
  if (out->list.len - before != 1 || parser_size(reader->parser) <= ELEMENT_MAX_SIZE) return true;
  return element_refuse_size(&vec_last(&out->list), err);
}

size_t elements_room(const Elements *elements, size_t ceiling) {
  return room_under(ceiling, elements->arena.size + elements->list.len * ELEMENT_COST);
}

static bool read_under(Reader *reader, const Interest *interest, Str *text, InputState state,
                       size_t ceiling, Elements *out, Error *err) {
  if (reader->class)
    return reader->class->read(reader->self, text, state == INPUT_ENDS, ceiling, out, err);
  Piece piece = {*text,
                 state == INPUT_ENDS,
                 &out->arena,
                 &reader->quads,
                 .err = err,
                 .interest = reader->rules->predicate.ptr ? NULL : interest,
                 .ceiling = ceiling};
  ParseResult result = parser_find(reader->parser, &piece);
  bool is_jsonld = parser_format(reader->parser) == FORMAT_JSONLD;
  piece.arena = is_jsonld ? &out->arena : reader->held;
  size_t budget = piece.arena->size + 2 * EXPANSION_RESERVE + expansion_allowed(text->len);
  while (result == PARSE_READ && (result = parser_next(reader->parser, &piece)) == PARSE_READ) {
    if (piece.arena->size > budget) return fail(err, ERROR_LIMIT, EXPANDS);
    if (ceiling && piece_room(&piece) <= out->list.len * ELEMENT_COST)
      return fail(err, ERROR_LIMIT, PAST_CEILING);
    if (is_jsonld && !yield_document(reader, &piece.skimmed, out, err)) return false;
    if (is_jsonld) elements_expect_more(out);
    while (reader->lines.len < reader->quads.len)
      vec_push(&reader->lines, parser_line(reader->parser));
  }
  *text = piece.text;
  return result != PARSE_FAILED && (is_jsonld || yield_held(reader, state, out, err));
}

bool reader_skim(Reader *reader, const Interest *interest, Str *text, InputState state,
                 Elements *out, Error *err) {
  return read_under(reader, interest, text, state, 0, out, err);
}

bool reader_read(Reader *reader, Str *text, InputState state, Elements *out, Error *err) {
  return reader_skim(reader, NULL, text, state, out, err);
}

bool reader_read_all(Reader *reader, Format format, Str text, Elements *out, Error *err) {
  reader_restart(reader, format, false);
  return reader_read(reader, &text, INPUT_ENDS, out, err);
}

static size_t spelled_size(const Term *term) { return term->text.len + term->tag.len + 4; }

// About what its triples come to in a line, where one long IRI may stand many times.
static size_t written_size(const Element *element) {
  size_t size = spelled_size(element->name);
  Triple last = {0};
  for (size_t i = 0; i < element->size; last = element->triples[i++]) {
    const Triple *triple = &element->triples[i];
    bool is_new = triple->subject != last.subject;
    size += spelled_size(triple->object) + (is_new ? spelled_size(triple->subject) : 0) +
            (is_new || triple->predicate != last.predicate ? spelled_size(triple->predicate) : 0);
  }
  return size;
}

static bool check_written(const Elements *elements, size_t size, size_t ceiling, Error *err) {
  size_t written = 0;
  bool can_be_reread = true;
  VEC_EACH(element, &elements->list) {
    written += written_size(element);
    can_be_reread &= element->size <= MESSAGE_CEILING / REREAD_COST;
  }
  if (written > EXPANSION_RESERVE + expansion_allowed(size)) return fail(err, ERROR_LIMIT, EXPANDS);
  return (can_be_reread && written < elements_room(elements, ceiling)) ||
         fail(err, ERROR_LIMIT, PAST_CEILING);
}

bool reader_read_message(Reader *reader, Format format, Str text, Elements *out, Error *err) {
  size_t size = text.len;
  size_t ceiling = MAX(MESSAGE_CEILING, 48 * size);
  reader_restart(reader, format, false);
  bool ok = read_under(reader, NULL, &text, INPUT_ENDS, ceiling, out, err);
  if (!ok || size > MIB) reader_restart(reader, format, false); // to let go of its memory
  return ok && check_written(out, size, ceiling, err);
}

Reader *reader_of_lines(void) {
  static const TimeRules as_written = {0};
  return reader_new(FORMAT_JSONLD, STR_NONE, (Loader){0}, &as_written);
}

bool elements_of_lines(Str lines, Elements *out, Error *err) {
  Reader *reader = reader_of_lines();
  bool ok = reader_read(reader, &lines, INPUT_ENDS, out, err);
  reader_free(reader);
  return ok;
}
