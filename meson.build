project('tepui', 'c', 'cpp', version: '0.1.0', license: 'MIT', meson_version: '>= 1.0',
        default_options: ['cpp_std=gnu++20', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=false',
                          'b_ndebug=true'])

cpp = meson.get_compiler('cpp')
python = find_program('python3')

# Contraction would make results depend on the CPU that the library was built for.
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-fvisibility=hidden', '-fvisibility-inlines-hidden',
                      '-ffunction-sections', '-fdata-sections', '-g1', '-Wno-missing-field-initializers',
                      language: 'cpp')
# clang mangles one of fmt 9's templates otherwise than g++ did when it built the system's library.
if cpp.get_id() == 'clang'
  add_project_arguments('-DFMT_HEADER_ONLY', language: 'cpp')
endif
add_project_link_arguments('-Wl,--gc-sections', '-Wl,--build-id', language: 'cpp')

includes = include_directories('include', 'src')
version_define = '-DTEPUI_VERSION="@0@"'.format(meson.project_version())

subdir('src')
subdir('tools')
subdir('tests')
subdir('bench')

# All that is installed, without the tests.
alias_target('product', egl_vendor, glx_vendor, gbm_backend, jit_helper, tepui_command, simulators)
