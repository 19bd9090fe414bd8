# Runs a program on the shader processor alone. The compiler's tests use it too.
adreno_rig_dep = declare_dependency(
  dependencies: sim_adreno_dep,
  include_directories: 'shader',
  link_with: static_library('adreno_rig', 'shader/rig.cpp', dependencies: sim_adreno_dep))
