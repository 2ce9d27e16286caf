api_sources = files(
  'boundary.c',
  'compile.c',
  'graphs.c',
  'reports.c',
  'streams.c',
)
api_header = files('wesp.h')
api_exports = meson.current_source_dir() / 'exports.map'
