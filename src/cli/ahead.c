// A file's chunks are fetched in order and settled in order. In between, each may be parsed by
// itself, on the guess that it does start with a document. Settling keeps that work if the guess
// proves right, and otherwise, as for every other syntax, gives the text to the input's own reader,
// which alone reports errors.
#include "cli/ahead.h"

#define CHUNKS_A_WORKER 4

typedef struct {
  Portion portion;
  Cut cut;
  bool is_fetched;         // and any guess has been made
  bool is_guessed;         // without error
  ParserPosition from, to; // of the guess
  size_t used;             // by it
  bool failed;
  Error err;
} Chunk;

struct Ahead {
  Crew *crew;
  Input *input;
  const Interest *interest;
  Sift *sift;

  void *self;
  Chunk *chunks; // a ring
  size_t size;
  Reader **guessers; // for each worker, once the input is known to suit them

  // Under the crew's lock.
  size_t fetched, settled, taken, released; // counts of chunks
  bool fetching, settling;
  bool is_exhausted, is_over; // nothing more is to be fetched; nor settled
  bool may_guess;
  ParserPosition likely; // at the start of a chunk

  Cutter cutter; // for whoever is fetching
  Buf rest;      // for whoever is settling: what the reader has yet to use
  size_t enough; // of that, to be worth offering again
};

static Chunk *chunk_at(const Ahead *ahead, size_t number) {
  return &ahead->chunks[number % ahead->size];
}

static void fetch(Ahead *ahead, Chunk *chunk) {
  elements_clear(&chunk->portion.elements);
  chunk->failed = !cutter_next(&ahead->cutter, &chunk->cut, &chunk->err);
  chunk->portion.ended = chunk->cut.is_last;
  if (!ahead->input->sorter) chunk->portion.fraction = cutter_fraction(&ahead->cutter);
}

static bool parse(const Ahead *ahead, Reader *reader, Chunk *chunk) {
  Str text = chunk->cut.text;
  bool ok = reader_skim(reader, ahead->interest, &text,
                        chunk->portion.ended ? INPUT_ENDS : INPUT_CONTINUES,
                        &chunk->portion.elements, &chunk->err);
  chunk->used = chunk->cut.text.len - text.len;
  return ok;
}

static bool guess(const Ahead *ahead, Reader *guesser, Chunk *chunk) {
  reader_restart(guesser, FORMAT_JSONLD, false);
  reader_seek(guesser, chunk->from);
  return parse(ahead, guesser, chunk) && reader_tell(guesser, &chunk->to);
}

static void fetch_next(Ahead *ahead, size_t worker) {
  Chunk *chunk = chunk_at(ahead, ahead->fetched++);
  ahead->fetching = true;
  chunk->is_fetched = chunk->is_guessed = false;
  crew_unlock(ahead->crew);
  fetch(ahead, chunk);
  crew_lock(ahead->crew);
  ahead->fetching = false;
  ahead->is_exhausted = chunk->failed || chunk->portion.ended;
  if (ahead->may_guess && !chunk->failed) {
    chunk->from = ahead->likely;
    crew_announce(ahead->crew);
    crew_unlock(ahead->crew);
    chunk->is_guessed = guess(ahead, ahead->guessers[worker], chunk);
    crew_lock(ahead->crew);
  }
  chunk->is_fetched = true;
}

static bool keep_guess(Ahead *ahead, Chunk *chunk) {
  ParserPosition now;
  if (!chunk->is_guessed || ahead->rest.len || !reader_tell(ahead->input->reader, &now) ||
      now.column || now.place != chunk->from.place)
    return false;
  VEC_EACH(element, &chunk->portion.elements.list) element->line += now.line;
  chunk->to.line += now.line;
  reader_seek(ahead->input->reader, chunk->to);
  return true;
}

static bool find_elements(Ahead *ahead, Chunk *chunk) {
  if (!keep_guess(ahead, chunk)) {
    elements_clear(&chunk->portion.elements);
    if (ahead->rest.len) {
      buf_add(&ahead->rest, chunk->cut.text);
      if (ahead->rest.len < ahead->enough && !chunk->portion.ended) return true;
      buf_swap(&ahead->rest, &chunk->cut.room);
      chunk->cut.text = buf_str(&chunk->cut.room);
    }
    if (!parse(ahead, ahead->input->reader, chunk)) return false;
  }
  ahead->rest.len = 0;
  buf_add(&ahead->rest, str_from(chunk->cut.text, chunk->used));
  // Doubling keeps a long document from being scanned once for each chunk.
  ahead->enough = MIN(2 * ahead->rest.len, DOCUMENT_MAX_SIZE);
  return true;
}

