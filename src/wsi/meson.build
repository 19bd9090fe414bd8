wsi_deps = [drm_dep]
wsi_sources = [files('flipper.cpp', 'fourcc.cpp', 'shared_image.cpp')]

wayland_deps = [dependency('wayland-client', version: '>= 1.20', required: get_option('wayland')),
                dependency('wayland-egl-backend', required: get_option('wayland'))]
wayland_protocols = dependency('wayland-protocols', required: get_option('wayland'))
wayland_scanner = find_program('wayland-scanner', required: get_option('wayland'))
has_wayland = wayland_deps[0].found() and wayland_deps[1].found() and wayland_protocols.found()
has_wayland = has_wayland and wayland_scanner.found()
if has_wayland
  linux_dmabuf = {}
  protocol = wayland_protocols.get_variable('pkgdatadir') / 'unstable/linux-dmabuf/linux-dmabuf-unstable-v1.xml'
  foreach part, suffix : {'private-code': '.c', 'client-header': '-client.h', 'server-header': '-server.h'}
    linux_dmabuf += {part: custom_target(output: 'linux-dmabuf' + suffix,
                                         command: [wayland_scanner, part, protocol, '@OUTPUT@'])}
  endforeach
  wsi_deps += wayland_deps
  wsi_sources += [files('wayland.cpp', 'wayland_dma_buf.cpp'), linux_dmabuf['private-code'],
                  linux_dmabuf['client-header']]
endif

# The header alone: it is libgbm that loads us.
gbm_library = dependency('gbm', version: '>= 21.3', required: get_option('gbm'))
has_gbm = gbm_library.found()
if has_gbm
  wsi_deps += gbm_library.partial_dependency(compile_args: true)
  wsi_sources += files('gbm/backend.cpp', 'gbm/buffer.cpp', 'gbm/surface.cpp')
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
  compile_args: (has_wayland ? ['-DTEPUI_WAYLAND'] : []) + (has_x11 ? ['-DTEPUI_X11'] : [])
                + (has_gbm ? ['-DTEPUI_GBM'] : []),
  dependencies: wsi_deps,
  link_with: static_library('wsi', dependencies: wsi_deps, sources: wsi_sources))
