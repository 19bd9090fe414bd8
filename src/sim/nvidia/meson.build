subdir('shader')

sim_nvidia_deps = [sim_nvidia_shader_dep, hw_nvidia_dep]
sim_nvidia_dep = declare_dependency(
  dependencies: sim_nvidia_deps,
  link_with: static_library('sim_nvidia', dependencies: sim_nvidia_deps, sources: [
    'blit.cpp',
    'caches.cpp',
    'channel.cpp',
    'compute.cpp',
    'display.cpp',
    'draw.cpp',
    'formats.cpp',
    'geometry_stage.cpp',
    'method_state.cpp',
    'pixel_inputs.cpp',
    'pixel_stage.cpp',
    'program.cpp',
    'reports.cpp',
    'setup.cpp',
    'stream_output.cpp',
    'surface.cpp',
    'target_views.cpp',
    'targets.cpp',
    'tessellation_stage.cpp',
    'texture_view.cpp',
    'textures.cpp',
    'transfer.cpp',
    'vertex_stage.cpp',
    'vertices.cpp',
  ]))

simulators += shared_module('tepui_sim_nvidia', 'kernel.cpp', dependencies: [sim_nvidia_dep, sim_node_dep],
                            link_args: sim_link_args, install: true, install_dir: sim_install_dir)
