tool_backends_dep = declare_dependency(
  include_directories: '.',
  dependencies: [aco_dep, ir3_dep, nv50_dep],
  link_with: static_library('backends', dependencies: [aco_dep, ir3_dep, nv50_dep], sources: [
    'backend_aco.cpp',
    'backend_ir3.cpp',
    'backend_nv50.cpp',
    'backends.cpp',
  ]))

tool_deps = [util_dep, glsl_dep, link_dep, tool_backends_dep, capture_reader_dep, picture_dep, drm_dep, driver_deps,
             adreno_decoder_dep, amd_decoder_dep, nvidia_decoder_dep, sim_adreno_dep, sim_amd_dep, sim_nvidia_dep,
             egl_headers_dep, dependency('egl'), dependency('opengl'), dependency('dl'),
             dependency('nlohmann_json')]
tool_sources = files(
  'assemble.cpp',
  'compile.cpp',
  'decode.cpp',
  'dispatch.cpp',
  'families.cpp',
  'files.cpp',
  'gles.cpp',
  'info.cpp',
  'machine_output.cpp',
  'replay.cpp',
  'replay_memory.cpp',
  'run.cpp',
  'selftest/gl_rungs.cpp',
  'selftest/kernel_rungs.cpp',
  'selftest/process.cpp',
  'selftest/report.cpp',
  'selftest/selftest.cpp',
  'simulators.cpp',
  'vendor.cpp',
)

# CLI11 is slow to compile, so the one file that has it depends on as little as it can, and is not optimised.
command_line = static_library('command_line', 'main.cpp', dependencies: [util_dep, egl_headers_dep, dependency('CLI11')],
                              cpp_args: version_define, override_options: ['optimization=0'])

tepui_command = executable(
  'tepui', tool_sources, link_whole: command_line, dependencies: tool_deps, install: true,
  cpp_args: [version_define, driver_defines, '-DTEPUI_BUILT_VENDOR_FILE="@0@"'.format('src/target' / egl_vendor_name),
             has_x11 ? '-DTEPUI_INSTALLED_GLX="@0@"'.format(get_option('prefix') / glx_vendor_dir) : [],
             has_gbm ? '-DTEPUI_INSTALLED_GBM="@0@"'.format(get_option('prefix') / gbm_backend_dir) : [],
             '-DTEPUI_INSTALLED_SIMULATORS="@0@"'.format(get_option('prefix') / sim_install_dir),
             '-DTEPUI_INSTALLED_VENDOR_FILE="@0@"'.format(egl_vendor_dir / egl_vendor_name)])

install_man('tepui.1')
install_data('completion.bash', rename: 'tepui', install_dir: get_option('datadir') / 'bash-completion/completions')
