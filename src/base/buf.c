#include "base/buf.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void buf_grow(Buf *buf, size_t more) {
  buf->cap = MAX(buf->len + more + 1, buf->cap * 2 + 64);
  buf->ptr = mem_resize(buf->ptr, buf->cap);
}

void buf_free(Buf *buf) {
  free(buf->ptr);
  *buf = (Buf){0};
}

void buf_add_padded(Buf *buf, uint64_t value, size_t width) {
  size_t digits = 1;
  for (uint64_t limit = 10; digits < 20 && value >= limit; limit *= 10) digits++;
  digits = MAX(digits, width);
  char *first = buf_reserve(buf, digits);
  char *at = first + digits;
  for (; at - first >= 2; value /= 100) {
    unsigned pair = (unsigned)(value % 100);
    *--at = (char)('0' + pair % 10);
    *--at = (char)('0' + pair / 10);
  }
  if (at > first) *first = (char)('0' + value);
  buf->len += digits;
}

void buf_add_uint(Buf *buf, uint64_t value) { buf_add_padded(buf, value, 1); }

void buf_printf(Buf *buf, const char *format, ...) {
  for (size_t room = 128;;) {
    va_list args;
    va_start(args, format);
    int len = vsnprintf(buf_reserve(buf, room), room, format, args);
    va_end(args);
    if (len < 0) return;
    if ((size_t)len < room) {
      buf->len += (size_t)len;
      return;
    }
    room = (size_t)len + 1;
  }
}

void buf_drop(Buf *buf, size_t count) {
  if (!count) return;
  buf->len -= count;
  memmove(buf->ptr, buf->ptr + count, buf->len);
}

const char *buf_text(Buf *buf) {
  *buf_reserve(buf, 1) = '\0';
  return buf->ptr;
}

char *buf_take(Buf *buf) {
  buf_text(buf);
  char *text = buf->ptr;
  *buf = (Buf){0};
  return text;
}
