# Only the kernel's headers: a driver loads the libraries that it calls when its device is opened.
libdrm_headers = dependency('libdrm').partial_dependency(compile_args: true).as_system()
drm_deps = [auxiliary_dep, capture_dep, libdrm_headers]
drm_dep = declare_dependency(
  dependencies: drm_deps,
  link_with: static_library('drm_common', include_directories: includes, dependencies: drm_deps, sources: [
    'batch.cpp',
    'context.cpp',
    'hang_report.cpp',
    'mapping.cpp',
    'marks.cpp',
    'memory.cpp',
    'node.cpp',
    'program.cpp',
    'queries.cpp',
    'recorder.cpp',
    'sharing.cpp',
    'sparse_arrays.cpp',
    'timeline.cpp',
  ]))
