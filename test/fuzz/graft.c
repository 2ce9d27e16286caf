#include "graft.h"

#include "base/random.h"
#include "base/str.h"

enum { KEPT = 512, MAX_PART = 255 };

static const char starts[] = "({[<\"?0aA";
static const char ends[] = ")}]>\"";

typedef struct {
  char text[MAX_PART];
  uint8_t len;
} Part;

static Part parts[sizeof starts][KEPT];

static const char *const edges[] = {"0",
                                    "-1",
                                    "0.000001",
                                    "32",
                                    "2147483648",
                                    "4294967296",
                                    "9223372036854775807",
                                    "1e308",
                                    "170141183460469231731687303715884105727",
                                    "99999999999999999999.999999999999999999"};

static const char *kind_of(char c) {
  if (is_alnum(c)) return strchr(starts, is_digit(c) ? '0' : c >= 'a' ? 'a' : 'A');
  return c ? strchr(starts, c) : NULL;
}

// The part that starts here, or nothing.
static Str part_at(Str text, size_t at) {
  char first = text.ptr[at];
  const char *kind = kind_of(first);
  if (!kind || (at && is_alnum(first) && is_alnum(text.ptr[at - 1]))) return STR_NONE;
  size_t end = at + 1;
  if (kind - starts >= (int)strlen(ends)) {
    while (end < text.len && (is_alnum(text.ptr[end]) || text.ptr[end] == '_')) end++;
    return (Str){text.ptr + at, end - at};
  }
  if (first == '"' && at && is_alnum(text.ptr[at - 1])) return STR_NONE; // it closes a string
  for (size_t depth = 1; end < text.len; end++) {
    depth += text.ptr[end] == ends[kind - starts] ? -1 : text.ptr[end] == first;
    if (!depth) return (Str){text.ptr + at, end + 1 - at};
  }
  return STR_NONE;
}

static Str any_part(Str text, uint64_t *random) {
  Str part = STR_NONE;
  for (int i = 0; text.len && !part.len && i < 64; i++)
    part = part_at(text, random_next(random) % text.len);
  return part;
}

static Part *any_like(Str part, uint64_t *random) {
  return &parts[kind_of(part.ptr[0]) - starts][random_next(random) % KEPT];
}

size_t graft(char *text, size_t size, size_t room, uint64_t *random) {
  for (int i = 0; i < 8; i++) {
    Str part = any_part((Str){text, size}, random);
    if (!part.len || part.len > MAX_PART) continue;
    Part *kept = any_like(part, random);
    memcpy(kept->text, part.ptr, kept->len = (uint8_t)part.len);
  }
  Str old = any_part((Str){text, size}, random);
  if (!old.len) return size;
  const Part *other = any_like(old, random);
  Str new = {other->text, other->len};
  if (is_digit(old.ptr[0]) && random_next(random) % 2)
    new = str_of(edges[random_next(random) % COUNT_OF(edges)]);
  if (size - old.len + new.len > room) return size;
  char *at = text + (old.ptr - text);
  memmove(at + new.len, at + old.len, (size_t)(text + size - str_end(old)));
  memcpy(at, new.ptr, new.len);
  return size - old.len + new.len;
}
