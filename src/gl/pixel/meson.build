gl_sources += files(
  'client_format.cpp',
  'format_table.cpp',
  'image.cpp',
  'internal_format.cpp',
  'pixel_store.cpp',
  'transfer.cpp',
)
