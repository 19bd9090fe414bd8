cpu_deps = [auxiliary_dep, interp_dep, llvm_dep]
cpu_dep = declare_dependency(
  dependencies: cpu_deps,
  link_with: static_library('cpu', include_directories: includes, dependencies: cpu_deps, sources: [
    'bindings.cpp',
    'compute.cpp',
    'lower/buffers.cpp',
    'lower/color_output.cpp',
    'lower/cube.cpp',
    'lower/filter.cpp',
    'lower/loop_budget.cpp',
    'lower/phases.cpp',
    'lower/resources.cpp',
    'lower/sample.cpp',
    'lower/texel_access.cpp',
    'lower/vertex_fetch.cpp',
    'lower/view.cpp',
    'lower/wrap.cpp',
  ]))
