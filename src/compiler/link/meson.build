link_dep = declare_dependency(
  dependencies: [passes_dep],
  link_with: static_library('link', dependencies: [passes_dep], sources: [
    'binary.cpp',
    'blocks.cpp',
    'combine.cpp',
    'feedback.cpp',
    'invariance.cpp',
    'leaves.cpp',
    'link.cpp',
    'locations.cpp',
    'matching.cpp',
    'program.cpp',
    'resources.cpp',
    'subroutines.cpp',
    'uniforms.cpp',
    'uses.cpp',
    'varyings.cpp',
  ]))
