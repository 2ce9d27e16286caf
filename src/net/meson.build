core_sources += files(
  'connection.c',
  'fetch.c',
  'message.c',
  'mqtt.c',
  'reply.c',
  'server.c',
  'sse.c',
  'tls.c',
  'url.c',
  'websocket.c',
)
