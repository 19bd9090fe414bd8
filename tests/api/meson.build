api_test_deps = [gtest_dep, egl_headers_dep, dependency('egl'), dependency('opengl')]
api_test_sources = files(
  'context_test.cpp',
  'desktop_test.cpp',
  'draw_test.cpp',
  'egl_test.cpp',
  'framebuffer_test.cpp',
  'fuzzed_test.cpp',
  'legacy_test.cpp',
  'ordering_test.cpp',
  'program_test.cpp',
  'shortcut_test.cpp',
  'texture_test.cpp',
  'raster_test.cpp',
)

wayland_test_deps = [dependency('wayland-server', required: false), dependency('wayland-egl', required: false)]
if has_wayland and wayland_test_deps[0].found() and wayland_test_deps[1].found()
  api_test_deps += wayland_test_deps
  api_test_sources += [files('compositor.cpp', 'wayland_test.cpp'), linux_dmabuf['private-code'],
                       linux_dmabuf['server-header']]
endif

api_fixture = static_library('api_fixture', 'fixture.cpp', dependencies: api_test_deps)
api_test = executable('api_test', api_test_sources, link_whole: api_fixture, dependencies: api_test_deps)
test('api', api_test, depends: [egl_vendor, jit_helper], timeout: 300)
test('shortcuts-compiled', api_test, args: '--gtest_filter=Shortcuts.*', depends: [egl_vendor, jit_helper],
     env: {'TEPUI_TIER': 'compile'})

xvfb_run = find_program('xvfb-run', required: false)
if has_x11 and xvfb_run.found()
  x11_test = executable('x11_test', 'x11_test.cpp', link_whole: api_fixture,
                        dependencies: [api_test_deps, dependency('glx'), dependency('x11')])
  foreach name, options : {'x11': '', 'x11-without-shm': ' -extension MIT-SHM'}
    test(name, xvfb_run, depends: [glx_vendor, jit_helper], is_parallel: false,
         args: ['-a', '-s', '-screen 0 800x700x24 -noreset' + options, tepui_command, 'run', '--', x11_test])
  endforeach
endif

allocation_spy = static_library('allocation_spy', 'allocation_spy.cpp')
allocation_test = executable('allocation_test', 'allocation_test.cpp', link_whole: [api_fixture, allocation_spy],
                             dependencies: [api_test_deps, dependency('dl')], export_dynamic: true)
test('allocation', allocation_test, depends: egl_vendor, env: {'TEPUI_TIER': 'interpret'}, timeout: 300)

failure_test = executable('failure_test', 'failure_test.cpp', 'kernel_spy.cpp', link_whole: [api_fixture, allocation_spy],
                          include_directories: includes,
                          dependencies: [api_test_deps, libdrm_headers, dependency('dl')], export_dynamic: true)

# Hardware drivers run these, each on the simulator of one chip.
simulated_chips = {
  'radeonsi': 'renoir',
  'freedreno': 'a630',
  'nouveau': 'gm107',
}
foreach driver, chip : simulated_chips
  if driver in get_option('drivers')
    foreach name, program : {'api': api_test, 'allocation': allocation_test, 'failure': failure_test}
      test(name + '-' + chip, tepui_command, args: ['run', '--sim', chip, '--', program], depends: egl_vendor,
           env: {'TEPUI_CACHE_DIR': 'off', 'TEPUI_HANG_DIR': 'off'}, timeout: 300)
    endforeach
  endif
endforeach

if has_gbm
  sharing_test = executable('sharing_test', 'sharing_test.cpp', link_whole: api_fixture, include_directories: includes,
                            dependencies: [api_test_deps, gbm_library, dependency('libdrm'), dependency('libpng'),
                                           dependency('dl')])
  foreach driver, chip : simulated_chips
    if driver in get_option('drivers')
      test('sharing-' + chip, tepui_command, args: ['run', '--sim', chip, '--', sharing_test], depends: gbm_backend,
           env: {'TEPUI_CACHE_DIR': 'off'}, timeout: 300)
    endif
  endforeach
  test('sharing-cpu', tepui_command, depends: gbm_backend,
       args: ['run', '--sim', 'renoir', '--driver', 'cpu', '--', sharing_test, '--gtest_filter=Display.*'])
endif

# Few of these passes would be tiled by choice, and none binned.
if 'freedreno' in get_option('drivers')
  test('api-a630-tiled', tepui_command, args: ['run', '--sim', 'a630', '--', api_test], depends: egl_vendor,
       env: {'TEPUI_CACHE_DIR': 'off', 'TEPUI_DEBUG': 'tiled,small-bins'}, timeout: 300)
endif
