sim_deps = [capture_dep, picture_dep, dependency('libdrm').partial_dependency(compile_args: true, includes: true)]
sim_dep = declare_dependency(
  dependencies: sim_deps,
  link_with: static_library('sim', dependencies: sim_deps, sources: [
    'node/buffer.cpp',
    'node/coherence.cpp',
    'node/dma_buf.cpp',
    'node/fault.cpp',
    'node/file.cpp',
    'node/injection.cpp',
    'node/memory.cpp',
    'node/queue.cpp',
    'reference/assembly.cpp',
    'reference/blocks.cpp',
    'reference/clip.cpp',
    'reference/merge.cpp',
    'reference/raster.cpp',
    'reference/sampler.cpp',
    'reference/tessellate.cpp',
    'reference/texel.cpp',
  ]))

# With this and a definition of create_gpu, a library or a test program has the render node.
sim_node_dep = declare_dependency(
  dependencies: sim_dep,
  link_whole: static_library('sim_node', dependencies: sim_dep, sources: [
    'node/display.cpp',
    'node/display_queries.cpp',
    'node/node.cpp',
    'node/preload.cpp',
    'node/scanout.cpp',
    'node/sysfs.cpp',
  ]))

# A preloaded library must not lend its copies of the standard library's templates to the program.
sim_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'node/preload.map']
sim_install_dir = get_option('libdir') / 'tepui'

simulators = []
subdir('adreno')
subdir('amd')
subdir('nvidia')
