// Lines are sorted in memory a run at a time. The runs go to one temporary file, and are merged as
// they are read.
#include "store/sorter.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

#define RUN_SIZE (16 * MIB)
#define BLOCK_SIZE (64 * KIB) // of reads and writes

// It precedes each line.
typedef struct {
  Time time;
  size_t size;
} Header;

typedef struct {
  off_t start, next, end; // in the file
  Buf block;
  size_t used; // of that
  Header head; // of the line that follows
} Run;

struct Sorter {
  int file;
  off_t size;
  Buf lines; // of the run that is being gathered
  TimeKeys keys;
  VEC(Run) runs;
  bool is_merging;
  TimeKeys heap; // of the runs that have more, with the earliest first
};

static bool precedes(const TimeKey *a, const TimeKey *b) {
  return a->time < b->time || (a->time == b->time && a->place < b->place);
}

static int compare_keys(const void *a, const void *b) { return precedes(b, a) - precedes(a, b); }

void time_keys_sort(TimeKeys *keys) {
  if (keys->len) qsort(keys->items, keys->len, sizeof *keys->items, compare_keys);
}

Sorter *sorter_new(Error *err) {
  int file = file_temporary(err);
  return file < 0 ? NULL : mem_copy(&(Sorter){file}, sizeof(Sorter));
}

void sorter_free(Sorter *sorter) {
  if (!sorter) return;
  close(sorter->file);
  buf_free(&sorter->lines);
  vec_free(&sorter->keys);
  VEC_EACH(run, &sorter->runs) buf_free(&run->block);
  vec_free(&sorter->runs);
  vec_free(&sorter->heap);
  free(sorter);
}

static bool write_run(Sorter *sorter, Error *err) {
  time_keys_sort(&sorter->keys);
  Buf block = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < sorter->keys.len; i++) {
    const char *record = sorter->lines.ptr + sorter->keys.items[i].place;
    Header header;
    memcpy(&header, record, sizeof header);
    buf_add(&block, (Str){record, sizeof header + header.size});
    if (block.len < 4 * BLOCK_SIZE && i + 1 < sorter->keys.len) continue;
    ok = file_write(sorter->file, buf_str(&block), err);
    block.len = 0;
  }
  buf_free(&block);
  if (!ok) error_prefix(err, "sorting in %s", file_temporary_folder());
  off_t start = sorter->size;
  sorter->size += (off_t)sorter->lines.len;
  vec_push(&sorter->runs, (Run){start, .end = sorter->size});
  sorter->lines.len = sorter->keys.len = 0;
  return ok;
}

bool sorter_add(Sorter *sorter, Time time, Str line, Error *err) {
  vec_push(&sorter->keys, (TimeKey){time, sorter->lines.len});
  buf_add(&sorter->lines, (Str){(const char *)&(Header){time, line.len}, sizeof(Header)});
  buf_add(&sorter->lines, line);
  return sorter->lines.len < RUN_SIZE || write_run(sorter, err);
}

// Copies the run's next bytes, a block at a time so that a long line costs the run no memory.
static bool take(const Sorter *sorter, Run *run, void *to, size_t size, Error *err) {
  for (size_t done = 0; done < size;) {
    if (run->used == run->block.len) {
      run->used = run->block.len = 0;
      size_t wanted = MIN(BLOCK_SIZE, (size_t)(run->end - run->next));
      ssize_t got = pread(sorter->file, buf_reserve(&run->block, wanted), wanted, run->next);
      if (got <= 0)
        return fail(err, ERROR_SYSTEM, "cannot read a temporary file: %s",
                    strerror(got ? errno : EIO));
      run->block.len = (size_t)got;
      run->next += got;
    }
    size_t part = MIN(size - done, run->block.len - run->used);
    memcpy((char *)to + done, run->block.ptr + run->used, part);
    run->used += part;
    done += part;
  }
  return true;
}

static bool start_merging(Sorter *sorter, Error *err) {
  if (sorter->keys.len && !write_run(sorter, err)) return false;
  buf_free(&sorter->lines);
  vec_free(&sorter->keys);
  sorter->heap.len = 0;
  VEC_EACH(run, &sorter->runs) {
    run->next = run->start;
    run->used = run->block.len = 0;
    if (!take(sorter, run, &run->head, sizeof run->head, err)) return false;
    vec_push(&sorter->heap, (TimeKey){run->head.time, sorter->heap.len});
  }
  time_keys_sort(&sorter->heap);
  sorter->is_merging = true;
  return true;
}

static void replace_first(TimeKeys *heap, TimeKey key) {
  size_t at = 0;
  for (size_t child = 1; child < heap->len; at = child, child = 2 * at + 1) {
    child += child + 1 < heap->len && precedes(&heap->items[child + 1], &heap->items[child]);
    if (precedes(&key, &heap->items[child])) break;
    heap->items[at] = heap->items[child];
  }
  heap->items[at] = key;
}

void sorter_rewind(Sorter *sorter) { sorter->is_merging = false; }

bool sorter_read(Sorter *sorter, size_t size, Buf *out, Error *err) {
  if (!sorter->is_merging && !start_merging(sorter, err)) return false;
  for (size_t start = out->len; sorter->heap.len && out->len - start < size;) {
    size_t number = sorter->heap.items[0].place;
    Run *run = &sorter->runs.items[number];
    if (!take(sorter, run, buf_reserve(out, run->head.size), run->head.size, err)) return false;
    out->len += run->head.size;
    bool has_more = run->used < run->block.len || run->next < run->end;
    if (has_more && !take(sorter, run, &run->head, sizeof run->head, err)) return false;
    replace_first(&sorter->heap,
                  has_more ? (TimeKey){run->head.time, number} : vec_pop(&sorter->heap));
  }
  return true;
}
