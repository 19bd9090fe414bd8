guest_test = executable('guest_test', link_whole: api_fixture, dependencies: api_test_deps, sources: [
  'cache_test.cpp',
  'guest.cpp',
  'input_test.cpp',
  'process_test.cpp',
], override_options: ['optimization=0'])

guest_environment = {'TEPUI_CACHE_DIR': 'off'}
test('guest', guest_test, depends: [egl_vendor, jit_helper], env: guest_environment, timeout: 600)
foreach driver, chip : simulated_chips
  if driver in get_option('drivers')
    test('guest-' + chip, tepui_command, args: ['run', '--sim', chip, '--', guest_test], depends: egl_vendor,
         env: guest_environment, timeout: 600)
  endif
endforeach
