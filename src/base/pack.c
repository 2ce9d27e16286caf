#include "base/pack.h"

enum { MORE = 0x80 };

// Seven bits to a byte, with the sign lowest, so that small numbers of either sign are short.
void pack_int(Buf *out, int64_t value) {
  uint64_t bits = (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
  for (; bits >= MORE; bits >>= 7) buf_add_char(out, (char)(bits | MORE));
  buf_add_char(out, (char)bits);
}

void pack_wide(Buf *out, Int128 value) {
  pack_int(out, (int64_t)(value >> 64));
  pack_int(out, (int64_t)value);
}

void pack_str(Buf *out, Str text) {
  pack_int(out, (int64_t)text.len);
  buf_add(out, text);
}

int64_t unpack_int(Unpacker *in) {
  uint64_t bits = 0;
  for (size_t i = 0; i < in->rest.len && 7 * i < 64; i++) {
    uint8_t byte = (uint8_t)in->rest.ptr[i];
    bits |= (uint64_t)(byte & ~MORE) << 7 * i;
    if (byte & MORE) continue;
    in->rest = str_from(in->rest, i + 1);
    return (int64_t)(bits >> 1 ^ -(bits & 1));
  }
  unpack_give_up(in);
  return 0;
}

int64_t unpack_within(Unpacker *in, int64_t least, int64_t most) {
  int64_t value = unpack_int(in);
  if (value >= least && value <= most) return value;
  unpack_give_up(in);
  return least;
}

Int128 unpack_wide(Unpacker *in) {
  Uint128 high = (uint64_t)unpack_int(in);
  return (Int128)(high << 64 | (uint64_t)unpack_int(in));
}

Str unpack_str(Unpacker *in) {
  size_t size = (size_t)unpack_int(in);
  if (size > in->rest.len) {
    unpack_give_up(in);
    size = 0;
  }
  Str text = {in->rest.ptr, size};
  in->rest = str_from(in->rest, size);
  return text;
}
