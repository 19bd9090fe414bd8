test('radeonsi', executable('radeonsi_test', 'surface_test.cpp', dependencies: [gtest_dep, radeonsi_dep]))
