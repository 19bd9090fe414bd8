format_dep = declare_dependency(
  dependencies: [util_dep],
  link_with: static_library('format', dependencies: [util_dep], sources: [
    'format.cpp',
  ]))
