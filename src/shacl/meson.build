core_sources += files(
  'components.c',
  'report.c',
  'shapes.c',
  'validate.c',
)
