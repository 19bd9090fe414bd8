aco_test_deps = [gtest_dep, aco_dep, glsl_dep, link_dep, random_program_dep, sim_amd_dep]
test('aco', executable('aco_test', dependencies: aco_test_deps, sources: [
  'assembler_test.cpp',
  'execution_test.cpp',
  'optimize_test.cpp',
]), env: {'TEPUI_DEBUG': 'validate'}, protocol: 'gtest')
