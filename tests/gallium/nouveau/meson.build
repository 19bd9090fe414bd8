test('nouveau', executable('nouveau_test', 'surface_test.cpp', dependencies: [gtest_dep, nouveau_dep]))
