#include "base/utf8.h"

#include "base/scan.h"

#include <utf8proc.h>

size_t utf8_decode(Str s, uint32_t *code) {
  utf8proc_int32_t decoded = 0;
  utf8proc_ssize_t size =
      utf8proc_iterate((const uint8_t *)s.ptr, (utf8proc_ssize_t)MIN(s.len, 4), &decoded);
  *code = (uint32_t)decoded;
  return size > 0 ? (size_t)size : 0;
}

bool utf8_encode(Buf *out, uint32_t code) {
  if (!utf8proc_codepoint_valid((utf8proc_int32_t)code)) return false;
  out->len += (size_t)utf8proc_encode_char((utf8proc_int32_t)code, (uint8_t *)buf_reserve(out, 4));
  return true;
}

static inline Bytes16 is_wide(Bytes16 c) { return c < 0; }

const char *utf8_find_invalid(Str s) {
  for (size_t i = 0; i < s.len;) {
    uint32_t code = 0;
    Str rest = str_from(s, i);
    size_t size = rest.ptr[0] & 0x80
                      ? utf8_decode(rest, &code)
                      : (size_t)(scan_until(rest.ptr, str_end(s), is_wide) - rest.ptr);
    if (!size) return rest.ptr;
    i += size;
  }
  return NULL;
}

size_t utf8_length(Str s) {
  size_t length = 0;
  for (size_t i = 0; i < s.len; i++) length += (s.ptr[i] & 0xC0) != 0x80;
  return length;
}

Str utf8_skip_bom(Str s) { return str_starts(s, STR("\xEF\xBB\xBF")) ? str_from(s, 3) : s; }
