#include "store/jetstream/parcel.h"

#include "base/hash.h"

const char *lane_stream(Arena *arena, size_t lane) {
  return arena_printf(arena, "wesp-lane-%zu", lane).ptr;
}

const char *lane_subject(Arena *arena, size_t lane, const char *owner, const char *kind) {
  return arena_printf(arena, "wesp.lane.%zu.%s.%s", lane, owner, kind).ptr;
}

bool blame_jetstream(Error *err) {
  return fail(err, ERROR_SYSTEM,
              "the store is damaged: JetStream lacks or has changed what was stored");
}

Parcel parcel_make(Jet jet, Str data, size_t lane, const char *owner, const char *kind) {
  Parcel parcel = {data, lane, .checksum = hash_bytes(data, 0)};
  const char *subject = lane_subject(jet.arena, lane, owner, kind);
  size_t most = bus_capacity(jet.bus);
  for (size_t at = 0; at < data.len; at += most)
    arena_push(jet.arena, &parcel.pieces,
               (JetItem){.subject = subject, {data.ptr + at, MIN(most, data.len - at)}});
  return parcel;
}

// Does one thing to the pieces of all the parcels, side by side.
static bool together(Jet jet, const Parcels *parcels, bool (*act)(Jet, JetItem *, size_t, Error *),
                     Error *err) {
  VEC(JetItem) all = {0};
  VEC_EACH(parcel, parcels)
    VEC_EACH(piece, &(*parcel)->pieces) arena_push(jet.arena, &all, *piece);
  if (!all.len) return true;
  if (!act(jet, all.items, all.len, err)) return false;
  const JetItem *done = all.items;
  VEC_EACH(parcel, parcels)
    VEC_EACH(piece, &(*parcel)->pieces) *piece = *done++;
  return true;
}

bool parcels_send(Jet jet, const Parcels *parcels, Error *err) {
  return together(jet, parcels, jet_put, err);
}

void parcel_write(Buf *out, const Parcel *parcel) {
  pack_int(out, (int64_t)parcel->pieces.len);
  if (!parcel->pieces.len) {
    pack_str(out, parcel->data);
    return;
  }
  pack_int(out, (int64_t)parcel->lane);
  pack_int(out, (int64_t)parcel->checksum);
  VEC_EACH(piece, &parcel->pieces) pack_int(out, piece->sequence);
}

Parcel parcel_read(Unpacker *in, Arena *arena) {
  int64_t count = unpack_int(in);
  if (count <= 0) return (Parcel){unpack_str(in)};
  Parcel parcel = {.lane = (size_t)unpack_int(in) % LANES};
  parcel.checksum = (uint64_t)unpack_int(in);
  const char *stream = lane_stream(arena, parcel.lane);
  while (count-- && !in->failed)
    arena_push(arena, &parcel.pieces, (JetItem){stream, .sequence = unpack_int(in)});
  return parcel;
}

static Str join_pieces(const Parcel *parcel, Arena *arena) {
  if (parcel->pieces.len == 1) return parcel->pieces.items[0].data;
  size_t size = 0;
  VEC_EACH(piece, &parcel->pieces) size += piece->data.len;
  char *bytes = arena_alloc(arena, size);
  char *end = bytes;
  VEC_EACH(piece, &parcel->pieces)
    if (piece->data.len) end = mempcpy(end, piece->data.ptr, piece->data.len);
  return (Str){bytes, size};
}

bool parcels_fetch(Jet jet, const Parcels *parcels, Error *err) {
  if (!together(jet, parcels, jet_fetch, err)) return false;
  VEC_EACH(entry, parcels) {
    Parcel *parcel = *entry;
    if (!parcel->pieces.len) continue;
    parcel->data = join_pieces(parcel, jet.arena);
    if (hash_bytes(parcel->data, 0) != parcel->checksum) return blame_jetstream(err);
  }
  return true;
}

bool parcel_fetch(Jet jet, Parcel *parcel, Error *err) {
  return parcels_fetch(jet, &(Parcels){&parcel, 1}, err);
}
