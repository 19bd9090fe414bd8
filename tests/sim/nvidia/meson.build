test('sim-nvidia', executable('sim_nvidia_test', 'checks_test.cpp', 'decoder_test.cpp', 'rig.cpp',
                              dependencies: [gtest_dep, sim_nvidia_dep, nv50_dep, nvidia_decoder_dep]))
