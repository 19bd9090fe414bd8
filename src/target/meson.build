egl_vendor_map = meson.current_source_dir() / 'egl_vendor.map'

# nodelete: libglvnd closes its vendors at exit, when our threads may still be running.
egl_vendor = shared_library(
  'EGL_tepui', 'drivers.cpp', 'egl_vendor.cpp', soversion: '0', install: true,
  dependencies: [egl_dep, driver_deps, has_x11 ? glx_dep : []], cpp_args: driver_defines,
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + egl_vendor_map], link_depends: egl_vendor_map)

glx_vendor = []
if has_x11
  subdir('glx')
endif

gbm_backend = []
if has_gbm
  subdir('gbm')
endif

# libglvnd tries vendors in the order of their files' names, and Mesa's is 50_mesa.json.
egl_vendor_name = '60_tepui.json'
egl_vendor_dir = get_option('prefix') / get_option('datadir') / 'glvnd/egl_vendor.d'
configure_file(input: 'egl_vendor.json.in', output: egl_vendor_name,
               configuration: {'library': meson.current_build_dir() / 'libEGL_tepui.so.0'})
install_data(
  configure_file(input: 'egl_vendor.json.in', output: 'installed.json',
                 configuration: {'library': get_option('prefix') / get_option('libdir') / 'libEGL_tepui.so.0'}),
  rename: egl_vendor_name, install_dir: egl_vendor_dir)
