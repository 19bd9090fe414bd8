opengl_dep = dependency('opengl', required: false)
if opengl_dep.found()
  # The script named compare must not stand in for <compare>.
  executable('draw_cost', 'draw_cost.cpp', implicit_include_directories: false,
             dependencies: [egl_headers_dep, dependency('egl'), opengl_dep])
endif
