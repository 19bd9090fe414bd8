gl_sources = files(
  'attributes.cpp',
  'buffer.cpp',
  'buffer_bindings.cpp',
  'clear_buffer_data.cpp',
  'context.cpp',
  'current_values.cpp',
  'debug.cpp',
  'dispatch.cpp',
  'draw.cpp',
  'draw_pipeline.cpp',
  'enable.cpp',
  'error.cpp',
  'extensions.cpp',
  'feedback.cpp',
  'get.cpp',
  'images.cpp',
  'labels.cpp',
  'limits.cpp',
  'object.cpp',
  'pipe_state.cpp',
  'program.cpp',
  'program_interface.cpp',
  'program_pipeline.cpp',
  'query.cpp',
  'render_state.cpp',
  'shader.cpp',
  'subroutines.cpp',
  'sync.cpp',
  'type_enums.cpp',
  'uniforms.cpp',
  'values.cpp',
  'vertex_array.cpp',
)
subdir('framebuffer')
subdir('legacy')
subdir('pixel')
subdir('texture')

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
  link_with: static_library('gl', dependencies: gl_deps, cpp_args: '-DTEPUI_VERSION="@0@"'.format(meson.project_version()),
                            sources: [gl_sources, gl_registry, gl_entry_points]))
