auxiliary_deps = [format_dep, passes_dep]
auxiliary_dep = declare_dependency(
  dependencies: auxiliary_deps,
  link_with: static_library('auxiliary', include_directories: includes, dependencies: auxiliary_deps, sources: [
    'blit_shaders.cpp',
    'blitter.cpp',
    'code_cache.cpp',
    'copier.cpp',
    'edge_flags.cpp',
    'program_info.cpp',
    'separate_primitives.cpp',
    'shader_files.cpp',
    'texel_code.cpp',
    'uploader.cpp',
    'vertex_format.cpp',
    'yuv.cpp',
  ]))
