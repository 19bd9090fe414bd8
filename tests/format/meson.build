test('format', executable('format_test', 'format_test.cpp', dependencies: [gtest_dep, format_dep]))
