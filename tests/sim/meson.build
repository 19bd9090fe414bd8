test('sim', executable('sim_test', 'node_test.cpp', 'reference_test.cpp', export_dynamic: true,
                       dependencies: [gtest_dep, sim_node_dep, capture_reader_dep, dependency('libdrm')]))
subdir('adreno')
subdir('amd')
subdir('nvidia')
