format_dep = declare_dependency(
  dependencies: [util_dep],
  link_with: static_library('format', dependencies: [util_dep], sources: [
    'blocks.cpp',
    'convert.cpp',
    'etc.cpp',
    'format.cpp',
    'pack.cpp',
    's3tc.cpp',
    'small_float.cpp',
  ]))
