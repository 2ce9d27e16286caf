// The kinds of value that a configuration, a stream's settings and the command line share.
#pragma once

#include "base/clock.h"
#include "base/error.h"

#define MAX_NAME 100
#define DEFAULT_LISTEN "127.0.0.1:9377"

// A duration such as "2s", a size such as "500MB" or "1GiB", and "true" or "false".
MUST_USE bool setting_read_span(Str text, Time *span, Error *err);
MUST_USE bool setting_read_size(Str text, int64_t *size, Error *err);
MUST_USE bool setting_read_flag(Str text, bool *flag, Error *err);

MUST_USE bool name_check(Str name, Error *err);
// An http or https URL.
MUST_USE bool url_check(Str url, Error *err);
MUST_USE bool broker_check(Str url, bool needs_topic, Error *err);
// Either of those, with a topic.
MUST_USE bool source_check(Str url, Error *err);
MUST_USE bool listen_check(Str address, Error *err);
// Whether it can stand in a header.
MUST_USE bool token_check(const char *token, Error *err);
