nouveau_deps = [drm_dep, nvidia_decoder_dep, nv50_dep, hw_nvidia_dep]
nouveau_dep = declare_dependency(
  dependencies: nouveau_deps,
  link_with: static_library('nouveau', include_directories: includes, dependencies: nouveau_deps, sources: [
    'binder.cpp',
    'bring_up.cpp',
    'compute.cpp',
    'context.cpp',
    'copy.cpp',
    'descriptors.cpp',
    'device.cpp',
    'draw.cpp',
    'feedback.cpp',
    'formats.cpp',
    'kernel.cpp',
    'player.cpp',
    'preamble.cpp',
    'program.cpp',
    'state.cpp',
    'stream.cpp',
    'surface.cpp',
  ]))
