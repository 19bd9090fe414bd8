machine_dep = declare_dependency(
  dependencies: [util_dep],
  link_with: static_library('machine', dependencies: [util_dep], sources: [
    'program.cpp',
  ]))
