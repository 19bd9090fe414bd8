guest_loader = executable('loader', 'loader.cpp', dependencies: [egl_headers_dep, dependency('dl')])
other_llvm = shared_module('other_llvm', 'other_llvm.cpp')

guest_test = executable('guest_test', link_whole: api_fixture, dependencies: api_test_deps, sources: [
  'cache_test.cpp',
  'guest.cpp',
  'input_test.cpp',
  'process_test.cpp',
  'sharing_test.cpp',
], link_depends: [guest_loader, other_llvm], override_options: ['optimization=0'])

guest_environment = {'TEPUI_CACHE_DIR': 'off'}
test('guest', guest_test, depends: [egl_vendor, jit_helper], env: guest_environment, timeout: 600)
foreach driver, chip : simulated_chips
  if driver in get_option('drivers')
    test('guest-' + chip, tepui_command, args: ['run', '--sim', chip, '--', guest_test], depends: egl_vendor,
         env: guest_environment, timeout: 600)
  endif
endforeach
