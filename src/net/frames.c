#include "net/frames.h"

#include "base/random.h"
#include "base/utf8.h"

enum { FINAL = 0x80, RESERVED = 0x70, MASKED = 0x80, SHORT = 125, MASK_SIZE = 4 };
enum { BROKEN_PROTOCOL = 1002, BAD_TEXT = 1007, TOO_LARGE = 1009 };

// Copies text that begins `offset` bytes into a payload.
static void add_masked(Buf *out, Str text, const uint8_t *mask, size_t offset) {
  uint8_t turned[8];
  for (size_t i = 0; i < sizeof turned; i++) turned[i] = mask[(offset + i) % MASK_SIZE];
  uint64_t key;
  memcpy(&key, turned, sizeof key);
  char *to = buf_reserve(out, text.len);
  size_t i = 0;
  for (uint64_t word; i + sizeof word <= text.len; i += sizeof word) {
    memcpy(&word, text.ptr + i, sizeof word);
    word ^= key;
    memcpy(to + i, &word, sizeof word);
  }
  for (; i < text.len; i++) to[i] = (char)(text.ptr[i] ^ turned[i % sizeof turned]);
  out->len += text.len;
}

static size_t length_size(uint8_t second) {
  return (second & ~MASKED) <= SHORT ? 0 : (second & ~MASKED) == SHORT + 1 ? 2 : 8;
}

static bool has_head(const FrameReader *reader) {
  uint8_t second = reader->head[1];
  return reader->head_size == 2 + length_size(second) + (second & MASKED ? MASK_SIZE : 0);
}

static bool refuse(Frame *frame, int code, const char *reason) {
  *frame = (Frame){FRAME_CLOSE, str_of(reason), code};
  return true;
}

// True if it is refused.
static bool begin_frame(FrameReader *reader, Frame *frame) {
  const uint8_t *head = reader->head;
  Opcode opcode = head[0] & 15;
  reader->taken = 0;
  reader->size = length_size(head[1]) ? 0 : head[1] & ~MASKED;
  for (size_t i = 0; i < length_size(head[1]); i++) reader->size = reader->size << 8 | head[2 + i];
  bool fits = opcode >= FRAME_CLOSE
                  ? opcode <= FRAME_PONG && head[0] & FINAL && reader->size <= SHORT
                  : opcode <= FRAME_BINARY && !opcode != !reader->begun;
  if (!fits || head[0] & RESERVED || !(head[1] & MASKED) == reader->from_client)
    return refuse(frame, BROKEN_PROTOCOL, "the WebSocket frames are not valid");
  if (opcode >= FRAME_CLOSE) {
    reader->control.len = 0;
    return false;
  }
  if (opcode) reader->begun = opcode, reader->message.len = 0;
  return reader->size > reader->limit - reader->message.len &&
         refuse(frame, TOO_LARGE, "the message is larger than the limit");
}

static bool is_close_code(int code) {
  return (code >= 1000 && code <= 1014 && (code < 1004 || code > 1006)) ||
         (code >= 3000 && code < 5000);
}

static bool finish(Frame *frame, Opcode opcode, Str data) {
  *frame = (Frame){opcode, data};
  bool has_code = opcode == FRAME_CLOSE && data.len;
  if (has_code && (data.len < 2 || !is_close_code(frame_close_code(data))))
    return refuse(frame, BROKEN_PROTOCOL, "the close code is not valid");
  if ((has_code || opcode == FRAME_TEXT) && utf8_find_invalid(str_from(data, has_code ? 2 : 0)))
    return refuse(frame, BAD_TEXT, "the text is not UTF-8");
  return true;
}

bool frames_next(FrameReader *reader, Str *bytes, Frame *frame) {
  for (;;) {
    while (!has_head(reader) && bytes->len) {
      reader->head[reader->head_size++] = (uint8_t)bytes->ptr[0];
      *bytes = str_from(*bytes, 1);
      if (has_head(reader) && begin_frame(reader, frame)) return true;
    }
    if (!has_head(reader)) break;
    Opcode opcode = reader->head[0] & 15;
    Buf *payload = opcode >= FRAME_CLOSE ? &reader->control : &reader->message;
    Str part = {bytes->ptr, MIN(bytes->len, reader->size - reader->taken)};
    *bytes = str_from(*bytes, part.len);
    if (reader->from_client)
      add_masked(payload, part, reader->head + reader->head_size - MASK_SIZE, reader->taken);
    else
      buf_add(payload, part);
    if ((reader->taken += part.len) < reader->size) return false;
    reader->head_size = 0;
    if (!(reader->head[0] & FINAL)) continue;
    if (opcode < FRAME_CLOSE) opcode = reader->begun, reader->begun = FRAME_MORE;
    return finish(frame, opcode, buf_str(payload));
  }
  if (!reader->begun) buf_free(&reader->message); // so that an idle connection holds nothing
  return false;
}

void frames_free(FrameReader *reader) {
  buf_free(&reader->message);
  buf_free(&reader->control);
}

int frame_close_code(Str data) {
  return data.len < 2 ? 0 : (uint8_t)data.ptr[0] << 8 | (uint8_t)data.ptr[1];
}

void frame_write_header(Buf *out, Opcode opcode, size_t size) {
  int extra = size <= SHORT ? 0 : size <= UINT16_MAX ? 2 : 8;
  buf_add_char(out, (char)(FINAL | opcode));
  buf_add_char(out, (char)(!extra ? size : extra == 2 ? SHORT + 1 : SHORT + 2));
  while (extra--) buf_add_char(out, (char)(size >> 8 * extra));
}

void frame_write(Buf *out, Opcode opcode, Str data, bool from_client) {
  size_t start = out->len;
  frame_write_header(out, opcode, data.len);
  if (!from_client) {
    buf_add(out, data);
    return;
  }
  uint8_t mask[MASK_SIZE];
  random_bytes(mask, sizeof mask);
  out->ptr[start + 1] = (char)(out->ptr[start + 1] | MASKED);
  buf_add(out, (Str){(const char *)mask, sizeof mask});
  add_masked(out, data, mask, 0);
}
