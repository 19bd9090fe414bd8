wayland_deps = [dependency('wayland-client', version: '>= 1.20', required: get_option('wayland')),
                dependency('wayland-egl-backend', required: get_option('wayland'))]
has_wayland = wayland_deps[0].found() and wayland_deps[1].found()

wsi_deps = [format_dep, ir_dep]
wsi_sources = files('shared_image.cpp')
if has_wayland
  wsi_deps += wayland_deps
  wsi_sources += files('wayland.cpp')
endif

wsi_dep = declare_dependency(
  compile_args: has_wayland ? ['-DTEPUI_WAYLAND'] : [],
  dependencies: wsi_deps,
  link_with: static_library('wsi', dependencies: wsi_deps, sources: wsi_sources))
