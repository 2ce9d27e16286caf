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

const uint64_t powers_of_ten[20] = {1,
                                    10,
                                    100,
                                    1000,
                                    10000,
                                    100000,
                                    1000000,
                                    10000000,
                                    100000000,
                                    1000000000,
                                    10000000000,
                                    100000000000,
                                    1000000000000,
                                    10000000000000,
                                    100000000000000,
                                    1000000000000000,
                                    10000000000000000,
                                    100000000000000000,
                                    1000000000000000000,
                                    10000000000000000000U};

#define TENS(d) #d "0" #d "1" #d "2" #d "3" #d "4" #d "5" #d "6" #d "7" #d "8" #d "9"

void buf_add_padded(Buf *buf, uint64_t value, size_t width) {
  static const char pairs[] =
      TENS(0) TENS(1) TENS(2) TENS(3) TENS(4) TENS(5) TENS(6) TENS(7) TENS(8) TENS(9);
  size_t digits = MAX(digit_count(value), width);
  char *first = buf_reserve(buf, digits);
  char *at = first + digits;
  for (; at - first >= 8; value /= 100000000) {
    uint32_t low = (uint32_t)(value % 100000000);
    for (int i = 0; i < 4; i++, low /= 100) memcpy(at -= 2, pairs + low % 100 * 2, 2);
  }
  for (; at - first >= 2; value /= 100) memcpy(at -= 2, pairs + value % 100 * 2, 2);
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
