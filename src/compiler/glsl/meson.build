glsl_dep = declare_dependency(
  dependencies: [ir_dep],
  link_with: static_library('glsl', dependencies: [ir_dep], sources: [
    'builtins/definitions.cpp',
    'builtins/library.cpp',
    'builtins/textures.cpp',
    'language.cpp',
  ]))
