random_program_dep = declare_dependency(
  dependencies: [ir_test_support_dep, passes_dep],
  link_with: static_library('random_program', 'random_program.cpp', dependencies: [ir_test_support_dep]))
