# Each folder uses only those listed before it.
core_sources = []
subdir('base')
subdir('rdf')
subdir('syntax')
subdir('query')
subdir('engine')
subdir('reason')
subdir('api')
subdir('mapping')
subdir('shacl')
subdir('net')
subdir('store')
subdir('node')
subdir('cli')

core = declare_dependency(
  link_with: static_library('core', core_sources, embedded, dependencies: libraries),
  include_directories: '.',
  dependencies: libraries,
)
