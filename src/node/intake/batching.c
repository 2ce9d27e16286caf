#include "node/intake/batching.h"

#include "query/partition.h"
#include "syntax/writer.h"

Stamp *batching_stamp(const Batching *batching, Elements *elements, Time arrival) {
  Stamp *stamps = arena_alloc(&elements->arena, elements->list.len * sizeof *stamps);
  for (size_t i = 0; i < elements->list.len; i++) {
    Element *element = &elements->list.items[i];
    bool can_repeat = element->time != NO_TIME && batching->dedups;
    if (element->time == NO_TIME) element->time = arrival;
    stamps[i] = (Stamp){element->time, can_repeat ? element_fingerprint(element) : 0};
  }
  return stamps;
}

bool batching_write(const Batching *batching, Parsed *parsed, const Stamp *stamps, int64_t first,
                    bool is_placeholder, Batches *batches) {
  Elements *elements = &parsed->elements;
  Writer writer = {.format = FORMAT_JSONLD};
  Str lines = buf_str(&parsed->source);
  bool fits = true;
  for (size_t i = 0; fits && i < elements->list.len; i++) {
    Element *element = &elements->list.items[i];
    Batch *batch = batches_open(batches, batching->partitions);
    if (batching->partitions)
      vec_push(&batch->partition_of,
               (uint8_t)partition_of(element, &batching->key, batching->partitions));
    if (element->name->kind == TERM_BLANK) {
      element_rename(element,
                     element_mint(batching->url, is_placeholder ? first : first + (int64_t)i,
                                  &elements->arena));
      if (is_placeholder) batch->placeholder = first;
    }
    if (is_placeholder && element->time == placeholder_time(first)) batch->placeholder = first;
    writer.out = &batch->text;
    Error err;
    Str line = parsed->is_verbatim ? str_cut(&lines, '\n') : STR_NONE;
    if (line.ptr)
      buf_add(&batch->text, (Str){line.ptr, line.len + 1});
    else
      fits = writer_add_element(&writer, element, &err);
    vec_push(&batch->stamps, stamps[i]);
  }
  writer_free(&writer);
  return fits;
}

void batches_share(const Batches *batches, Parsed *parsed) {
  const Element *elements = parsed->elements.list.items;
  VEC_EACH(batch, batches) {
    (*batch)->parsed = parsed_retain(parsed);
    (*batch)->elements = elements;
    elements += (*batch)->stamps.len;
  }
}
