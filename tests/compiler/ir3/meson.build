test('ir3_assembler', executable('ir3_assembler_test', 'assembler_test.cpp', dependencies: [gtest_dep, ir3_assembler_dep],
  cpp_args: '-DKNOWN_WORDS="@0@"'.format(meson.current_source_dir() / 'known_words.txt')), protocol: 'gtest')
