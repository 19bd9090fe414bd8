nv50_deps = [passes_dep, machine_dep, hw_nvidia_isa_dep]
nv50_dep = declare_dependency(
  dependencies: nv50_deps,
  link_with: static_library('nv50', dependencies: nv50_deps, sources: [
    'assembler.cpp',
  ]))
