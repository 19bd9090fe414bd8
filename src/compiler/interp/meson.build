interp_variants = []
foreach isa : isa_variants
  # Nearly every short program runs here alone, so it is optimised in every kind of build.
  interp_variants += static_library('interp_' + isa['name'], 'execute.cpp', dependencies: [ir_dep],
                                    cpp_args: isa['flags'], override_options: ['optimization=2'])
endforeach

interp_dep = declare_dependency(
  dependencies: [passes_dep],
  link_with: static_library('interp', dependencies: [passes_dep], link_with: interp_variants, sources: [
    'allocate.cpp', 'chains.cpp',
    'encode.cpp',
    'program.cpp',
  ]))