static bool settle(Ahead *ahead, Chunk *chunk) {
  Input *input = ahead->input;
  Portion *portion = &chunk->portion;
  if (!find_elements(ahead, chunk)) return input_blame(input, &chunk->err);
  input_note(input, &portion->elements);
  if (input->sorter) portion->fraction = input_fraction(input);
  portion->is_unsound = input->disordered || input->scattered;
  if (portion->is_unsound) portion->elements.list.len = 0;
  return ahead->sift(ahead->self, &portion->elements, &chunk->err) ||
         input_blame(input, &chunk->err);
}

static void settle_next(Ahead *ahead) {
  Chunk *chunk = chunk_at(ahead, ahead->settled);
  ahead->settling = true;
  crew_unlock(ahead->crew);
  chunk->failed = chunk->failed || !settle(ahead, chunk);
  crew_lock(ahead->crew);
  ahead->settling = false;
  ahead->settled++;
  ahead->is_over = chunk->failed || chunk->portion.ended || chunk->portion.is_unsound;
  Reader *reader = ahead->input->reader;
  ahead->may_guess = ahead->size > 1 && !ahead->rest.len && reader_tell(reader, &ahead->likely);
  ahead->likely.line = ahead->likely.column = 0;
  for (size_t i = 0; ahead->may_guess && i < crew_size(ahead->crew) && !ahead->guessers[i]; i++)
    ahead->guessers[i] = reader_twin(reader);
}

static ChoreResult work(void *self, size_t worker) {
  Ahead *ahead = self;
  if (ahead->is_over) return CHORE_IDLE;
  bool has_room = !ahead->is_exhausted && ahead->fetched - ahead->released < ahead->size;
  if (!ahead->settling && ahead->settled < ahead->fetched &&
      chunk_at(ahead, ahead->settled)->is_fetched)
    settle_next(ahead);
  else if (has_room && !ahead->fetching)
    fetch_next(ahead, worker);
  else
    return has_room ? CHORE_BLOCKED : CHORE_IDLE;
  return CHORE_DONE;
}

Ahead *ahead_new(Crew *crew, Input *input, const Interest *interest, Sift *sift, void *self) {
  size_t workers = crew_size(crew);
  size_t size = workers > 1 ? workers * CHUNKS_A_WORKER : 1;
  Ahead *ahead = NEW(Ahead);
  *ahead = (Ahead){crew,
                   input,
                   interest,
                   sift,
                   self,
                   mem_zeroed(size, sizeof(Chunk)),
                   size,
                   mem_zeroed(workers, sizeof(Reader *)),
                   .cutter = cutter_start(input)};
  input->rules.splits = input->splits;
  crew_assign(crew, work, ahead);
  return ahead;
}

void ahead_free(Ahead *ahead) {
  if (!ahead) return;
  for (size_t i = 0; i < ahead->size; i++) {
    elements_free(&ahead->chunks[i].portion.elements);
    cut_free(&ahead->chunks[i].cut);
  }
  for (size_t i = 0; i < crew_size(ahead->crew); i++) reader_free(ahead->guessers[i]);
  cutter_free(&ahead->cutter);
  buf_free(&ahead->rest);
  free(ahead->guessers);
  free(ahead->chunks);
  free(ahead);
}

const Portion *ahead_next(Ahead *ahead, Error *err) {
  crew_lock(ahead->crew);
  ahead->released = ahead->taken;
  // Helpers are woken for several chunks at a time.
  if (ahead->settled - ahead->taken <= ahead->size / 2) crew_wake(ahead->crew);
  while (ahead->settled == ahead->taken) crew_help(ahead->crew, work, ahead);
  const Chunk *chunk = chunk_at(ahead, ahead->taken++);
  if (ahead->settled < ahead->fetched && ahead->settled - ahead->taken < ahead->size / 2)
    crew_wake(ahead->crew);
  crew_unlock(ahead->crew);
  if (chunk->failed) *err = chunk->err;
  return chunk->failed ? NULL : &chunk->portion;
}

void ahead_keep(Ahead *ahead, Elements *elements, Cut *text) {
  Chunk *chunk = chunk_at(ahead, ahead->taken - 1);
  Elements spent = *elements;
  *elements = chunk->portion.elements;
  chunk->portion.elements = spent;
  Cut used = *text;
  *text = chunk->cut;
  chunk->cut = used;
}
