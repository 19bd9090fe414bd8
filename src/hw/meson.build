hw_dep = declare_dependency(
  dependencies: util_dep,
  link_with: static_library('hw', dependencies: util_dep, sources: [
    'table.cpp',
  ]))

# Followed by a namespace, '@OUTPUT@' (a header and a source) and '@INPUT@' (tables).
generate_registers = [python, '-B', files('generate.py')]
