#include "engine/meter.h"

size_t meter_used(const Meter *meter) { return meter->bytes + dictionary_size(meter->dictionary); }

void meter_stop(Meter *meter, const Error *reason) {
  if (!meter->stopped) meter->reason = *reason;
  meter->stopped = true;
}

void meter_fail(Meter *meter, ErrorCode code, const char *format, ...) {
  if (meter->stopped) return;
  va_list args;
  va_start(args, format);
  error_vset(&meter->reason, code, format, args);
  va_end(args);
  meter->stopped = true;
}

bool meter_allows(Meter *meter, size_t more) {
  size_t limit = meter->limits.memory_limit;
  if (limit && !meter->stopped && (more > limit || meter_used(meter) > limit - more)) {
    error_set(&meter->reason, ERROR_LIMIT, "the query needs more memory than its limit of %g MiB",
              (double)limit / MIB);
    meter->stopped = true;
  }
  return !meter->stopped;
}

void *meter_resize(Meter *meter, void *block, size_t old_size, size_t new_size) {
  meter->bytes += new_size - old_size;
  if (new_size > old_size) meter_allows(meter, 0);
  if (new_size) return mem_resize(block, new_size);
  free(block);
  return NULL;
}

void meter_poll(Meter *meter) {
  if (meter_allows(meter, 0) && meter->limits.should_stop)
    meter->stopped = meter->limits.should_stop(meter->limits.self, &meter->reason);
}
