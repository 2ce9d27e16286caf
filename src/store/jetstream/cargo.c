#include "store/jetstream/cargo.h"

#include <inttypes.h>
#include <stdio.h>

#include "rdf/time.h"

// Up to this much text travels inside its record, which every node hears.
#define SMALL_BATCH (4 * KIB)
#define FETCH_PATIENCE (15 * SECOND)

// The size of the text, the places of its lines in the batch, and the text compressed.
static Str pack_slice(Str text, Str places, Arena *arena) {
  if (!text.len) return STR("");
  Buf head = {0};
  Buf room = {0};
  pack_int(&head, (int64_t)text.len);
  pack_str(&head, places);
  Str packed = arena_concat(arena, buf_str(&head), text_compress(text, &room));
  buf_free(&head);
  buf_free(&room);
  return packed;
}

static void split(const Batch *batch, Arena *arena, Str *packed) {
  Buf texts[MAX_PARTITIONS] = {0};
  Buf places[MAX_PARTITIONS] = {0};
  size_t last[MAX_PARTITIONS] = {0};
  Str rest = buf_str(&batch->text);
  for (size_t i = 0; i < batch->stamps.len; i++) {
    size_t partition = batch->partition_of.items[i];
    Str line = str_cut(&rest, '\n');
    if (!texts[partition].cap)
      buf_reserve(&texts[partition], batch->text.len / batch->partitions * 5 / 4);
    buf_add(&texts[partition], (Str){line.ptr, line.len + 1});
    pack_int(&places[partition], (int64_t)(i - last[partition]));
    last[partition] = i;
  }
  for (size_t i = 0; i < batch->partitions; i++) {
    packed[i] = pack_slice(buf_str(&texts[i]), buf_str(&places[i]), arena);
    buf_free(&texts[i]);
    buf_free(&places[i]);
  }
}

Cargo *cargo_make(Jet jet, const char *owner, const Batch *batch, Parcels *parcels) {
  Str packed[MAX_PARTITIONS];
  if (batch->partitions)
    split(batch, jet.arena, packed);
  else
    packed[0] = pack_slice(buf_str(&batch->text), STR_NONE, jet.arena);
  Str index = arena_concat(jet.arena, batch_stamp_bytes(batch),
                           (Str){(const char *)batch->partition_of.items, batch->partition_of.len});
  bool is_small = batch->text.len <= SMALL_BATCH;
  Cargo *cargo = ARENA_NEW(jet.arena, Cargo);
  *cargo = (Cargo){(int64_t)batch->stamps.len, (int64_t)index.len, batch->placeholder,
                   is_small ? (Parcel){index} : parcel_make(jet, index, 0, owner, "text")};
  for (size_t i = 0; i < MAX(batch->partitions, 1); i++) {
    arena_push(jet.arena, &cargo->slices,
               is_small ? (Parcel){packed[i]}
                        : parcel_make(jet, packed[i], i % LANES, owner, "text"));
    cargo->size += (int64_t)packed[i].len;
  }
  arena_push(jet.arena, parcels, &cargo->index);
  VEC_EACH(slice, &cargo->slices) arena_push(jet.arena, parcels, slice);
  return cargo;
}

void cargo_write(Buf *out, const Cargo *cargo) {
  pack_int(out, cargo->size);
  pack_int(out, cargo->count);
  pack_int(out, cargo->placeholder);
  parcel_write(out, &cargo->index);
  VEC_EACH(slice, &cargo->slices) parcel_write(out, slice);
}

bool cargo_read(Str packed, Arena *arena, Cargo *cargo, Error *err) {
  Unpacker in = {packed};
  *cargo = (Cargo){.size = unpack_within(&in, 0, UINT32_MAX)};
  cargo->count = unpack_int(&in);
  cargo->placeholder = unpack_int(&in);
  cargo->index = parcel_read(&in, arena);
  while (unpack_has_more(&in) && cargo->slices.len < MAX_PARTITIONS)
    arena_push(arena, &cargo->slices, parcel_read(&in, arena));
  return (!in.failed && cargo->slices.len && cargo->count > 0) || blame_jetstream(err);
}

