sim_nvidia_shader_deps = [sim_dep, hw_nvidia_isa_dep]
sim_nvidia_shader_dep = declare_dependency(
  dependencies: sim_nvidia_shader_deps,
  link_with: static_library('sim_nvidia_shader', dependencies: sim_nvidia_shader_deps, sources: [
    'attributes.cpp',
    'context.cpp',
    'execution.cpp',
    'float.cpp',
    'flow.cpp',
    'integer.cpp',
    'lanes.cpp',
    'memory.cpp',
    'scoreboard.cpp',
    'shader.cpp',
    'texture.cpp',
  ]))
