jit_from_libdir = ''
foreach part : get_option('libdir').split('/')
  jit_from_libdir += '../'
endforeach
jit_from_libdir = jit_from_libdir / get_option('libexecdir') / 'tepui-jit'

# The side that lives in the host's process. It has no LLVM in it, and is built whether or not the helper is.
llvm_dep = declare_dependency(
  dependencies: [passes_dep],
  link_with: static_library('jit', dependencies: [passes_dep],
                            cpp_args: '-DTEPUI_JIT_FROM_LIBDIR="@0@"'.format(jit_from_libdir), sources: [
    'jit.cpp',
    'process.cpp',
    'protocol.cpp',
  ]))

# Meson's own search knows only the versions that are older than itself.
llvm_config = find_program('llvm-config-21', 'llvm-config-20', 'llvm-config-19', 'llvm-config', version: '>= 19',
                           required: get_option('llvm'), native: true)
jit_helper = []
llvm_library = dependency('', required: false)
if llvm_config.found()
  llvm_query = run_command(llvm_config, '--includedir', '--libdir', check: true).stdout().split()
  llvm_rpath = llvm_query[1]
  if meson.is_cross_build()
    # The C API's headers are the same for every CPU, and Debian puts the library where the linker looks.
    llvm_library = cpp.find_library('LLVM-' + llvm_config.version().split('.')[0], required: get_option('llvm'))
    llvm_rpath = ''
  else
    llvm_library = cpp.find_library('LLVM', dirs: llvm_query[1], required: get_option('llvm'))
  endif
endif
if llvm_library.found()
  libllvm = declare_dependency(compile_args: '-isystem' + llvm_query[0], dependencies: llvm_library)
  codegen_dep = declare_dependency(
    dependencies: [llvm_dep, libllvm],
    link_with: static_library('codegen', dependencies: [llvm_dep, libllvm], sources: [
      'helper/alu.cpp',
      'helper/compiler.cpp',
      'helper/emitter.cpp',
      'helper/flatten.cpp',
      'helper/gather_speed.cpp',
      'helper/memory.cpp',
      'helper/stretches.cpp',
      'helper/translate.cpp',
    ]))
  jit_helper = executable('tepui-jit', 'helper/main.cpp', dependencies: [codegen_dep], install: true,
                          install_dir: get_option('libexecdir'), install_rpath: llvm_rpath)
endif
