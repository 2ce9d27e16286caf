// Reading what is sent to a stream: as RDF, through its mapping, or as another node's copy.
#include "node/stream.h"

#include "node/intake/rejects.h"
#include "node/node.h"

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
  if (!stream->copy_reader) stream->copy_reader = reader_of_lines();
  Parsed *parsed = parsed_new();
  parsed->is_verbatim = !stream->time_rules.predicate.ptr &&
                        reader_read_message(stream->copy_reader, FORMAT_JSONLD, buf_str(source),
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
  if (!reader || !reader_read_message(reader, format, buf_str(source), &parsed->elements, err)) {
    parsed_release(parsed);
    return NULL;
  }
  parsed->source = *source;
  *source = (Buf){0};
  return parsed;
}
