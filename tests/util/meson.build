test('util', executable('util_test', 'util_test.cpp', dependencies: [gtest_dep, util_dep]))
