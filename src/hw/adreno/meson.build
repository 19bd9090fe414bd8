hw_adreno_isa_dep = declare_dependency(
  dependencies: util_dep,
  link_with: static_library('hw_adreno_isa', dependencies: util_dep, sources: [
    'coder.cpp',
    'encoding.cpp',
    'instruction.cpp',
  ]))
