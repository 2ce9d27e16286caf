// REGEX and REPLACE, on PCRE2.
#include "engine/formula.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define CACHED_PATTERNS 256
#define STEPS_FROM_A_PLACE 10000000
#define STEPS_FOR_ANY_TEXT 100000000
#define STEPS_FOR_EACH_BYTE 100
#define BYTES_IN_A_STEP 16
#define MAX_HEAP (256 * MIB)

typedef struct {
  pcre2_code *code; // NULL if the pattern is not valid
  pcre2_match_data *match;
  pcre2_match_context *limits;
  bool literal;

  // Of the call under way.
  Meter *meter;
  int64_t steps_left;
  size_t position;
} Regex;

// PCRE2's own limit starts afresh at each place in the text, and takes a run of any length for one
// step. So it calls this before each item of the pattern.
static int on_step(pcre2_callout_block *block, void *self) {
  Regex *regex = self;
  int64_t steps = 1 + llabs((int64_t)(block->current_position - regex->position)) / BYTES_IN_A_STEP;
  regex->position = block->current_position;
  return (regex->steps_left -= steps) >= 0 && meter_spend(regex->meter, (size_t)steps)
             ? 0
             : PCRE2_ERROR_CALLOUT;
}

static pcre2_code *compile_with_steps(Str pattern, uint32_t options) {
  int code = 0;
  size_t offset = 0;
  pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len,
                                       options | PCRE2_AUTO_CALLOUT, &code, &offset, NULL);
  if (compiled || code != PCRE2_ERROR_PATTERN_TOO_LARGE) return compiled;
  // One of thousands of characters has room only for a call at each starting place.
  Arena scratch = {0};
  pattern = arena_concat(&scratch, options & PCRE2_LITERAL ? STR("") : STR("(?C)"), pattern);
  compiled = pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len, options, &code, &offset, NULL);
  arena_free(&scratch);
  return compiled;
}

static void free_regex(void *self) {
  Regex *regex = self;
  pcre2_match_data_free(regex->match);
  pcre2_match_context_free(regex->limits);
  pcre2_code_free(regex->code);
}

static void compile(Regex *regex, Str pattern, Str flags) {
  static const char letters[] = "ismxq";
  static const uint32_t meanings[] = {PCRE2_CASELESS, PCRE2_DOTALL, PCRE2_MULTILINE, PCRE2_EXTENDED,
                                      PCRE2_LITERAL};
  uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C;
  for (size_t i = 0; i < flags.len; i++) {
    if (!is_one_of(flags.ptr[i], letters)) return;
    options |= meanings[strchr(letters, flags.ptr[i]) - letters];
  }
  regex->literal = options & PCRE2_LITERAL;
  if (regex->literal) options &= PCRE2_LITERAL | PCRE2_CASELESS | PCRE2_UTF;
  regex->code = compile_with_steps(pattern, options);
  regex->limits = pcre2_match_context_create(NULL);
  pcre2_set_callout(regex->limits, on_step, regex);
  pcre2_set_match_limit(regex->limits, STEPS_FROM_A_PLACE);
  pcre2_set_heap_limit(regex->limits, MAX_HEAP / KIB);
  if (regex->code) regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
}

// The pattern is the second argument, and the flags come after `fixed` of them.
static const Regex *regex_of(Evaluator *ev, const Call *call, size_t fixed) {
  for (size_t i = 0; i < call->count; i++)
    if (i ? call->args[i].type != VALUE_STRING : !value_is_text(call->args)) return NULL;
  Str pattern = term_of_value(ev, &call->args[1]).text;
  Str flags = call->count > fixed ? term_of_value(ev, &call->args[fixed]).text : STR("");
  ev->text.len = 0;
  buf_add(&ev->text, flags);
  buf_add_char(&ev->text, '\xFF');
  buf_add(&ev->text, pattern);
  Regex *regex = map_get(&ev->regexes, buf_str(&ev->text));
  if (!regex) {
    if (ev->regexes.count == CACHED_PATTERNS) {
      arena_reset(&ev->regex_arena);
      ev->regexes = (Map){0};
    }
    regex = ARENA_NEW(&ev->regex_arena, Regex);
    compile(regex, pattern, flags);
    arena_defer(&ev->regex_arena, free_regex, regex);
    map_put(&ev->regexes, &ev->regex_arena, arena_str(&ev->regex_arena, buf_str(&ev->text)), regex);
  }
  regex->meter = ev->meter;
  regex->position = 0;
  // Whoever watches the meter has a limit of its own.
  int64_t size = (int64_t)term_of_value(ev, call->args).text.len;
  regex->steps_left =
      ev->meter->limits.should_stop ? INT64_MAX : STEPS_FOR_ANY_TEXT + STEPS_FOR_EACH_BYTE * size;
  return regex->code ? regex : NULL;
}

