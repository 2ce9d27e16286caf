// The consumer's end of MQTT. A broker may drop or repeat messages, so from a wesp node only the
// very next element is taken, and pulling over HTTP goes on beside it to fill any gap.
#include "node/consumer/channel.h"

static bool can_fill_gaps(const Consumer *consumer) {
  return consumer->discovery.incarnation && consumer->discovery.urls[CHANNEL_HTTP];
}

static void on_ready(void *self) {
  Consumer *consumer = self;
  mqtt_set_reading(consumer->mqtt, !consumer->paused);
  if (can_fill_gaps(consumer))
    consumer_open_page(consumer);
  else
    consumer_connected(consumer);
}

static void on_message(void *self, Str payload, Str note) {
  Consumer *consumer = self;
  if (!can_fill_gaps(consumer)) {
    consumer_deliver(consumer, payload, FORMAT_UNKNOWN, NULL);
    return;
  }
  Envelope envelope;
  Error err;
  if (!str_is(str_cut(&note, ' '), consumer->discovery.incarnation) ||
      !envelope_read(&note, &envelope, &err) || !consumer->connected ||
      envelope.position < consumer->next)
    return;
  if (envelope.position > consumer->next) {
    consumer_open_page(consumer);
    return;
  }
  consumer->next++;
  consumer_deliver(consumer, payload, FORMAT_JSONLD, &envelope);
}

static void on_broken(void *self, const char *reason) { consumer_cut_off(self, reason); }

void consumer_open_broker(Consumer *consumer) {
  static const MqttEvents events = {on_ready, on_message, .broken = on_broken};
  const Discovery *found = &consumer->discovery;
  if (consumer->withholds) { // the broker would give them once more for each connection
    consumer_cut_off(consumer, "earlier messages are not yet stored");
    return;
  }
  consumer->mqtt =
      mqtt_dial(consumer->timer.loop, str_of(found->urls[CHANNEL_MQTT]), found->topic,
                can_fill_gaps(consumer) ? NULL : consumer->options.session, &events, consumer);
}

void consumer_withhold(Consumer *consumer, bool withholds) {
  consumer->withholds = withholds && consumer->mqtt && !can_fill_gaps(consumer);
  if (consumer->mqtt) mqtt_withhold(consumer->mqtt, consumer->withholds);
}
