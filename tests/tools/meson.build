tools_environment = get_option('b_sanitize') == 'none' ? {} : {'TEST_SANITIZED': '1'}
test('product', python, args: [files('product_test.py'), meson.project_build_root()],
     depends: [tepui_command, egl_vendor, glx_vendor, gbm_backend, jit_helper, simulators, api_test], timeout: 120,
     env: tools_environment)
test('machine_code', python, args: [files('machine_code_test.py'), meson.project_build_root()], depends: tepui_command)
test('bring_up', python, args: [files('bring_up_test.py'), meson.project_build_root()],
     depends: [tepui_command, egl_vendor, jit_helper, simulators], timeout: 300, env: tools_environment)
