test('sim-amd', executable('sim_amd_test', dependencies: [gtest_dep, sim_amd_dep, aco_dep], sources: [
  'rig.cpp',
  'shader_checks_test.cpp',
  'stream_checks_test.cpp',
  'surface_test.cpp',
]))
