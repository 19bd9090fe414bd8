test('link', executable('link_test', dependencies: [gtest_dep, glsl_dep, link_dep], sources: [
  'link_test.cpp',
  'lower_test.cpp',
]), env: {'TEPUI_DEBUG': 'validate'})
