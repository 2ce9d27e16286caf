#include "net/nats.h"

#include "base/list.h"
#include "base/random.h"
#include "net/url.h"

#include <inttypes.h>
#include <nats/nats.h>
#include <stdatomic.h>
#include <stdio.h>

#define MAX_MESSAGE (512 * KIB)
#define HEADER_ROOM 512
// A server drops a client that it cannot keep up with, so only this many requests are out at once.
#define MAX_UNANSWERED 32

// Messages that libnats's threads have received for another.
typedef struct {
  uv_mutex_t lock;
  uv_sem_t ended; // libnats has done with it
  natsSubscription *subscription;
} Mailbox;

typedef VEC(natsMsg *) Messages;

typedef struct {
  Link link;
  int64_t first, end; // the numbers of its requests
  Messages answers;
  uv_cond_t answered;
} Waiter;

struct Bus {
  atomic_size_t references;
  atomic_bool closed;
  natsConnection *connection;
  size_t capacity;
  char inbox[64];
  Mailbox mailbox; // its lock guards the rest
  List waiters;
  int64_t requests;
};

struct Listener {
  uv_async_t wake;
  Mailbox mailbox;
  Messages messages;
  Hearing *hear;
  void *self;
};

static Str data_of(const natsMsg *message) {
  size_t size = (size_t)natsMsg_GetDataLength(message);
  return (Str){size ? natsMsg_GetData(message) : "", size};
}

static void on_ended(void *self) { uv_sem_post(&((Mailbox *)self)->ended); }

static void mailbox_open(Mailbox *mailbox, Bus *bus, const char *subject, natsMsgHandler receive,
                         void *self) {
  uv_mutex_init(&mailbox->lock);
  uv_sem_init(&mailbox->ended, 0);
  if (natsConnection_Subscribe(&mailbox->subscription, bus->connection, subject, receive, self))
    abort(); // the subject is valid and the connection open, so memory has run out
  natsSubscription_SetOnCompleteCB(mailbox->subscription, on_ended, mailbox);
}

static void mailbox_close(Mailbox *mailbox) {
  natsSubscription_Destroy(mailbox->subscription);
  uv_sem_wait(&mailbox->ended);
  uv_sem_destroy(&mailbox->ended);
  uv_mutex_destroy(&mailbox->lock);
}

static int64_t number_of(const natsMsg *answer) {
  return strtoll(strrchr(natsMsg_GetSubject(answer), '.') + 1, NULL, 10);
}

static void on_answer(UNUSED natsConnection *connection, UNUSED natsSubscription *subscription,
                      natsMsg *answer, void *self) {
  Bus *bus = self;
  int64_t number = number_of(answer);
  uv_mutex_lock(&bus->mailbox.lock);
  LIST_EACH(link, &bus->waiters) {
    Waiter *waiter = CONTAINER_OF(link, Waiter, link);
    if (number < waiter->first || number >= waiter->end) continue;
    vec_push(&waiter->answers, answer);
    uv_cond_signal(&waiter->answered);
    answer = NULL;
  }
  uv_mutex_unlock(&bus->mailbox.lock);
  natsMsg_Destroy(answer);
}

bool bus_check_urls(Str urls, Error *err) {
  while (urls.ptr) {
    Url url = url_split(str_trim(str_cut(&urls, ',')));
    int64_t port = 0;
    if (!str_is(url.scheme, "nats") || !url.host.len || url.rest.len ||
        (url.port.ptr && (!str_to_count(url.port, &port) || port > UINT16_MAX)))
      return fail(err, ERROR_INVALID, "expected a URL such as nats://127.0.0.1:4222");
  }
  return true;
}

// Whoever waits for what was lost asks again, so there is nothing to say.
static void on_trouble(UNUSED natsConnection *connection, UNUSED natsSubscription *subscription,
                       UNUSED natsStatus status, UNUSED void *self) {}

static natsStatus dial(natsConnection **connection, Str urls) {
  Arena arena = {0};
  VEC(const char *) servers = {0};
  while (urls.ptr)
    arena_push(&arena, &servers, arena_str(&arena, str_trim(str_cut(&urls, ','))).ptr);
  natsOptions *options = NULL;
  natsOptions_Create(&options);
  natsOptions_SetServers(options, servers.items, (int)servers.len);
  natsOptions_SetName(options, "wesp");
  natsOptions_SetSendAsap(options, true);
  natsOptions_SetMaxReconnect(options, -1);
  natsOptions_SetReconnectWait(options, 200);
  natsOptions_SetPingInterval(options, 1000);
  natsOptions_SetMaxPingsOut(options, 3);
  natsOptions_SetWriteDeadline(options, 5000);
  natsOptions_SetErrorHandler(options, on_trouble, NULL);
  natsStatus status = natsConnection_Connect(connection, options);
  natsOptions_Destroy(options);
  arena_free(&arena);
  return status;
}

Bus *bus_connect(const char *urls, Error *err) {
  natsConnection *connection = NULL;
  nats_Open(0); // or its locks spin, on cores that queries could use
  natsStatus status = dial(&connection, str_of(urls));
  if (status) {
    error_set(err, ERROR_SYSTEM, "cannot connect to NATS: %s", natsStatus_GetText(status));
    nats_CloseAndWait(0);
    return NULL;
  }
  Bus *bus = bus_retain(NEW(Bus));
  bus->connection = connection;
  bus->capacity = MIN((size_t)natsConnection_GetMaxPayload(connection), MAX_MESSAGE) - HEADER_ROOM;
  snprintf(bus->inbox, sizeof bus->inbox, "_INBOX.%s.*", uuid_random().text);
  mailbox_open(&bus->mailbox, bus, bus->inbox, on_answer, bus);
  *strrchr(bus->inbox, '*') = '\0';
  return bus;
}

