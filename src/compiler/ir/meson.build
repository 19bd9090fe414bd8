ir_dep = declare_dependency(
  dependencies: [util_dep],
  link_with: static_library('ir', dependencies: [util_dep], sources: [
    'type.cpp',
  ]))
