api_test_deps = [gtest_dep, egl_headers_dep, dependency('egl'), dependency('opengl')]
api_test_sources = files(
  'context_test.cpp',
  'draw_test.cpp',
  'egl_test.cpp',
  'fixture.cpp',
  'program_test.cpp',
)

test('api', executable('api_test', api_test_sources, dependencies: api_test_deps), depends: egl_vendor, timeout: 300)