bool cargo_take_stamps(const Cargo *cargo, Str index, Batch *batch, Error *err) {
  size_t count = (size_t)cargo->count;
  if (count > index.len / sizeof(Stamp)) return blame_jetstream(err);
  batch->stamps.items = mem_copy(index.ptr, count * sizeof(Stamp));
  batch->stamps.len = batch->stamps.cap = count;
  batch->placeholder = cargo->placeholder;
  VEC_EACH(stamp, &batch->stamps)
    if (stamp->time <= TIME_MIN || stamp->time >= TIME_MAX) return blame_jetstream(err);
  return true;
}

void entry_write(Buf *out, const Batch *batch, Str cargo) {
  const int64_t fields[] = {batch->position,   (int64_t)batch->stamps.len,
                            batch->mark.time,  batch->mark.live_since,
                            batch->arrival,    batch->latest,
                            batch->filled_time};
  for (size_t i = 0; i < COUNT_OF(fields); i++) pack_int(out, fields[i]);
  pack_str(out, buf_str(&batch->dropped));
  pack_str(out, cargo);
}

Entry entry_read(Unpacker *in) {
  const char *start = in->rest.ptr;
  Entry entry = {.position = unpack_count(in)};
  entry.count = unpack_within(in, 0, UINT32_MAX);
  Time *fields[] = {&entry.mark.time, &entry.mark.live_since, &entry.arrival, &entry.latest,
                    &entry.filled_time};
  for (size_t i = 0; i < COUNT_OF(fields); i++) *fields[i] = unpack_time(in);
  entry.dropped = unpack_str(in);
  entry.cargo = unpack_str(in);

  entry.packed = in->failed ? STR_NONE : str_between(start, in->rest.ptr);
  return entry;
}

// Tells the position of each place in a cargo, given in rising order.
typedef struct {
  Unpacker dropped;
  int64_t next_dropped, shift;
} Placer;

static void skip_dropped(Placer *placer) {
  placer->next_dropped =
      unpack_has_more(&placer->dropped) ? unpack_int(&placer->dropped) : INT64_MAX;
}

static Placer placer_of(const Entry *entry) {
  Placer placer = {{entry->dropped}, .shift = entry->position};
  skip_dropped(&placer);
  return placer;
}

// -1 for a repeat.
static int64_t position_of(Placer *placer, int64_t place) {
  for (; placer->next_dropped < place; placer->shift--) skip_dropped(placer);
  return placer->next_dropped == place ? -1 : place + placer->shift;
}

static void add_with_position(Buf *text, Str part, int64_t placeholder, int64_t position) {
  char digits[24];
  Str wanted = {digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, placeholder)};
  for (const char *at; (at = str_find(part, wanted));
       part = str_between(at + wanted.len, str_end(part))) {
    buf_add(text, str_between(part.ptr, at));
    buf_add_uint(text, (uint64_t)position);
  }
  buf_add(text, part);
}

static void add_line(Buf *text, Str line, const Entry *entry, int64_t placeholder,
                     int64_t position) {
  if (placeholder && line.len) {
    TimeText wanted = timestamp_text(placeholder_time(placeholder));
    const char *at = str_find(line, str_of(wanted.text));
    if (at) {
      add_with_position(text, str_between(line.ptr, at), placeholder, position);
      timestamp_write(text, entry->filled_time);
      line = str_between(at + strlen(wanted.text), str_end(line));
    }
    add_with_position(text, line, placeholder, position);
  } else {
    buf_add(text, line);
  }
  buf_add_char(text, '\n');
}

static bool expand_slice(const Parcel *slice, Buf *text, Unpacker *places) {
  Unpacker in = {slice->data};
  int64_t size = unpack_int(&in);
  *places = (Unpacker){unpack_str(&in)};
  return !slice->data.len || (!in.failed && text_expand(in.rest, size, text));
}

static bool is_as_stored(const Entry *entry, const Cargo *cargo) {
  return !entry->dropped.len && !cargo->placeholder;
}

