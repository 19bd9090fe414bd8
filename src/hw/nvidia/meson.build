hw_nvidia_isa_dep = declare_dependency(
  dependencies: util_dep,
  link_with: static_library('hw_nvidia_isa', dependencies: util_dep, sources: [
    'disassemble.cpp',
    'encoding.cpp',
    'forms.cpp',
    'operands.cpp',
  ]))

nvidia_methods = custom_target(
  input: ['enums.table', 'methods.table', 'descriptors.table'],
  output: ['methods.h', 'methods.cpp'],
  command: generate_registers + ['tepui::hw::nvidia::classes', '@OUTPUT@', '@INPUT@'])

hw_nvidia_deps = [hw_dep, hw_nvidia_isa_dep]
hw_nvidia_dep = declare_dependency(
  dependencies: hw_nvidia_deps,
  sources: nvidia_methods[0],
  link_with: static_library('hw_nvidia', dependencies: hw_nvidia_deps, sources: [
    nvidia_methods,
    'macro_engine.cpp',
  ]))

nvidia_decoder_dep = declare_dependency(
  dependencies: [hw_nvidia_dep, capture_dep],
  link_with: static_library('nvidia_decoder', 'decoder.cpp', dependencies: [hw_nvidia_dep, capture_dep]))
