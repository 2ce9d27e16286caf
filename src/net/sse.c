#include "net/sse.h"

bool sse_next(SseReader *reader, Str *text) {
  if (reader->dispatched) reader->data.len = 0;
  reader->dispatched = false;
  while (!reader->dispatched) {
    Str rest = *text;
    Str value = str_cut(&rest, '\n');
    if (!rest.ptr) return false;
    *text = rest;
    if (str_ends(value, STR("\r"))) value.len--;
    reader->dispatched = !value.len && reader->data.len;
    Str field = str_cut(&value, ':');
    if (str_starts(value, STR(" "))) value = str_from(value, 1);
    if (str_is(field, "id")) {
      reader->id.len = 0;
      buf_add(&reader->id, value);
    } else if (str_is(field, "data")) {
      buf_add(&reader->data, value);
      buf_add_char(&reader->data, '\n');
    }
  }
  return true;
}

void sse_free(SseReader *reader) {
  buf_free(&reader->data);
  buf_free(&reader->id);
  *reader = (SseReader){0};
}
