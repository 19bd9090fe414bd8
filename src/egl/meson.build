# The headers alone: it is libEGL that loads us.
egl_headers_dep = declare_dependency(
  compile_args: ['-DEGL_EGLEXT_PROTOTYPES'],
  dependencies: [dependency('egl').partial_dependency(compile_args: true), dependency('libglvnd')])

egl_deps = [gl_dep, wsi_dep, egl_headers_dep]
egl_dep = declare_dependency(
  dependencies: egl_deps,
  link_with: static_library('egl', dependencies: egl_deps, cpp_args: version_define, sources: [
    'attributes.cpp',
    'config.cpp',
    'context.cpp',
    'device.cpp',
    'display.cpp',
    'dma_buf.cpp',
    'error.cpp',
    'glvnd.cpp',
    'image.cpp',
    'surface.cpp',
    'surface_calls.cpp',
    'sync.cpp',
  ]))
