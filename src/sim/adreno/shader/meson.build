sim_adreno_shader_sources = files(
  'alu.cpp',
  'descriptors.cpp',
  'flow.cpp',
  'issue.cpp',
  'memory.cpp',
  'move.cpp',
  'numbers.cpp',
  'program.cpp',
  'register_file.cpp',
  'shader.cpp',
  'texture.cpp',
)
