capture_deps = [hw_dep, dependency('libzstd')]
capture_dep = declare_dependency(
  dependencies: capture_deps,
  link_with: static_library('capture', dependencies: capture_deps, sources: [
    'capture.cpp',
  ]))
