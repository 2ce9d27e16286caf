core_sources += files(
  'connection.c',
  'fetch.c',
  'message.c',
  'reply.c',
  'server.c',
  'sse.c',
  'websocket.c',
)
