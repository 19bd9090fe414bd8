ir3_assembler_dep = declare_dependency(
  dependencies: hw_adreno_isa_dep,
  link_with: static_library('ir3_assembler', dependencies: hw_adreno_isa_dep, sources: [
    'assembler.cpp',
    'line_reader.cpp',
  ]))
