#include "net/fetch.h"

#include "base/memory.h"
#include "net/tls.h"

#include <curl/curl.h>
#include <jansson.h>

#define MAX_REPLY (256 * MIB)

struct Fetch {
  CURL *curl;
  struct curl_slist *headers;
  Buf body;
  char problem[CURL_ERROR_SIZE];
  Fetcher *fetcher;
  const FetchEvents *events;
  void *self;
};

struct Fetcher {
  CURLM *multi;
  uv_timer_t timer;
};

static long fetch_status(const Fetch *fetch) {
  long status = 0;
  curl_easy_getinfo(fetch->curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

Buf *fetch_body(Fetch *fetch) { return &fetch->body; }

Str fetch_header(const Fetch *fetch, const char *name) {
  struct curl_header *header = NULL;
  return curl_easy_header(fetch->curl, name, 0, CURLH_HEADER, -1, &header) ? STR_NONE
                                                                           : str_of(header->value);
}

Str fetch_url(const Fetch *fetch) {
  char *url = NULL;
  curl_easy_getinfo(fetch->curl, CURLINFO_EFFECTIVE_URL, &url);
  return str_of(url);
}

static size_t on_bytes(const char *bytes, UNUSED size_t one, size_t size, void *self) {
  Fetch *fetch = self;
  if (fetch->body.len + size > MAX_REPLY) return 0;
  buf_add(&fetch->body, (Str){bytes, size});
  if (fetch->events && fetch->events->progress && fetch_status(fetch) / 100 == 2)
    fetch->events->progress(fetch->self, fetch);
  return size;
}

static void prepare(Fetch *fetch, const FetchOptions *options) {
  if (fetch->curl)
    curl_easy_reset(fetch->curl);
  else
    fetch->curl = curl_easy_init();
  CURL *curl = fetch->curl;
  curl_slist_free_all(fetch->headers);
  fetch->headers = curl_slist_append(NULL, "Expect:");
  for (size_t i = 0; i < COUNT_OF(options->headers); i++)
    if (options->headers[i])
      fetch->headers = curl_slist_append(fetch->headers, options->headers[i]);
  fetch->body.len = 0;
  fetch->problem[0] = '\0';
  curl_easy_setopt(curl, CURLOPT_URL, options->url);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, (long)!options->no_redirects);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_POSTREDIR, (long)CURL_REDIR_POST_ALL);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, fetch->headers);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "wesp");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 256 * 1024L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(options->deadline / MILLISECOND));

  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, fetch);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, fetch->problem);
  curl_easy_setopt(curl, CURLOPT_PRIVATE, fetch);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)(options->silence / SECOND));
  if (options->token) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, options->token);
  }
  if (getenv(TRUST_VARIABLE)) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, getenv(TRUST_VARIABLE));
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
  }
  if (!getenv("no_proxy") && !getenv("NO_PROXY"))
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "localhost,127.0.0.0/8,::1");
  if (!options->method) return;
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)options->body.len);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, options->body.ptr ? options->body.ptr : "");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, options->method);
}

static bool outcome(Fetch *fetch, CURLcode code, Error *err) {
  if (code == CURLE_WRITE_ERROR)
    return fail(err, ERROR_LIMIT, "the reply is larger than the limit of %zu MiB", MAX_REPLY / MIB);
  if (code)
    return fail(err, ERROR_SYSTEM, "%s",
                fetch->problem[0] ? fetch->problem : curl_easy_strerror(code));
  long status = fetch_status(fetch);
  if (status / 100 == 2) return true;
  json_t *problem = json_loadb(fetch->body.ptr, fetch->body.len, 0, NULL);
  const char *detail = json_string_value(json_object_get(problem, "detail"));
  ErrorCode kind = status >= 500                    ? ERROR_SYSTEM
                   : status == 410                  ? ERROR_GONE
                   : status == 401 || status == 403 ? ERROR_FORBIDDEN
                   : status == 404                  ? ERROR_NOT_FOUND
                                                    : ERROR_INVALID;
  error_set(err, kind, "%s (status %ld)", detail ? detail : "the server refused the request",
            status);
  json_decref(problem);
  return false;
}

