subdir('backends')
subdir('link')
subdir('glsl')
