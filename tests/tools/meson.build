test('product', python, args: [files('product_test.py'), meson.project_build_root()],
     depends: [tepui_command, egl_vendor, jit_helper], timeout: 120)