bool fetch_now(Fetch **fetch, const FetchOptions *options, Error *err) {
  if (!*fetch) *fetch = NEW(Fetch);
  prepare(*fetch, options);
  return outcome(*fetch, curl_easy_perform((*fetch)->curl), err);
}

void fetch_free(Fetch *fetch) {
  if (!fetch) return;
  if (fetch->fetcher) curl_multi_remove_handle(fetch->fetcher->multi, fetch->curl);
  curl_easy_cleanup(fetch->curl);
  curl_slist_free_all(fetch->headers);
  buf_free(&fetch->body);
  free(fetch);
}

static void act(Fetcher *fetcher, curl_socket_t socket, int events) {
  int count = 0;
  curl_multi_socket_action(fetcher->multi, socket, events, &count);
  for (const CURLMsg *message; (message = curl_multi_info_read(fetcher->multi, &count));) {
    Fetch *fetch = NULL;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &fetch);
    Error err;
    fetch->events->done(fetch->self, fetch,
                        outcome(fetch, message->data.result, &err) ? NULL : &err);
  }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
  uv_os_fd_t socket = -1;
  uv_fileno((uv_handle_t *)poll, &socket);
  act(poll->data, socket,
      status < 0 ? CURL_CSELECT_ERR
                 : (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                       (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void free_handle(uv_handle_t *handle) { free(handle); }

static int watch_socket(UNUSED CURL *curl, curl_socket_t socket, int wish, void *self,
                        void *known) {
  Fetcher *fetcher = self;
  uv_poll_t *poll = known;
  if (wish == CURL_POLL_REMOVE) {
    if (poll) uv_close((uv_handle_t *)poll, free_handle);
    return 0;
  }
  if (!poll) {
    poll = NEW(uv_poll_t);
    uv_poll_init_socket(fetcher->timer.loop, poll, socket);
    poll->data = fetcher;
    curl_multi_assign(fetcher->multi, socket, poll);
  }
  return uv_poll_start(poll,
                       (wish & CURL_POLL_IN ? UV_READABLE : 0) |
                           (wish & CURL_POLL_OUT ? UV_WRITABLE : 0),
                       on_ready)
             ? -1
             : 0;
}

static void on_timer(uv_timer_t *timer) { act(timer->data, CURL_SOCKET_TIMEOUT, 0); }

static int set_timer(UNUSED CURLM *multi, long milliseconds, void *self) {
  uv_timer_t *timer = &((Fetcher *)self)->timer;
  // Not 0, with which a timer that sets itself again would starve the loop.
  return milliseconds < 0 ? uv_timer_stop(timer)
                          : uv_timer_start(timer, on_timer, (uint64_t)MAX(milliseconds, 1), 0);
}

Fetcher *fetcher_new(uv_loop_t *loop) {
  Fetcher *fetcher = NEW(Fetcher);
  uv_timer_init(loop, &fetcher->timer);
  fetcher->timer.data = fetcher;
  curl_global_init(CURL_GLOBAL_DEFAULT);
  fetcher->multi = curl_multi_init();
  curl_multi_setopt(fetcher->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
  curl_multi_setopt(fetcher->multi, CURLMOPT_SOCKETDATA, fetcher);
  curl_multi_setopt(fetcher->multi, CURLMOPT_TIMERFUNCTION, set_timer);
  curl_multi_setopt(fetcher->multi, CURLMOPT_TIMERDATA, fetcher);
  return fetcher;
}

static void on_fetcher_closed(uv_handle_t *handle) { free(handle->data); }

void fetcher_free(Fetcher *fetcher) {
  curl_multi_cleanup(fetcher->multi);
  uv_close((uv_handle_t *)&fetcher->timer, on_fetcher_closed);
}

Fetch *fetch_start(Fetcher *fetcher, const FetchOptions *options, const FetchEvents *events,
                   void *self) {
  Fetch *fetch = NEW(Fetch);
  *fetch = (Fetch){.fetcher = fetcher, .events = events, .self = self};
  prepare(fetch, options);
  curl_multi_add_handle(fetcher->multi, fetch->curl);
  return fetch;
}

void fetch_set_reading(Fetch *fetch, bool reading) {
  curl_easy_pause(fetch->curl, reading ? CURLPAUSE_CONT : CURLPAUSE_RECV);
}
