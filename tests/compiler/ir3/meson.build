ir3_test_deps = [gtest_dep, ir3_dep, glsl_dep, link_dep, random_program_dep, adreno_rig_dep]
test('ir3', executable('ir3_test', dependencies: ir3_test_deps, sources: [
  'assembler_test.cpp',
  'execution_test.cpp',
], cpp_args: '-DKNOWN_WORDS="@0@"'.format(meson.current_source_dir() / 'known_words.txt')),
  env: {'TEPUI_DEBUG': 'validate'}, protocol: 'gtest')
