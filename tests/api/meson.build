api_test_deps = [gtest_dep, egl_headers_dep, dependency('egl'), dependency('opengl')]
api_test_sources = files(
  'context_test.cpp',
  'desktop_test.cpp',
  'draw_test.cpp',
  'egl_test.cpp',
  'fixture.cpp',
  'framebuffer_test.cpp',
  'legacy_test.cpp',
  'program_test.cpp',
  'texture_test.cpp',
  'raster_test.cpp',
)

wayland_test_deps = [dependency('wayland-server', required: false), dependency('wayland-egl', required: false)]
if has_wayland and wayland_test_deps[0].found() and wayland_test_deps[1].found()
  api_test_deps += wayland_test_deps
  api_test_sources += files('compositor.cpp', 'wayland_test.cpp')
endif

test('api', executable('api_test', api_test_sources, dependencies: api_test_deps), depends: [egl_vendor, jit_helper],
     timeout: 300)