// How many groups matched, or 0. Giving up on a match must not pass for no match, so it stops the
// query.
static size_t match(Evaluator *ev, const Regex *regex, Str text, size_t from) {
  int groups = pcre2_match(regex->code, (PCRE2_SPTR)text.ptr, text.len, from, PCRE2_NO_UTF_CHECK,
                           regex->match, regex->limits);
  if (groups < 0 && groups != PCRE2_ERROR_NOMATCH)
    meter_fail(ev->meter, ERROR_LIMIT, "a regular expression backtracks past the limit on '%.*s'",
               STR_SHORT(text));
  return groups > 0 ? (size_t)groups : 0;
}

static Value matches(Evaluator *ev, const Call *call) {
  const Regex *regex = regex_of(ev, call, 2);
  return regex ? value_boolean(match(ev, regex, term_of_value(ev, call->args).text, 0) > 0)
               : VALUE_NONE;
}

// XPath's replacement has $N for a group, and \$ and \\ for themselves.
static bool add_replacement(Buf *out, const Regex *regex, size_t groups, Str text,
                            Str replacement) {
  const size_t *spans = pcre2_get_ovector_pointer(regex->match);
  for (const char *at = replacement.ptr, *end = str_end(replacement); at < end;) {
    char c = *at++;
    if (regex->literal || (c != '\\' && c != '$')) {
      buf_add_char(out, c);
    } else if (at == end || !is_one_of(*at, c == '$' ? "0123456789" : "\\$")) {
      return false;
    } else if (c == '\\') {
      buf_add_char(out, *at++);
    } else {
      size_t group = (size_t)(*at++ - '0');
      while (at < end && is_digit(*at) &&
             group * 10 + (size_t)(*at - '0') < pcre2_get_ovector_count(regex->match))
        group = group * 10 + (size_t)(*at++ - '0');
      if (group < groups && spans[2 * group] != PCRE2_UNSET)
        buf_add(out, (Str){text.ptr + spans[2 * group], spans[2 * group + 1] - spans[2 * group]});
    }
  }
  return true;
}

static Value replace(Evaluator *ev, const Call *call) {
  const Regex *regex = regex_of(ev, call, 3);
  if (!regex || match(ev, regex, STR(""), 0)) return VALUE_NONE;
  Term term = term_of_value(ev, call->args);
  Str replacement = term_of_value(ev, &call->args[2]).text;
  const size_t *spans = pcre2_get_ovector_pointer(regex->match);
  size_t done = 0;
  ev->text.len = 0;
  for (size_t groups; (groups = match(ev, regex, term.text, done)); done = spans[1]) {
    if (spans[1] <= spans[0] || spans[0] < done || !meter_allows(ev->meter, ev->text.len))
      return VALUE_NONE;
    buf_add(&ev->text, (Str){term.text.ptr + done, spans[0] - done});
    if (!add_replacement(&ev->text, regex, groups, term.text, replacement)) return VALUE_NONE;
  }
  buf_add(&ev->text, str_from(term.text, done));
  return value_of_text(ev, buf_str(&ev->text), term.tag);
}

const Function regex_functions[] = {
    {"REGEX", 2, 3, matches, 0, 0},
    {"REPLACE", 3, 4, replace, 0, 0},
    {0},
};
