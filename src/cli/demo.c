// wesp demo: serves one of the examples that are built in, from a temporary folder.
#include "base/embedded.h"
#include "base/file.h"
#include "cli/serve.h"
#include "cli/simulator.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXAMPLES STR("examples/")

typedef struct {
  Str name;
  Simulator *simulator;
} Demo;

// The name of an embedded file within an example's folder, or absent.
static Str split_example(const EmbeddedFile *file, Str *example) {
  Str rest = str_of(file->path);
  if (!str_starts(rest, EXAMPLES)) return STR_NONE;
  rest = str_from(rest, EXAMPLES.len);
  *example = str_cut(&rest, '/');
  return rest;
}

static bool check_name(Str name, Error *err) {
  Nearest nearest = {.wanted = name};
  Str example;
  for (const EmbeddedFile *file = embedded_files; file->path; file++)
    if (split_example(file, &example).ptr) nearest_offer(&nearest, example);
  if (str_eq(nearest.best, name)) return true;
  error_set(err, ERROR_INVALID, "there is no demo '%.*s'", STR_SHORT(name));
  error_suggest(err, &nearest);
  return false;
}

static bool unpack_file(const EmbeddedFile *file, const char *folder, Error *err) {
  char *path = mem_printf("%s/%s", folder, file->path);
  for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700); // if it fails, so does what follows
  }
  int fd = creat(path, 0600);
  bool ok = fd >= 0 ? file_write(fd, file->content, err)
                    : fail(err, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  if (fd >= 0) close(fd);
  free(path);
  return ok;
}

// The files keep their places, since an example may name a vocabulary.
static bool unpack(Str name, const char *folder, Error *err) {
  for (const EmbeddedFile *file = embedded_files; file->path; file++) {
    Str example;
    bool is_needed = split_example(file, &example).ptr
                         ? str_eq(example, name)
                         : str_starts(str_of(file->path), STR("vocab/"));
    if (is_needed && !unpack_file(file, folder, err)) return false;
  }
  return true;
}

static void on_started(void *self, Node *node) {
  Demo *demo = self;
  const Config *config = node->config;
  demo->simulator = simulator_start(node, demo->name);
  printf("\n%s is running at %s/ with these streams:\n\n", config->title, node->base);
  VEC_EACH(stream, &config->streams)
    printf("  %s/streams/%-12s %s\n", node->base, stream->name, stream->settings.title);
  printf("\nTo watch one:\n\n  curl -N %s/streams/%s/sse\n  wesp sub %s/streams/%s --format "
         "trig\n\nCtrl-C stops it and removes its data.\n",
         node->base, config->streams.items[1].name, node->base, vec_last(&config->streams).name);
  fflush(stdout);
}

static void on_stopping(void *self) { simulator_stop(((Demo *)self)->simulator); }

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *place) {
  return remove(path);
}

static int run(const Invocation *call) {
  Error err;
  Str name = str_of(call_operand(call, 0, "enviro"));
  if (!check_name(name, &err)) return exit_bad_options(call, &err);
  Demo demo = {name};
  char *folder = mem_printf("%s/wesp-demo-XXXXXX", file_temporary_folder());
  bool made = mkdtemp(folder) || fail(&err, ERROR_SYSTEM, "cannot make a folder in %s: %s",
                                      file_temporary_folder(), strerror(errno));
  char *config = mem_printf("%s/examples/%s/wesp.yaml", folder, name.ptr);
  int status = made && unpack(name, folder, &err)
                   ? serve(call, config, &(ServeHooks){on_started, on_stopping, &demo})
                   : exit_bad_input(&err);
  if (made) nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  free(config);
  free(folder);
  return status;
}

const Command demo_command = {
    "demo",
    "[NAME]",
    "run a live pipeline with simulated sensors",
    "Runs a node with simulated sensors and queries over them, on a temporary store.\n"
    "NAME is one of:\n\n"
    "  enviro   weather stations, and rules about dust, noise, heat, rain and wind (default)\n"
    "  ldm      a road junction: lanes, signals, vehicles, and those that break the rules\n"
    "  transit  a bus fleet's trips and alerts, and two depots that each see their own\n"
    "  air      air-quality readings, their means by district, and alerts\n\n"
    "  wesp demo",
    0,
    1,
    {{OPTION_LISTEN, LISTEN_HELP}},
    run};
