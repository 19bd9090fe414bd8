if get_option('drivers').length() < 4
  subdir_done()
endif

fuzz_signatures = custom_target(
  input: gl_entry_points, output: 'signatures.cpp',
  command: [python, files('signatures.py'), gl_xml, '@INPUT@', '@OUTPUT@', gl_sources])

# NAME.cpp, and what else it needs. The tests replay seeds/NAME/, which also has the inputs that once found a fault.
fuzz_targets = {
  'captures': {'dependencies': [capture_reader_dep, adreno_decoder_dep, amd_decoder_dep, nvidia_decoder_dep,
                                sim_adreno_dep, sim_amd_dep, sim_nvidia_dep]},
  'disassemblers': {'dependencies': tool_backends_dep},
  'gl_calls': {'dependencies': [gl_dep, driver_deps],
               'sources': ['gl_scene.cpp', fuzz_signatures], 'objects': egl_vendor.extract_objects('drivers.cpp')},
  'glsl': {'dependencies': [glsl_dep, link_dep, tool_backends_dep]},
  'parsers': {'dependencies': tool_backends_dep},
  'stored': {'dependencies': [glsl_dep, link_dep, driver_deps]},
}

fuzz_main = static_library('fuzz_main', get_option('fuzzers') ? 'libfuzzer.cpp' : 'replay.cpp', dependencies: util_dep)
foreach name, target : fuzz_targets
  fuzzer = executable(name, name + '.cpp', target.get('sources', []), objects: target.get('objects', []),
                      link_whole: fuzz_main, dependencies: target['dependencies'],
                      link_args: get_option('fuzzers') ? '-fsanitize=fuzzer' : [])
  seeds = meson.current_source_dir() / 'seeds' / name
  test('fuzz-' + name, fuzzer, args: ['-runs=0', import('fs').is_dir(seeds) ? seeds : []],
       env: {'TEPUI_DEBUG': 'validate', 'TEPUI_TIER': 'interpret'})
endforeach
