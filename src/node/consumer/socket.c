// The consumer's end of a WebSocket.
#include "node/consumer/channel.h"

static void on_opened(void *self, Str protocol) {
  SocketLink *link = self;
  link->has_envelopes = str_is(protocol, PROTOCOL_NAME);
  if (!link->consumer) return;
  websocket_set_reading(link->socket, !link->consumer->paused);
  consumer_connected(link->consumer);
}

// TripleWave's socket library sends JSON strings of its own, and drops a client that ignores a
// ping.
static bool answer_primus(WebSocket *socket, Str text) {
  if (!str_starts(text, STR("\"primus::"))) return false;
  char *answer = str_dup(text);
  if (str_starts(text, STR("\"primus::ping::"))) {
    answer[strlen("\"primus::p")] = 'o';
    websocket_send(socket, str_of(answer));
  }
  free(answer);
  return true;
}

// C-SPARQL's producer sends each element as the next piece of one endless array.
static Str without_array_mark(Str text) {
  text = str_trim(text);
  bool opens = str_starts(text, STR("[")) && str_ends(text, STR("}")) &&
               str_starts(str_trim(str_from(text, 1)), STR("{"));
  return opens || str_starts(text, STR(",")) ? str_from(text, 1) : text;
}

static void on_message(void *self, Str text, UNUSED bool binary) {
  const SocketLink *link = self;
  Consumer *consumer = link->consumer;
  if (!consumer || answer_primus(link->socket, text)) return;
  if (link->has_envelopes) {
    consumer_deliver_envelopes(consumer, text, true);
    return;
  }
  consumer->next += consumer->next >= 0;
  consumer_deliver(consumer, without_array_mark(text), FORMAT_UNKNOWN, NULL);
}

static void on_closed(void *self, UNUSED int code, const char *reason) {
  Consumer *consumer = ((SocketLink *)self)->consumer;
  free(self);
  if (!consumer) return;
  consumer->link = NULL;
  consumer_cut_off(consumer, reason);
}

void consumer_open_socket(Consumer *consumer) {
  static const WebSocketEvents events = {on_opened, on_message, .closed = on_closed};
  char *url = consumer_url(consumer, CHANNEL_WS);
  consumer->link = NEW(SocketLink);
  consumer->link->consumer = consumer;
  consumer->link->socket = websocket_dial(consumer->timer.loop, str_of(url),
                                          consumer->discovery.incarnation ? PROTOCOL_NAME : NULL,
                                          consumer_token(consumer, url), &events, consumer->link);
  free(url);
}
