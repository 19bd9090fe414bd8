capture_deps = [hw_dep, dependency('libzstd')]
capture_dep = declare_dependency(
  dependencies: capture_deps,
  link_with: static_library('capture', dependencies: capture_deps, sources: [
    'capture.cpp',
  ]))

picture_deps = [util_dep, dependency('libpng')]
picture_dep = declare_dependency(
  dependencies: picture_deps,
  link_with: static_library('picture', 'picture.cpp', dependencies: picture_deps))
