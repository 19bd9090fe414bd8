cpu_deps = [auxiliary_dep, interp_dep, llvm_dep]

# Built once for each instruction set.
cpu_variants = []
foreach isa : isa_variants
  cpu_variants += static_library('cpu_' + isa['name'], 'geometry/triangles.cpp', 'tile/depth_bounds.cpp',
                                 'tile/rasterizer.cpp',
    'trace.cpp',
                                 dependencies: cpu_deps, cpp_args: isa['flags'], override_options: ['optimization=2'])
endforeach

cpu_dep = declare_dependency(
  dependencies: cpu_deps,
  link_with: static_library('cpu', dependencies: cpu_deps, link_with: cpu_variants, sources: [
    'bindings.cpp',
    'compute.cpp',
    'context.cpp',
    'cpu.cpp',
    'deferred_clear.cpp',
    'executor.cpp',
    'geometry/assembly.cpp',
    'geometry/bins.cpp',
    'geometry/clipper.cpp',
    'geometry/front_end.cpp',
    'geometry/setup.cpp',
    'gutters.cpp',
    'keys.cpp',
    'kernel.cpp',
    'lower/buffers.cpp',
    'lower/color_output.cpp',
    'lower/cube.cpp',
    'lower/depth_stencil.cpp',
    'lower/filter.cpp',
    'lower/fragment_stage.cpp',
    'lower/loop_budget.cpp',
    'lower/phases.cpp',
    'lower/resources.cpp',
    'lower/sample.cpp',
    'lower/texel_access.cpp',
    'lower/vertex_fetch.cpp',
    'lower/vertex_stages.cpp',
    'lower/view.cpp',
    'lower/window.cpp',
    'lower/wrap.cpp',
    'profile.cpp',
    'program.cpp',
    'recorder.cpp',
    'resource.cpp',
    'tile/back_end.cpp',
    'tile/tile_view.cpp',
  ]))
