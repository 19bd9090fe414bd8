capture_deps = [hw_dep, dependency('libzstd')]
capture_dep = declare_dependency(
  dependencies: capture_deps,
  link_with: static_library('capture', dependencies: capture_deps, sources: [
    'decoder.cpp',
    'submission.cpp',
    'writer.cpp',
  ]))

capture_reader_deps = [capture_dep, dependency('zlib')]
capture_reader_dep = declare_dependency(
  dependencies: capture_reader_deps,
  link_with: static_library('capture_reader', dependencies: capture_reader_deps, sources: [
    'input.cpp',
    'rd.cpp',
    'reader.cpp',
  ]))

picture_deps = [util_dep, dependency('libpng')]
picture_dep = declare_dependency(
  dependencies: picture_deps,
  link_with: static_library('picture', 'picture.cpp', dependencies: picture_deps))
