opengl_dep = dependency('opengl', required: false)
if opengl_dep.found()
  foreach name : ['draw_cost', 'scenes']
    # The script named compare must not stand in for <compare>.
    executable(name, 'programs' / name + '.cpp', implicit_include_directories: false,
               dependencies: [egl_headers_dep, dependency('egl'), opengl_dep])
  endforeach
endif
