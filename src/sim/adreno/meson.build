subdir('shader')

sim_adreno_deps = [sim_dep, hw_adreno_dep]
sim_adreno_dep = declare_dependency(
  dependencies: sim_adreno_deps,
  link_with: static_library('sim_adreno', dependencies: sim_adreno_deps, sources: [
    'data_format.cpp',
    'surface.cpp',
    sim_adreno_shader_sources,
  ]))
