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
subdir('web')
subdir('cli')

embedded = custom_target('embedded.c',
  input: embedded_files,
  output: 'embedded.c',
  command: [find_program('../tools/embed.py'), '@OUTPUT@', meson.project_source_root(), '@INPUT@'],
)

core = declare_dependency(
  link_with: static_library('core', core_sources, embedded, dependencies: libraries),
  include_directories: '.',
  dependencies: libraries,
)
