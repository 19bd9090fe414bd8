gl_sources = files(
  'error.cpp',
)

gl_xml = '/usr/share/khronos-api/gl.xml'
gl_registry = custom_target(
  input: 'generate/names.py', output: ['registry.h', 'registry.cpp'], depend_files: 'generate/registry.py',
  command: [python, '-B', '@INPUT@', gl_xml, '@OUTPUT@'])
gl_entry_points = custom_target(
  input: gl_sources, output: 'entry_points.cpp', depend_files: 'generate/registry.py',
  command: [python, '-B', files('generate/entry_points.py'), gl_xml, '@OUTPUT@', '@INPUT@'])

gl_deps = [auxiliary_dep, glsl_dep, link_dep]
gl_dep = declare_dependency(
  dependencies: gl_deps,
  link_with: static_library('gl', dependencies: gl_deps, sources: [gl_sources, gl_registry, gl_entry_points]))
