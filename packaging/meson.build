# What is installed beside the binary.

# The linker takes from the core only what the library reaches, and so no sockets or store.
libwesp = shared_library('wesp', api_sources,
  dependencies: core,
  link_args: '-Wl,--version-script=' + api_exports,
  link_depends: api_exports,
  version: meson.project_version(),
  install: true,
)
install_headers(api_header)
# Not given the target, which would make users install every dependency's headers.
import('pkgconfig').generate(
  name: 'wesp',
  description: 'Continuous queries and rules over RDF streams',
  libraries: ['-L${libdir}', '-lwesp'],
)

manual = files(
  '../tools/manual/__main__.py', '../tools/manual/bash.py', '../tools/manual/roff.py',
  '../tools/manual/usage.py',
)
foreach form : [
  ['man', 'wesp.1', get_option('mandir') / 'man1'],
  ['bash', 'wesp', get_option('datadir') / 'bash-completion/completions'],
]
  custom_target(form[0],
    input: 'wesp.@0@.in'.format(form[0]),
    output: form[1],
    command: [find_program('python3'), '-B', '-m', 'manual', form[0], wesp, '@INPUT@'],
    env: {'PYTHONPATH': meson.project_source_root() / 'tools'},
    depend_files: manual,
    capture: true,
    install: true,
    install_dir: form[2],
  )
endforeach

config_dir = get_option('prefix') / get_option('sysconfdir') / 'wesp'
configure_file(
  input: 'wesp.service.in',
  output: 'wesp.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir'), 'configdir': config_dir},
  install_dir: 'lib/systemd/system',
)
meson.add_install_script('install-config', files('wesp.yaml'), config_dir)

doc_dir = get_option('datadir') / 'doc/wesp'
install_data('../README.md', '../LICENSE', install_dir: doc_dir)
# The dashboard embeds these, so their notices go with it.
foreach name : ['chart.js', 'leaflet', 'codemirror']
  notice = '/usr/share/doc/libjs-@0@/copyright'.format(name)
  if import('fs').exists(notice)
    install_data(notice, install_dir: doc_dir, rename: 'copyright.' + name)
  endif
endforeach
install_subdir('../vocab', install_dir: doc_dir)
install_subdir('../docs', install_dir: doc_dir)
install_subdir('../examples', install_dir: doc_dir, exclude_files: 'meson.build')
