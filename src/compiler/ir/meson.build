ir_dep = declare_dependency(
  dependencies: [util_dep],
  link_with: static_library('ir', dependencies: [util_dep], sources: [
    'builder.cpp',
    'layout.cpp',
    'module.cpp',
    'opcode.cpp',
    'parse.cpp',
    'print.cpp',
    'rewrite.cpp',
    'rule_table.cpp',
    'rules.cpp',
    'scopes.cpp',
    'serialize.cpp',
    'signature.cpp',
    'texture.cpp',
    'type.cpp',
    'validate.cpp',
  ]))
