subdir('shader')

sim_amd_deps = [sim_dep, hw_amd_dep]
sim_amd_dep = declare_dependency(
  dependencies: sim_amd_deps,
  link_with: static_library('sim_amd', dependencies: sim_amd_deps, sources: [
    'data_format.cpp',
    'surface.cpp',
    sim_amd_shader_sources,
  ]))