static bool merge_slices(const Entry *entry, const Cargo *cargo, Buf *text) {
  size_t count = cargo->slices.len;
  Unpacker places;
  if (count == 1 && is_as_stored(entry, cargo))
    return expand_slice(cargo->slices.items, text, &places);
  Buf texts[MAX_PARTITIONS] = {0};
  Str rests[MAX_PARTITIONS] = {0};
  Str partitions = str_from(cargo->index.data, (size_t)cargo->count * sizeof(Stamp));
  bool ok = count == 1 || partitions.len == (size_t)cargo->count;
  for (size_t i = 0; ok && i < count; i++) {
    ok = expand_slice(&cargo->slices.items[i], &texts[i], &places);
    rests[i] = buf_str(&texts[i]);
  }
  Placer placer = placer_of(entry);
  for (int64_t place = 0; ok && place < cargo->count; place++) {
    Str *rest = &rests[count <= 1 ? 0 : (uint8_t)partitions.ptr[place] % count];
    Str line = str_cut(rest, '\n');
    int64_t position = position_of(&placer, place);
    ok = rest->ptr;
    if (position >= 0) add_line(text, line, entry, cargo->placeholder, position);
  }
  for (size_t i = 0; i < count; i++) buf_free(&texts[i]);
  return ok;
}

Batch *entry_fetch(Jet jet, const Entry *entry, bool text, Error *err) {
  Cargo cargo;
  if (!cargo_read(entry->cargo, jet.arena, &cargo, err)) return NULL;
  Parcels wanted = {0};
  arena_push(jet.arena, &wanted, &cargo.index);
  for (size_t i = 0; text && i < cargo.slices.len; i++)
    arena_push(jet.arena, &wanted, &cargo.slices.items[i]);
  Batch *batch = batch_new();
  bool ok =
      parcels_fetch(jet, &wanted, err) && cargo_take_stamps(&cargo, cargo.index.data, batch, err);
  batch_fill_times(batch, entry->filled_time);
  Placer placer = placer_of(entry);
  batch->stamps.len = 0;
  for (int64_t place = 0; ok && place < cargo.count; place++)
    if (position_of(&placer, place) >= 0)
      batch->stamps.items[batch->stamps.len++] = batch->stamps.items[place];
  if (!ok ||
      !(((int64_t)batch->stamps.len == entry->count &&
         (!text || (merge_slices(entry, &cargo, &batch->text) && batch_has_its_lines(batch)))) ||
        blame_jetstream(err))) {
    batch_release(batch);
    return NULL;
  }
  batch->position = entry->position;
  batch->mark = entry->mark;
  batch->arrival = entry->arrival;
  batch->latest = entry->latest;
  return batch;
}

static bool add_slice(const Entry *entry, const Cargo *cargo, const Parcel *slice, Lines *lines) {
  bool is_direct = is_as_stored(entry, cargo);
  Buf own = {0};
  Unpacker places;
  bool ok = expand_slice(slice, is_direct ? &lines->text : &own, &places);
  Str rest = buf_str(&own);
  Placer placer = placer_of(entry);
  bool is_whole = slice->data.len && !unpack_has_more(&places);
  ok = ok && (!is_whole || (size_t)cargo->count <= (is_direct ? lines->text : own).len);
  for (int64_t place = -is_whole;
       ok && (is_whole ? place + 1 < cargo->count : unpack_has_more(&places));) {
    place += is_whole ? 1 : (uint32_t)unpack_int(&places);
    int64_t position = position_of(&placer, place);
    Str line = str_cut(&rest, '\n');
    if (position < 0) continue;
    vec_push(&lines->positions, position);
    if (!is_direct) add_line(&lines->text, line, entry, cargo->placeholder, position);
  }
  buf_free(&own);
  return ok;
}

bool extent_fetch(const Extent *extent, Bus *bus, size_t part, size_t count, Lines *lines,
                  Error *err) {
  Arena arena = {0};
  Entry entry = entry_read(&(Unpacker){buf_str(&extent->entry)});
  if (!entry.packed.ptr) return blame_jetstream(err);
  lines->text.len = lines->positions.len = 0;
  Cargo cargo;
  bool ok = cargo_read(entry.cargo, &arena, &cargo, err);
  // The stream may have had another number of partitions when the batch was stored.
  for (size_t i = part; ok && i < cargo.slices.len; i += count)
    ok = parcel_fetch((Jet){bus, FETCH_PATIENCE, &arena}, &cargo.slices.items[i], err) &&
         (add_slice(&entry, &cargo, &cargo.slices.items[i], lines) || blame_jetstream(err));
  arena_free(&arena);
  return ok;
}
