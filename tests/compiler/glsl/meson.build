test('glsl', executable('glsl_test', dependencies: [glsl_dep, gtest_dep], sources: [
  'language_test.cpp',
  'unit_test.cpp',
]))
