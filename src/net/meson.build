core_sources += files(
  'connection.c',
  'fetch.c',
  'jetstream.c',
  'message.c',
  'mqtt.c',
  'nats.c',
  'reply.c',
  'server.c',
  'sse.c',
  'tls.c',
  'url.c',
  'websocket.c',
)
