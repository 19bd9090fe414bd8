ir_test_support_dep = declare_dependency(
  dependencies: [ir_dep],
  include_directories: include_directories('..'),
  link_with: static_library('ir_test_support', 'support.cpp', dependencies: [ir_dep]))

test('ir', executable('ir_test', dependencies: [gtest_dep, ir_test_support_dep], sources: [
  'builder_test.cpp',
  'forms_test.cpp',
]), protocol: 'gtest')
