// Taking elements in: checking, de-duplicating, naming, stamping and serialising them.
#include "node/stream.h"

#include "node/node.h"
#include "node/rejects.h"
#include "node/task.h"
#include "node/template.h"
#include "rdf/time.h"
#include "syntax/writer.h"

#include <inttypes.h>

#define DIGEST_SIZE 16 // hexadecimal digits, which precede the reply that is kept for a key

// Whether each line is by itself an element with a name and a time.
static bool is_line_for_line(const Elements *elements, Str text) {
  for (size_t i = 0; i < elements->list.len; i++) {
    const Element *element = &elements->list.items[i];
    if (element->line != i + 1 || element->time == NO_TIME || element->name->kind != TERM_IRI ||
        !str_ends(str_cut(&text, '\n'), STR("]}")))
      return false;
  }
  return text.ptr && !text.len;
}

Parsed *stream_parse_copy(Stream *stream, Buf *source, Error *err) {
  static const TimeRules as_written = {0};
  if (!stream->copy_reader)
    stream->copy_reader = reader_new(FORMAT_JSONLD, STR_NONE, (Loader){0}, &as_written);
  Parsed *parsed = parsed_new();
  parsed->is_verbatim = !stream->time_rules.predicate.ptr &&
                        reader_read_all(stream->copy_reader, FORMAT_JSONLD, buf_str(source),
                                        &parsed->elements, err) &&
                        is_line_for_line(&parsed->elements, buf_str(source));
  if (!parsed->is_verbatim) {
    parsed_release(parsed);
    return stream_parse(stream, FORMAT_JSONLD, source, err);
  }
  parsed->source = *source;
  *source = (Buf){0};
  return parsed;
}

static bool reject_record(void *self, Str record, const Error *reason) {
  Stream *stream = self;
  if (stream->unanswered_source) rejects_add(stream, stream->unanswered_source, record, reason);
  return stream->unanswered_source;
}

// What does not say that it is RDF goes through the stream's mapping, if it has one.
static Reader *reader_for(Stream *stream, Format format, Error *err) {
  if (format || !stream->settings.mapping) {
    if (!stream->reader)
      stream->reader = reader_new(format, str_of(stream->url),
                                  contexts_loader(&stream->node->contexts), &stream->time_rules);
    return stream->reader;
  }
  Mapping *mapping = stream->lifter ? NULL : stream_compile_mapping(stream, err);
  if (mapping) mapping_on_refusal(mapping, reject_record, stream);
  if (mapping) stream->lifter = mapping_reader(mapping, 0, &stream->time_rules, err);
  mapping_release(mapping);
  return stream->lifter;
}

Parsed *stream_parse(Stream *stream, Format format, Buf *source, Error *err) {
  Reader *reader = reader_for(stream, format, err);
  Parsed *parsed = parsed_new();
  if (!reader || !reader_read_all(reader, format, buf_str(source), &parsed->elements, err)) {
    parsed_release(parsed);
    return NULL;
  }
  parsed->source = *source;
  *source = (Buf){0};
  return parsed;
}

static bool check_size(const Stream *stream, const Element *element, Error *err) {
  size_t bound = ELEMENT_OVERHEAD + element->name->text.len;
  size_t naming = element->name->kind == TERM_BLANK ? 2 * strlen(stream->url) + 64 : 0;
  for (size_t i = 0; i < element->size; i++)
    bound += triple_size_bound(&element->triples[i]) + naming;
  if (bound <= ELEMENT_MAX_SIZE) return true;

  // Only writing it tells, so write a copy with the longest name that it could get.
  Arena scratch = {0};
  Element trial = *element;
  trial.triples = arena_copy(&scratch, element->triples, element->size * sizeof(Triple));
  if (trial.time == NO_TIME) trial.time = 1;
  if (naming) element_rename(&trial, element_mint(str_of(stream->url), INT64_MAX, &scratch));
  Buf text = {0};
  Writer writer = {FORMAT_JSONLD, .out = &text};
  bool fits = writer_add_element(&writer, &trial, err);
  writer_free(&writer);
  buf_free(&text);
  arena_free(&scratch);
  return fits;
}

static bool check(Stream *stream, const Intake *intake, Time now, Error *err) {
  if (intake->until > now)
    return fail(err, ERROR_INVALID, "'until' is in the future: this node's clock reads %s",
                timestamp_text(now).text);
  if (intake->parsed->is_verbatim) return true;
  // Another node has judged its own elements' times, and refusing one here would lose it.
  VEC_EACH(element, &intake->parsed->elements.list)
    if ((!intake->envelope && !stream->settings.forecast &&
         !element_check_skew(element, now, stream->settings.max_skew, err)) ||
        !check_size(stream, element, err))
      return false;
  if (intake->envelope || stream->remembers) return true;
  stream->remembers = log_recall(stream->log, &stream->repeats, err);
  if (!stream->remembers) repeats_free(&stream->repeats);
  return stream->remembers;
}

static void count_lateness(const Stream *stream, Time time, Time watermark, Receipt *receipt) {
  if (time >= watermark || stream->settings.forecast) return;
  receipt->late++;
  bool missed = false;
  VEC_EACH(task, &stream->readers)
    missed = missed || task_would_miss(*task, stream, time, watermark);
  receipt->missed += missed;
}

