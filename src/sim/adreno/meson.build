subdir('shader')

sim_adreno_deps = [sim_dep, hw_adreno_dep]
sim_adreno_dep = declare_dependency(
  dependencies: sim_adreno_deps,
  link_with: static_library('sim_adreno', dependencies: sim_adreno_deps, sources: [
    'blitter.cpp',
    'caches.cpp',
    'color_unit.cpp',
    'command_processor.cpp',
    'compute.cpp',
    'data_format.cpp',
    'depth_unit.cpp',
    'display.cpp',
    'draw.cpp',
    'geometry_stage.cpp',
    'machine.cpp',
    'patch_stage.cpp',
    'pixel_inputs.cpp',
    'pixel_stage.cpp',
    'plane.cpp',
    'resolve.cpp',
    'setup.cpp',
    'state_registers.cpp',
    'streamout.cpp',
    'surface.cpp',
    'target_views.cpp',
    'vertex_stage.cpp',
    'visibility.cpp',
    sim_adreno_shader_sources,
  ]))

sim_adreno_kernel = files('kernel.cpp')
simulators += shared_module('tepui_sim_adreno', sim_adreno_kernel, dependencies: [sim_adreno_dep, sim_node_dep],
                            link_args: sim_link_args, install: true, install_dir: sim_install_dir)
