gl_sources += files(
  'blit.cpp',
  'buffers.cpp',
  'clear.cpp',
  'framebuffer.cpp',
  'objects.cpp',
  'pass.cpp',
  'queries.cpp',
  'read_pixels.cpp',
  'renderbuffer.cpp',
  'window.cpp',
)
