#include "mapping/model.h"

#define FOR_ANY_RECORD (64 * MIB)
#define FOR_EACH_BYTE 1024

int64_t allowance_for(const Record *record) {
  return (int64_t)(FOR_ANY_RECORD + FOR_EACH_BYTE * record->size);
}

bool allowance_refuse(Application *a) {
  if (!a->failed)
    error_set(a->err, ERROR_LIMIT,
              "the mapping makes too much of one record; look for paths, templates or joins that "
              "combine each of many values with each of many others");
  a->failed = true;
  return false;
}
