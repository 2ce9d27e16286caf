#include "node/config/values.h"

#include "net/mqtt.h"
#include "net/url.h"
#include "rdf/iri.h"
#include "rdf/number.h"
#include "rdf/time.h"

bool name_check(Str name, Error *err) {
  bool valid = name.len && name.len <= MAX_NAME && name.ptr[0] != '.';
  for (size_t i = 0; valid && i < name.len; i++)
    valid = is_alnum(name.ptr[i]) || is_one_of(name.ptr[i], "-_.");
  return valid || fail(err, ERROR_INVALID,
                       "'%.*s' cannot be a name: use up to %d letters, digits, '-', '_' and '.'",
                       STR_SHORT(name), MAX_NAME);
}

bool setting_read_span(Str text, Time *span, Error *err) {
  return span_parse(text, span) ||
         fail(err, ERROR_INVALID,
              "'%.*s' is not a duration with a unit, such as 500ms, 2s, 5min, 1h or 7d",
              STR_SHORT(text));
}

bool setting_read_size(Str text, int64_t *size, Error *err) {
  static const struct {
    const char *name;
    double bytes;
  } units[] = {{"", 1},      {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
               {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
  Str number = {text.ptr, 0};
  while (number.len < text.len && (is_digit(text.ptr[number.len]) || text.ptr[number.len] == '.'))
    number.len++;
  double count = 0;
  for (size_t i = 0; i < COUNT_OF(units) && double_parse(number, &count); i++) {
    if (!str_eq_nocase(str_trim(str_from(text, number.len)), str_of(units[i].name)) ||
        count * units[i].bytes < 1 || count * units[i].bytes > 1e18)
      continue;
    *size = (int64_t)(count * units[i].bytes);
    return true;
  }
  return fail(err, ERROR_INVALID, "'%.*s' is not a size such as 500MB or 10GiB", STR_SHORT(text));
}

bool setting_read_flag(Str text, bool *flag, Error *err) {
  *flag = str_eq_nocase(text, STR("true"));
  return *flag || str_eq_nocase(text, STR("false")) ||
         fail(err, ERROR_INVALID, "expected true or false, not '%.*s'", STR_SHORT(text));
}

bool url_check(Str url, Error *err) {
  // It would be shown in descriptors and logs.
  if (url_split(url).credentials.ptr)
    return fail(err, ERROR_INVALID, "a URL here cannot hold a user name or password");
  return (iri_is_clean(url) &&
          (str_starts(url, STR("http://")) || str_starts(url, STR("https://")))) ||
         fail(err, ERROR_INVALID, "'%.*s' is not an http or https URL", STR_SHORT(url));
}

bool broker_check(Str url, bool needs_topic, Error *err) {
  Url parts = url_split(url);
  int64_t port = 0;
  bool has_topic = parts.rest.len > 1 && mqtt_is_valid_topic(str_from(parts.rest, 1), needs_topic);
  return ((str_is(parts.scheme, "mqtt") || str_is(parts.scheme, "mqtts")) && parts.host.len &&
          iri_is_clean(parts.authority) &&
          (!parts.port.ptr || (str_to_count(parts.port, &port) && port <= UINT16_MAX)) &&
          (has_topic || (!needs_topic && parts.rest.len <= 1))) ||
         fail(err, ERROR_INVALID, "expected a URL such as mqtt://127.0.0.1:1883%s",
              needs_topic ? "/sensors/#" : "");
}

bool source_check(Str url, Error *err) {
  return str_starts(url, STR("mqtt")) ? broker_check(url, true, err) : url_check(url, err);
}

bool listen_check(Str address, Error *err) {
  Str port;
  int64_t number = 0;
  authority_split(address, &port);
  return (str_to_count(port, &number) && number <= UINT16_MAX) ||
         fail(err, ERROR_INVALID, "'%.*s' is not HOST:PORT, such as " DEFAULT_LISTEN,
              STR_SHORT(address));
}

bool token_check(const char *token, Error *err) {
  for (; *token; token++)
    if (*token <= ' ' || *token > '~')
      return fail(err, ERROR_INVALID, "a token has only printable ASCII, and no spaces");
  return true;
}
