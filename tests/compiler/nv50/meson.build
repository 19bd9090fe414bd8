nv50_test_deps = [gtest_dep, nv50_dep, glsl_dep, link_dep, random_program_dep, sim_nvidia_shader_dep]
test('nv50', executable('nv50_test', dependencies: nv50_test_deps, sources: [
  'allocate_test.cpp',
  'assembler_test.cpp',
  'execution_test.cpp',
]), env: {'TEPUI_DEBUG': 'validate'}, protocol: 'gtest')
