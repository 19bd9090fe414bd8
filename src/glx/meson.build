glx_deps = [egl_dep, dependency('glx').partial_dependency(compile_args: true)]
glx_dep = declare_dependency(
  dependencies: glx_deps,
  link_whole: static_library('glx', dependencies: glx_deps, cpp_args: version_define, sources: [
    'config.cpp',
    'context.cpp',
    'drawable.cpp',
    'error.cpp',
    'font.cpp',
    'glvnd.cpp',
    'renderer.cpp',
    'screen.cpp',
    'strings.cpp',
  ]))
