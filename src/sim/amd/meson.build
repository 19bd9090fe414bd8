subdir('shader')

sim_amd_deps = [sim_dep, hw_amd_dep]
sim_amd_dep = declare_dependency(
  dependencies: sim_amd_deps,
  link_with: static_library('sim_amd', dependencies: sim_amd_deps, sources: [
    'caches.cpp',
    'color_block.cpp',
    'command_processor.cpp',
    'compute.cpp',
    'data_format.cpp',
    'depth_block.cpp',
    'display.cpp',
    'draw.cpp',
    'geometry_stage.cpp',
    'hull_stage.cpp',
    'info.cpp',
    'launcher.cpp',
    'pixel_inputs.cpp',
    'pixel_stage.cpp',
    'register_file.cpp',
    'render_surface.cpp',
    'setup.cpp',
    'streamout.cpp',
    'surface.cpp',
    'target_views.cpp',
    'vertex_stage.cpp',
    sim_amd_shader_sources,
  ]))

simulators += shared_module('tepui_sim_amd', 'kernel.cpp', dependencies: [sim_amd_dep, sim_node_dep],
                            link_args: sim_link_args, install: true, install_dir: sim_install_dir)
