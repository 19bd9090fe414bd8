hw_nvidia_isa_dep = declare_dependency(
  dependencies: util_dep,
  link_with: static_library('hw_nvidia_isa', dependencies: util_dep, sources: [
    'disassemble.cpp',
    'encoding.cpp',
    'forms.cpp',
    'operands.cpp',
  ]))

hw_nvidia_dep = declare_dependency(dependencies: [hw_dep, hw_nvidia_isa_dep])
