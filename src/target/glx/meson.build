# libGLX finds a vendor only by the search path. So this has a folder of its own, which `tepui run` can add to that path
# without hiding other libraries.
glx_vendor_dir = get_option('libdir') / 'tepui/glx'
glx_vendor = shared_library('GLX_tepui', 'glx_vendor.cpp', link_with: egl_vendor, soversion: '0',
                            include_directories: includes,
                            install: true, install_dir: glx_vendor_dir, install_rpath: '$ORIGIN/../..')
install_symlink('libGLX_tepui.so.0', pointing_to: 'tepui/glx/libGLX_tepui.so.0', install_dir: get_option('libdir'))
