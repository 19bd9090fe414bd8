amd_registers = custom_target(
  input: ['enums.table', 'registers.table', 'packets.table', 'descriptors.table'],
  output: ['registers.h', 'registers.cpp'],
  command: generate_registers + ['tepui::hw::amd', '@OUTPUT@', '@INPUT@'])

hw_amd_dep = declare_dependency(
  dependencies: hw_dep,
  sources: amd_registers[0],
  link_with: static_library('hw_amd', dependencies: hw_dep, sources: [
    amd_registers,
    'disassemble.cpp',
    'encoding.cpp',
    'instruction.cpp',
    'opcode.cpp',
    'syntax.cpp',
  ]))

amd_decoder_dep = declare_dependency(
  dependencies: [hw_amd_dep, capture_dep],
  link_with: static_library('amd_decoder', 'decoder.cpp', 'shader_listing.cpp',
                            dependencies: [hw_amd_dep, capture_dep]))
