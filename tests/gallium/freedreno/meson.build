test('freedreno', executable('freedreno_test', 'layout_test.cpp', dependencies: [gtest_dep, freedreno_dep]))
