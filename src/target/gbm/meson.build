# libgbm loads NAME_gbm.so from this folder where GBM_BACKEND, or the kernel driver, has that name.
gbm_backend_dir = get_option('libdir') / 'gbm'
gbm_backend = shared_module('tepui_gbm', 'gbm_backend.cpp', name_prefix: '', link_with: egl_vendor,
                            install: true, install_dir: gbm_backend_dir, install_rpath: '$ORIGIN/..')
