test('passes', executable('passes_test', dependencies: [gtest_dep, ir_test_support_dep, passes_dep], sources: [
  'lower_alu_test.cpp',
  'property_test.cpp',
  'text_test.cpp',
]), protocol: 'gtest')
