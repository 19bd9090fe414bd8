wayland_deps = [dependency('wayland-client', version: '>= 1.20', required: get_option('wayland')),
                dependency('wayland-egl-backend', required: get_option('wayland'))]
has_wayland = wayland_deps[0].found() and wayland_deps[1].found()

wsi_deps = [format_dep, ir_dep]
wsi_sources = files('shared_image.cpp')
if has_wayland
  wsi_deps += wayland_deps
  wsi_sources += files('wayland.cpp')
endif

x11_deps = []
has_x11 = dependency('glx', required: get_option('x11')).found()
foreach name : ['x11', 'x11-xcb', 'xcb', 'xcb-shm']
  x11_deps += dependency(name, required: get_option('x11'))
  has_x11 = has_x11 and x11_deps[-1].found()
endforeach
if has_x11
  wsi_deps += x11_deps
  wsi_sources += files('x11.cpp')
endif

wsi_dep = declare_dependency(
  compile_args: (has_wayland ? ['-DTEPUI_WAYLAND'] : []) + (has_x11 ? ['-DTEPUI_X11'] : []),
  dependencies: wsi_deps,
  link_with: static_library('wsi', dependencies: wsi_deps, sources: wsi_sources))
