test('machine', executable('machine_test', dependencies: [gtest_dep, machine_dep], sources: [
  'property_test.cpp',
  'text_test.cpp',
]), protocol: 'gtest')
