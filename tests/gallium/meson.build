test('gallium', executable('gallium_test', dependencies: [gtest_dep, cpu_dep], sources: [
  'compute_test.cpp',
  'sampling_test.cpp',
  'texel_test.cpp',
]), timeout: 300)

if 'radeonsi' in get_option('drivers')
  subdir('radeonsi')
endif
if 'freedreno' in get_option('drivers')
  subdir('freedreno')
endif
if 'nouveau' in get_option('drivers')
  subdir('nouveau')
endif
