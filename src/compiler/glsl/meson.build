glsl_dep = declare_dependency(
  dependencies: [ir_dep],
  link_with: static_library('glsl', dependencies: [ir_dep], sources: [
    'language.cpp',
  ]))
