#include "net/message.h"

Str fields_get(const Fields *fields, const char *name) {
  VEC_EACH(field, fields)
    if (str_eq_nocase(field->name, str_of(name))) return field->value;
  return STR_NONE;
}

bool header_lists(Str header, const char *word) {
  while (header.ptr)
    if (str_eq_nocase(str_trim(str_cut(&header, ',')), str_of(word))) return true;
  return false;
}

void message_start(Message *message, enum http_parser_type type) {
  arena_reset(&message->arena);
  buf_free(&message->body);
  *message = (Message){.arena = message->arena,
                       .partial = {message->partial.ptr, 0, message->partial.cap}};
  http_parser_init(&message->parser, type);
  message->parser.data = message;
}

void message_free(Message *message) {
  arena_free(&message->arena);
  buf_free(&message->body);
  buf_free(&message->partial);
}

static void finish_partial(Message *message) {
  Str text = arena_str(&message->arena, str_trim(buf_str(&message->partial)));
  message->partial.len = 0;
  if (message->state == IN_TARGET)
    message->target = text;
  else if (message->state == IN_NAME)
    arena_push(&message->arena, &message->headers, (Field){text, STR("")});
  else
    vec_last(&message->headers).value = text;
}

static int add_to_partial(http_parser *parser, unsigned state, const char *at, size_t len) {
  Message *message = parser->data;
  if (message->state >= HEAD_READ) return 0; // trailers
  if (message->state != state) finish_partial(message);
  message->state = state;
  buf_add(&message->partial, (Str){at, len});
  return 0;
}

static int on_target(http_parser *parser, const char *at, size_t len) {
  return add_to_partial(parser, IN_TARGET, at, len);
}
static int on_name(http_parser *parser, const char *at, size_t len) {
  return add_to_partial(parser, IN_NAME, at, len);
}
static int on_value(http_parser *parser, const char *at, size_t len) {
  return add_to_partial(parser, IN_VALUE, at, len);
}

static int on_head(http_parser *parser) {
  Message *message = parser->data;
  finish_partial(message);
  bool sized = parser->flags & F_CONTENTLENGTH;
  message->state = sized && parser->content_length > HTTP_MAX_BODY ? TOO_LARGE : HEAD_READ;
  if (sized && message->state != TOO_LARGE) buf_reserve(&message->body, parser->content_length);
  http_parser_pause(parser, true);
  return 0;
}

static int on_body(http_parser *parser, const char *at, size_t len) {
  Message *message = parser->data;
  if (message->body.len + len > HTTP_MAX_BODY)
    message->state = TOO_LARGE;
  else
    buf_add(&message->body, (Str){at, len});
  return message->state == TOO_LARGE;
}

static int on_end(http_parser *parser) {
  ((Message *)parser->data)->state = BODY_READ;
  http_parser_pause(parser, true);
  return 0;
}

MessageProgress message_read(Message *message, Str *bytes, Error *err) {
  static const http_parser_settings settings = {.on_url = on_target,
                                                .on_header_field = on_name,
                                                .on_header_value = on_value,
                                                .on_headers_complete = on_head,
                                                .on_body = on_body,
                                                .on_message_complete = on_end};
  if (!bytes->len) return MESSAGE_PARTIAL; // which the parser would take for the end of the input
  *bytes =
      str_from(*bytes, http_parser_execute(&message->parser, &settings, bytes->ptr, bytes->len));
  enum http_errno status = HTTP_PARSER_ERRNO(&message->parser);
  if (message->state == TOO_LARGE)
    error_set(err, ERROR_LIMIT,
              "the body is larger than the limit of %zu MiB; send it in parts, as wesp pub does",
              HTTP_MAX_BODY / MIB);
  else if (status == HPE_HEADER_OVERFLOW)
    error_set(err, ERROR_LIMIT, "the URL and headers are larger than the limit of %d KiB",
              HTTP_MAX_HEADER_SIZE / 1024);
  else if (status != HPE_OK && status != HPE_PAUSED)
    error_set(err, ERROR_INVALID, "this is not valid HTTP: %s", http_errno_description(status));
  else if (status == HPE_OK)
    return MESSAGE_PARTIAL;
  else
    return http_parser_pause(&message->parser, false),
           message->state == BODY_READ ? MESSAGE_WHOLE : MESSAGE_HEAD;
  return MESSAGE_FAILED;
}
