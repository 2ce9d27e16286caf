// wesp sub
#include "cli/output.h"
#include "cli/remote.h"
#include "syntax/writer.h"

typedef struct {
  Remote remote;
  Output output;
  Writer writer;
  int64_t left; // elements to print
} Subscription;

static void copy_lines(Subscription *sub, Str text) {
  while (text.len && sub->left) {
    Str line = str_cut(&text, '\n');
    if (!line.len) continue; // a row rule hides it
    buf_add(&sub->output.text, line);
    buf_add_char(&sub->output.text, '\n');
    sub->left--;
  }
}

static bool write_elements(Subscription *sub, Error *err) {
  remote_parse(&sub->remote);
  const Elements *elements = &sub->remote.elements;
  for (size_t i = 0; i < elements->list.len && sub->left; i++, sub->left--)
    if (!writer_add_element(&sub->writer, &elements->list.items[i], err)) return false;
  return true;
}

static bool follow(Subscription *sub, Error *err) {
  while (sub->left || !sub->remote.has_connected) {
    uv_run(uv_default_loop(), UV_RUN_ONCE);
    if (!remote_check(&sub->remote, err)) return false;
    for (const Arrival *arrival; (arrival = remote_take(&sub->remote));) {
      if (arrival->is_canonical && sub->writer.format == FORMAT_JSONLD)
        copy_lines(sub, buf_str(&arrival->text));
      else if (!write_elements(sub, err))
        return false;
    }
    if (!output_flush(&sub->output, err)) return false;
  }
  return true;
}

static bool read_options(const Invocation *call, Subscription *sub, ConsumerOptions *options,
                         Error *err) {
  const char *via = call_option(call, OPTION_VIA);
  const char *from = call_option(call, OPTION_FROM);
  *options = (ConsumerOptions){call->operands.items[0], channel_named(str_of(via)),
                               .from = from ? from : "now", .token = call_token(call)};
  if (via && !options->via)
    return fail(err, ERROR_INVALID, "--via: expected ws, sse, mqtt or http, not '%s'", via);
  if (!str_to_count(str_of(call_option(call, OPTION_COUNT)), &sub->left)) sub->left = INT64_MAX;
  return source_check(str_of(options->url), err) &&
         call_format(call, RDF_FORMATS, &sub->writer.format, err);
}

static int run(const Invocation *call) {
  Error err;
  Subscription sub = {.writer = {FORMAT_JSONLD, &sub.output.text}};
  ConsumerOptions options;
  if (!read_options(call, &sub, &options, &err)) return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  remote_open(&sub.remote, &files, &options);
  bool ok = follow(&sub, &err);
  remote_close(&sub.remote);
  writer_free(&sub.writer);
  output_discard(&sub.output);
  files_free(&files);
  return ok ? EXIT_SUCCESS : exit_bad_input(&err);
}

const Command sub_command = {
    "sub",
    "URL",
    "follow a stream and print its elements",
    "Fetches the descriptor at URL, subscribes to one of its channels, and prints each element on "
    "a\n"
    "line. After a break it connects again and goes on from where it stopped.\n\n"
    "  wesp sub http://127.0.0.1:9377/streams/readings --from start --count 10",
    1,
    1,
    {{OPTION_FROM, "start, now (default), a position or a time"},
     {OPTION_COUNT, "stop after this many elements"},
     {OPTION_VIA, "ws, sse, mqtt or http (default: the first that works)"},
     {OPTION_FORMAT, "jsonld (default), trig, nquads or turtle"},
     TOKEN_OPTION,
     {OPTION_CONTEXT, CONTEXT_HELP}},
    run};
