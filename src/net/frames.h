// The frames of RFC 6455: bytes, split anywhere, to whole messages; and back.
#pragma once

#include "base/buf.h"

typedef enum {
  FRAME_MORE,
  FRAME_TEXT,
  FRAME_BINARY,
  FRAME_CLOSE = 8,
  FRAME_PING,
  FRAME_PONG,
} Opcode;

// Start from {.from_client, .limit}.
typedef struct {
  bool from_client;
  size_t limit; // of a message

  uint8_t head[14];
  size_t head_size;     // so far
  uint64_t size, taken; // of the payload
  Opcode begun;         // of a message that has more to come
  Buf message, control;
} FrameReader;

typedef struct {
  Opcode opcode;
  Str data;       // lasts until the next call
  int close_code; // if the peer broke the protocol, and then `data` says how
} Frame;

// Removes from `bytes` a message or control frame, or else all of them and is false.
bool frames_next(FrameReader *reader, Str *bytes, Frame *frame);
void frames_free(FrameReader *reader);
// From the data of a close frame; 0 if it has none.
int frame_close_code(Str data);

// A server's frames are the same for every client, so they can be made once and written to each.
void frame_write_header(Buf *out, Opcode opcode, size_t size);
void frame_write(Buf *out, Opcode opcode, Str data, bool from_client);
