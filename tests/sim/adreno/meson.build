# Runs a program on the shader processor alone. The compiler's tests use it too.
adreno_rig_dep = declare_dependency(
  dependencies: sim_adreno_dep,
  include_directories: 'shader',
  link_with: static_library('adreno_rig', 'shader/rig.cpp', dependencies: sim_adreno_dep))

sim_adreno_test_deps = [gtest_dep, adreno_rig_dep, adreno_decoder_dep, ir3_dep]
test('sim-adreno', executable('sim_adreno_test', dependencies: sim_adreno_test_deps, sources: [
  'decoder_test.cpp',
  'kernel_test.cpp',
  'shader_checks_test.cpp',
  'stream_checks_test.cpp',
  'stream_rig.cpp',
  'surface_test.cpp',
  sim_adreno_kernel,
]))
