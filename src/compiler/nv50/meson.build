nv50_assembler_dep = declare_dependency(
  dependencies: hw_nvidia_isa_dep,
  link_with: static_library('nv50_assembler', dependencies: hw_nvidia_isa_dep, sources: [
    'assembler.cpp',
  ]))
