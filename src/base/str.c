#include "base/str.h"

#include "base/memory.h"

static int lower(int c) { return is_letter(c) ? c | 0x20 : c; }

int hex_value(int c) {
  if (is_digit(c)) return c - '0';
  return lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : -1;
}

bool str_eq_nocase(Str a, Str b) {
  if (a.len != b.len) return false;
  for (size_t i = 0; i < a.len; i++)
    if (lower(a.ptr[i]) != lower(b.ptr[i])) return false;
  return true;
}

int str_compare(Str a, Str b) {
  int order = a.len && b.len ? memcmp(a.ptr, b.ptr, MIN(a.len, b.len)) : 0;
  return order ? COMPARE(order, 0) : COMPARE(a.len, b.len);
}

const char *str_find(Str s, Str part) {
  if (!part.len) return s.ptr ? s.ptr : "";
  return s.len ? memmem(s.ptr, s.len, part.ptr, part.len) : NULL;
}

size_t str_count(Str s, char c) {
  size_t count = 0;
  for (const char *hit; s.len && (hit = memchr(s.ptr, c, s.len)); count++)
    s = str_between(hit + 1, str_end(s));
  return count;
}

Str str_trim(Str s) {
  while (s.len && is_space(s.ptr[0])) s = str_from(s, 1);
  while (s.len && is_space(s.ptr[s.len - 1])) s.len--;
  return s;
}

Str str_shorten(Str s, size_t max) {
  if (s.len <= max) return s;
  while (max && (s.ptr[max] & 0xC0) == 0x80) max--;
  return (Str){s.ptr, max};
}

Str str_cut(Str *rest, char separator) {
  Str whole = *rest;
  const char *hit = whole.len ? memchr(whole.ptr, separator, whole.len) : NULL;
  *rest = hit ? str_between(hit + 1, str_end(whole)) : STR_NONE;
  return hit ? str_between(whole.ptr, hit) : whole;
}

bool str_to_count(Str s, int64_t *count) {
  int64_t value = 0;
  for (size_t i = 0; i < s.len; i++)
    if (!is_digit(s.ptr[i]) || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, s.ptr[i] - '0', &value))
      return false;
  *count = value;
  return s.len > 0;
}

char *str_dup(Str s) {
  char *copy = mem_alloc(s.len + 1);
  if (s.len) memcpy(copy, s.ptr, s.len);
  copy[s.len] = '\0';
  return copy;
}

static size_t edit_distance(Str a, Str b) {
  enum { LONGEST = 255 };
  size_t row[LONGEST + 1];
  a.len = MIN(a.len, LONGEST);
  b.len = MIN(b.len, LONGEST);
  for (size_t j = 0; j <= b.len; j++) row[j] = j;
  for (size_t i = 0; i < a.len; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.len; j++) {
      size_t replace = diagonal + (lower(a.ptr[i]) != lower(b.ptr[j]));
      size_t insert = MIN(row[j], row[j + 1]) + 1;
      diagonal = row[j + 1];
      row[j + 1] = MIN(replace, insert);
    }
  }
  return row[b.len];
}

void nearest_offer(Nearest *nearest, Str candidate) {
  size_t distance = edit_distance(nearest->wanted, candidate);
  if (nearest->best.ptr && distance >= nearest->distance) return;
  nearest->best = candidate;
  nearest->distance = distance;
}

bool nearest_among(Nearest *nearest, const char *words) {
  for (Str rest = str_of(words); rest.len;)
    if (str_eq(str_cut(&rest, ' '), nearest->wanted)) return true;
  for (Str rest = str_of(words); rest.len;) nearest_offer(nearest, str_cut(&rest, ' '));
  return false;
}
