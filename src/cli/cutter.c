#include "cli/cutter.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include <unistd.h>

// Small enough that text and terms are still in the cache when they are used.
#define CHUNK_SIZE (256 * KIB)
#define RECORDS_CHUNK_SIZE (32 * KIB) // since a mapping makes many times as much of them
#define MAPPING_SIZE (2 * HUGE_PAGE)

// Where the last line that starts with a brace does, or else the end.
static size_t find_cut(Str text) {
  for (size_t len = text.len; len > 1;) {
    const char *brace = memrchr(text.ptr + 1, '{', len - 1);
    if (!brace) break;
    len = (size_t)(brace - text.ptr);
    if (brace[-1] == '\n') return len;
  }
  return text.len;
}

static void on_bus_error(UNUSED int number) {
  Str message = STR("wesp: a stream's file shrank, or its disk failed, while it was being read\n");
  UNUSED ssize_t written = write(STDERR_FILENO, message.ptr, message.len);
  _exit(EXIT_FAILURE);
}

static void unmap(void *self) {
  const Str *bytes = self;
  munmap((void *)bytes->ptr, bytes->len);
}

static bool map_next(Cutter *cutter) {
  size_t before = (size_t)cutter->at % HUGE_PAGE;
  int64_t offset = cutter->at - (int64_t)before;
  Str bytes = {NULL, MIN(MAPPING_SIZE, (size_t)(cutter->input->size - offset))};
  bytes.ptr = mmap(NULL, bytes.len, PROT_READ, MAP_SHARED, cutter->input->fd, offset);
  if (bytes.ptr == MAP_FAILED) return false;
  cache_release(cutter->mapping);
  cutter->mapping = cache_new();
  Arena *arena = &cutter->mapping->arena;
  arena_defer(arena, unmap, arena_copy(arena, &bytes, sizeof bytes));
  cutter->mapped = str_from(bytes, before);
  return true;
}

Cutter cutter_start(Input *input) {
  Cutter cutter = {input, input_has_records(input) ? RECORDS_CHUNK_SIZE : CHUNK_SIZE};
  if (input->size > (int64_t)CHUNK_SIZE && input_is_plain(input) && map_next(&cutter))
    signal(SIGBUS, on_bus_error);
  return cutter;
}

void cutter_free(Cutter *cutter) {
  cache_release(cutter->mapping);
  buf_free(&cutter->tail);
}

void cut_free(Cut *cut) {
  buf_free(&cut->room);
  arena_free(&cut->lease);
}

static bool cut_mapped(Cutter *cutter, Cut *cut, Error *err) {
  size_t left = (size_t)(cutter->input->size - cutter->at);
  size_t size = MIN(left, cutter->size);
  if (cutter->mapped.len < size && !map_next(cutter))
    return fail(err, ERROR_SYSTEM, "cannot read %s: %s", cutter->input->path, strerror(errno));
  arena_reset(&cut->lease);
  cache_lend(cutter->mapping, &cut->lease);
  cut->is_last = size == left;
  cut->text = (Str){cutter->mapped.ptr, size};
  if (!cut->is_last) cut->text.len = find_cut(cut->text);
  cutter->mapped = str_from(cutter->mapped, cut->text.len);
  cutter->at += (int64_t)cut->text.len;
  return true;
}

bool cutter_next(Cutter *cutter, Cut *cut, Error *err) {
  Buf *room = &cut->room;
  if (room->cap > 8 * CHUNK_SIZE) buf_free(room);
  if (cutter->mapping) return cut_mapped(cutter, cut, err);
  room->len = 0;
  buf_add(room, buf_str(&cutter->tail));
  bool ok = input_fetch(cutter->input, cutter->size, room, err);
  Str text = buf_str(room);
  cut->is_last = text.len == cutter->tail.len;
  cut->text = (Str){text.ptr, cut->is_last ? text.len : find_cut(text)};
  cutter->tail.len = 0;
  buf_add(&cutter->tail, str_from(text, cut->text.len));
  return ok;
}

double cutter_fraction(const Cutter *cutter) {
  return cutter->mapping ? (double)cutter->at / (double)cutter->input->size
                         : input_fraction(cutter->input);
}
