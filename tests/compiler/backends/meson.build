backends_sources = files(
  'harness.cpp',
  'memory_test.cpp',
  'opcode_test.cpp',
  'random_test.cpp',
)
backends_deps = [gtest_dep, interp_dep, llvm_dep]
if llvm_library.found()
  backends_sources += files('jit_test.cpp')
  backends_deps += codegen_dep
endif

test('backends', executable('backends_test', backends_sources, dependencies: backends_deps,
                            cpp_args: '-DHAVE_LLVM=@0@'.format(llvm_library.found())),
     depends: jit_helper, timeout: 300)
