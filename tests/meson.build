gtest_dep = dependency('gtest', main: true, required: get_option('tests'))
if not gtest_dep.found()
  subdir_done()
endif

# One executable a folder.
subdir('util')
subdir('format')
subdir('sim')
subdir('compiler')
subdir('gallium')
subdir('api')
subdir('guest')
subdir('fuzz')
subdir('tools')

test('layers', python, args: files('layers_test.py'))
