// wesp serve and wesp check
#include "cli/serve.h"

#include "base/log.h"

#include <stdio.h>
#include <sys/resource.h>

static void print_complaint(UNUSED void *self, const Error *err) { exit_bad_input(err); }

// Prints every error that there is.
static bool configure(Config *config, const Invocation *call, const char *path) {
  Complaints complaints = {print_complaint};
  if (path) config_read(config, path, &complaints);
  if (call_option(call, OPTION_LISTEN)) config->listen = call_option(call, OPTION_LISTEN);
  if (call_option(call, OPTION_DATA_DIR)) config->data = call_option(call, OPTION_DATA_DIR);
  config_complete(config, &complaints);
  return !complaints.count;
}

typedef struct {
  Node *node;
  const ServeHooks *hooks;
  const Invocation *call;
  Config *config;
  uv_signal_t signals[3];
} Serving;

static void reload(Serving *service) {
  Config config = config_default();
  Error err;
  if (!configure(&config, service->call, service->config->path))
    log_line("the configuration has errors, so the one before stays");
  else if (node_reload(service->node, service->config, &config, &err))
    log_line("reloaded the configuration");
  else
    log_line("the reload failed: %s", err.message);
  config_free(&config);
}

static void on_signal(uv_signal_t *signal, int number) {
  Serving *service = signal->data;
  if (number == SIGHUP) {
    reload(service);
    return;
  }
  log_line("stopping");
  for (size_t i = 0; i < COUNT_OF(service->signals); i++)
    uv_close((uv_handle_t *)&service->signals[i], NULL);
  if (service->hooks->stopping) service->hooks->stopping(service->hooks->self);
  node_drain(service->node);
}

static void make_room(void) {
  // More threads than cores, since one that waits on SERVICE or on NATS holds its thread.
  char *threads = mem_printf("%u", MAX(16, 2 * uv_available_parallelism()));
  setenv("UV_THREADPOOL_SIZE", threads, false);
  free(threads);
  struct rlimit files;
  if (!getrlimit(RLIMIT_NOFILE, &files))
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static int run_node(const Invocation *call, Config *config, const ServeHooks *hooks) {
  make_room();
  uv_loop_t *loop = uv_default_loop();
  Error err;
  Serving service = {node_start(loop, config, &err), hooks, call, config};
  int status = service.node ? EXIT_SUCCESS : exit_bad_input(&err);
  if (service.node) {
    for (size_t i = 0; i < COUNT_OF(service.signals); i++) {
      uv_signal_init(loop, &service.signals[i]);
      service.signals[i].data = &service;
      uv_signal_start(&service.signals[i], on_signal, (const int[]){SIGINT, SIGTERM, SIGHUP}[i]);
    }
    log_use_timestamps();
    log_line("listening at %s://%s/%s", config_scheme(config),
             server_address(service.node->server).text,
             service.node->on_loopback || config->has_users
                 ? ""
                 : " (read-only, since it is not on loopback)");
    if (hooks->started) hooks->started(hooks->self, service.node);
  }
  uv_run(loop, UV_RUN_DEFAULT);
  uv_loop_close(loop);
  return status;
}

int serve(const Invocation *call, const char *path, const ServeHooks *hooks) {
  Error err;
  const char *listen = call_option(call, OPTION_LISTEN);
  if (listen && !listen_check(str_of(listen), &err)) return exit_bad_options(call, &err);
  Config config = config_default();
  int status = configure(&config, call, path) ? run_node(call, &config, hooks) : EXIT_BAD_INPUT;
  config_free(&config);
  return status;
}

static int run_serve(const Invocation *call) {
  return serve(call, call_operand(call, 0, NULL), &(ServeHooks){0});
}

static int run_check(const Invocation *call) {
  Config config = config_default();
  bool ok = configure(&config, call, call->operands.items[0]);
  if (ok)
    log_line("%s is valid (streams: %zu, graphs: %zu)", config.path, config.streams.len,
             config.graphs.len);
  config_free(&config);
  return ok ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command serve_command = {
    "serve",
    "[CONFIG]",
    "run a node",
    "Runs a node until it is interrupted. Without a configuration file it starts empty, and "
    "streams,\n"
    "queries and graphs are made over HTTP. What it holds survives a restart.\n\n"
    "  wesp serve wesp.yaml",
    0,
    1,
    {{OPTION_LISTEN, LISTEN_HELP},
     {OPTION_DATA_DIR, "where the logs are kept (default: ./wesp-data)"}},
    run_serve};

const Command check_command = {
    "check",
    "CONFIG",
    "find every error in a configuration",
    "Reads a configuration with the queries and graphs that it names, and prints every error.\n"
    "It starts nothing and writes nothing.\n\n"
    "  wesp check wesp.yaml",
    1,
    1,
    {{0}},
    run_check};
