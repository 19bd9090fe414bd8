hw_adreno_isa_dep = declare_dependency(
  dependencies: util_dep,
  link_with: static_library('hw_adreno_isa', dependencies: util_dep, sources: [
    'coder.cpp',
    'disassemble.cpp',
    'encoding.cpp',
    'instruction.cpp',
    'statistics.cpp',
    'syntax.cpp',
  ]))

adreno_registers = custom_target(
  input: ['enums.table', 'registers.table', 'tuning.table', 'packets.table', 'descriptors.table'],
  output: ['registers.h', 'registers.cpp'],
  command: generate_registers + ['tepui::hw::adreno', '@OUTPUT@', '@INPUT@'])

hw_adreno_dep = declare_dependency(
  dependencies: [hw_dep, hw_adreno_isa_dep],
  sources: adreno_registers[0],
  link_with: static_library('hw_adreno', dependencies: [hw_dep, hw_adreno_isa_dep], sources: [
    adreno_registers,
  ]))

adreno_decoder_dep = declare_dependency(
  dependencies: [hw_adreno_dep, capture_dep],
  link_with: static_library('adreno_decoder', 'decoder.cpp', dependencies: [hw_adreno_dep, capture_dep]))
