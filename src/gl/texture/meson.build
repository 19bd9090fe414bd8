gl_sources += files(
  'compressed.cpp',
  'copy.cpp',
  'egl_image.cpp',
  'image_units.cpp',
  'mipmap.cpp',
  'parameters.cpp',
  'sampler.cpp',
  'specify.cpp',
  'storage.cpp',
  'target.cpp',
  'texture.cpp',
  'units.cpp',
)