// Leaves in the list only the elements that are new, and returns their stamps.
static Stamp *drop_repeats(Stream *stream, Elements *elements, bool trusted, Time arrival) {
  enum { AHEAD = 8 };
  Element *list = elements->list.items;
  size_t count = elements->list.len;
  Stamp *stamps = arena_alloc(&elements->arena, count * sizeof *stamps);
  for (size_t i = 0; i < count; i++) {
    bool can_repeat = list[i].time != NO_TIME && !trusted && stream->settings.dedup;
    if (list[i].time == NO_TIME) list[i].time = arrival;
    stamps[i] = (Stamp){list[i].time, can_repeat ? element_fingerprint(&list[i]) : 0};
  }
  elements->list.len = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + AHEAD < count) repeats_prefetch(&stream->repeats, stamps[i + AHEAD]);
    if (!trusted && !repeats_add(&stream->repeats, stamps[i])) continue;
    stamps[elements->list.len] = stamps[i];
    list[elements->list.len++] = list[i];
  }
  return stamps;
}

static void serialise(const Stream *stream, Parsed *parsed, const Stamp *stamps, Batches *batches) {
  Elements *elements = &parsed->elements;
  Writer writer = {.format = FORMAT_JSONLD};
  Str lines = buf_str(&parsed->source);
  bool has_restricted_subscribers = stream->subscribers.first && stream->node->config->has_users;
  for (size_t i = 0; i < elements->list.len; i++) {
    Element *element = &elements->list.items[i];
    if (element->name->kind == TERM_BLANK)
      element_rename(element, element_mint(str_of(stream->url), stream->log->head.next + (int64_t)i,
                                           &elements->arena));
    Batch *batch = batches_open(batches, 0);
    if (!batch->stamps.len && (stream->readers.len || has_restricted_subscribers)) {
      batch->parsed = parsed_retain(parsed);
      batch->elements = element;
    }
    writer.out = &batch->text;
    Error err;
    Str line = parsed->is_verbatim ? str_cut(&lines, '\n') : STR_NONE;
    if (line.ptr)
      buf_add(&batch->text, (Str){line.ptr, line.len + 1});
    else if (!writer_add_element(&writer, element, &err))
      abort(); // its size has been checked
    vec_push(&batch->stamps, stamps[i]);
  }
  writer_free(&writer);
}

static void append_new(Stream *stream, const Intake *intake, Instant now, Append *append,
                       Receipt *receipt) {
  Elements *elements = &intake->parsed->elements;
  Timekeeper *keeper = &stream->keeper;
  size_t offered = elements->list.len;
  append->before = intake->envelope ? intake->envelope->before : keeper->mark;
  const Stamp *stamps =
      drop_repeats(stream, elements, intake->envelope != NULL, MAX(now.wall, append->before.time));
  serialise(stream, intake->parsed, stamps, &append->batches);

  *receipt = (Receipt){.accepted = (int64_t)elements->list.len,
                       .duplicates = (int64_t)(offered - elements->list.len)};
  Time earliest = TIME_MAX;
  Time latest = TIME_MIN;
  VEC_EACH(element, &elements->list) {
    earliest = MIN(earliest, element->time);
    latest = MAX(latest, element->time);
    count_lateness(stream, element->time, append->before.time, receipt);
  }
  // A forecast's stream keeps the time at which it is told, and not the time that it is told about.
  if (stream->settings.forecast) earliest = latest = now.wall;
  if (elements->list.len && !intake->envelope) timekeeper_take(keeper, earliest, latest, now);
  if (intake->until > TIME_MIN) keeper->mark.time = MAX(keeper->mark.time, intake->until + 1);
  append->after = intake->envelope ? intake->envelope->after : keeper->mark;
}

bool stream_take(Stream *stream, const Intake *intake, Buf *reply, Error *err) {
  Instant now = instant_now();
  stream_recover(stream);
  Log *log = stream->log;
  // Even a request that adds nothing is answered after a commit, since what it repeats may not be
  // on disk yet.
  Append append = {.before = log->head.mark,
                   .after = log->head.mark,
                   .arrival = now.wall,
                   .progress = intake->progress,
                   .done = intake->done,
                   .self = intake->self};
  char *earlier = NULL;
  bool ok = !intake->key || log_find_reply(log, intake->key, &earlier, err);
  ok =
      earlier ||
      (ok && check(stream, intake, now.wall, err) && template_enforce(stream, intake, reply, err) &&
       (!stream->settings.replaces_graphs ||
        graphs_take(&stream->node->graphs, stream_name(stream), &intake->parsed->elements, err)));
  char digest[DIGEST_SIZE + 1];
  snprintf(digest, sizeof digest, "%016" PRIx64, intake->digest);
  char *remembered = NULL;
  if (earlier) {
    ok = !strncmp(earlier, digest, DIGEST_SIZE) ||
         fail(err, ERROR_CONFLICT, "this Idempotency-Key was used for a different request");
    if (ok) buf_add_text(reply, earlier + DIGEST_SIZE);
  } else if (ok) {
    Receipt r;
    append_new(stream, intake, now, &append, &r);
    buf_printf(reply,
               "{\"accepted\":%" PRId64 ",\"duplicates\":%" PRId64 ",\"late\":%" PRId64
               ",\"missed\":%" PRId64 ",\"next\":%" PRId64 "}\n",
               r.accepted, r.duplicates, r.late, r.missed, log->head.next + r.accepted);
    append.key = intake->key;
    append.reply = remembered = intake->key ? mem_printf("%s%s", digest, buf_text(reply)) : NULL;
    const Receipt *t = &stream->totals;
    stream->totals = (Receipt){
        .duplicates = t->duplicates + r.duplicates, t->late + r.late, t->missed + r.missed};
  }
  if (ok) log_append(log, &append);
  free(remembered);
  free(earlier);
  parsed_release(intake->parsed);
  return ok;
}