Bus *bus_retain(Bus *bus) {
  atomic_fetch_add(&bus->references, 1);
  return bus;
}

void bus_release(Bus *bus) {
  if (!bus || atomic_fetch_sub(&bus->references, 1) > 1) return;
  mailbox_close(&bus->mailbox);
  natsConnection_Destroy(bus->connection);
  nats_CloseAndWait(2000);
  free(bus);
}

void bus_close(Bus *bus) {
  natsConnection_FlushTimeout(bus->connection, 500);
  uv_mutex_lock(&bus->mailbox.lock);
  bus->closed = true;
  LIST_EACH(link, &bus->waiters) uv_cond_signal(&CONTAINER_OF(link, Waiter, link)->answered);
  uv_mutex_unlock(&bus->mailbox.lock);
}

bool bus_is_closed(const Bus *bus) { return bus->closed; }
size_t bus_capacity(const Bus *bus) { return bus->capacity; }

void bus_send(Bus *bus, const char *subject, Str data) {
  natsConnection_Publish(bus->connection, subject, data.ptr, (int)data.len);
}

static void send_request(Bus *bus, const BusCall *call, int64_t number) {
  char reply[sizeof bus->inbox + 24];
  snprintf(reply, sizeof reply, "%s%" PRId64, bus->inbox, number);
  natsMsg *message = NULL;
  natsMsg_Create(&message, call->subject, reply, call->data.ptr, (int)call->data.len);
  if (call->header) natsMsgHeader_Set(message, call->header, call->value);
  natsConnection_PublishMsg(bus->connection, message);
  natsMsg_Destroy(message);
}

static natsMsg *await_answer(Bus *bus, Waiter *waiter, Time patience) {
  uv_mutex_lock(&bus->mailbox.lock);
  while (!waiter->answers.len && !bus->closed &&
         !uv_cond_timedwait(&waiter->answered, &bus->mailbox.lock, (uint64_t)patience * 1000)) {
  }
  natsMsg *answer = waiter->answers.len ? vec_pop(&waiter->answers) : NULL;
  uv_mutex_unlock(&bus->mailbox.lock);
  return answer;
}

void bus_exchange(Bus *bus, BusCall *calls, size_t count, Time patience, Arena *arena) {
  Waiter waiter = {0};
  uv_cond_init(&waiter.answered);
  uv_mutex_lock(&bus->mailbox.lock);
  waiter.first = bus->requests;
  waiter.end = bus->requests += (int64_t)count;
  list_add(&bus->waiters, &waiter.link);
  uv_mutex_unlock(&bus->mailbox.lock);

  for (size_t sent = 0, unanswered = 0;; unanswered--) {
    for (; sent < count && unanswered < MAX_UNANSWERED; sent++) {
      if (!calls[sent].subject) continue;
      send_request(bus, &calls[sent], waiter.first + (int64_t)sent);
      unanswered++;
    }
    natsMsg *answer = unanswered ? await_answer(bus, &waiter, patience) : NULL;
    if (!answer) break;
    if (data_of(answer).len)
      calls[number_of(answer) - waiter.first].answer = arena_str(arena, data_of(answer));
    natsMsg_Destroy(answer);
  }

  uv_mutex_lock(&bus->mailbox.lock);
  list_remove(&waiter.link);
  uv_mutex_unlock(&bus->mailbox.lock);
  VEC_EACH(answer, &waiter.answers) natsMsg_Destroy(*answer);
  vec_free(&waiter.answers);
  uv_cond_destroy(&waiter.answered);
}

static void on_message(UNUSED natsConnection *connection, UNUSED natsSubscription *subscription,
                       natsMsg *message, void *self) {
  enum { MAX_WAITING = 65536 };
  Listener *listener = self;
  uv_mutex_lock(&listener->mailbox.lock);
  if (listener->messages.len < MAX_WAITING)
    vec_push(&listener->messages, message);
  else
    natsMsg_Destroy(message);
  uv_mutex_unlock(&listener->mailbox.lock);
  uv_async_send(&listener->wake);
}

static void on_wake(uv_async_t *handle) {
  Listener *listener = (Listener *)handle;
  uv_mutex_lock(&listener->mailbox.lock);
  Messages messages = listener->messages;
  listener->messages = (Messages){0};
  uv_mutex_unlock(&listener->mailbox.lock);
  VEC_EACH(message, &messages) {
    if (listener->hear)
      listener->hear(listener->self, str_of(natsMsg_GetSubject(*message)), data_of(*message));
    natsMsg_Destroy(*message);
  }
  vec_free(&messages);
}

Listener *bus_listen(Bus *bus, uv_loop_t *loop, const char *subject, Hearing *hear, void *self) {
  Listener *listener = NEW(Listener);
  *listener = (Listener){.hear = hear, .self = self};
  uv_async_init(loop, &listener->wake, on_wake);
  mailbox_open(&listener->mailbox, bus, subject, on_message, listener);
  return listener;
}

static void on_closed(uv_handle_t *handle) { free(handle); }

void listener_free(Listener *listener) {
  if (!listener) return;
  mailbox_close(&listener->mailbox);
  VEC_EACH(message, &listener->messages) natsMsg_Destroy(*message);
  vec_free(&listener->messages);
  listener->hear = NULL;
  uv_close((uv_handle_t *)&listener->wake, on_closed);
}
