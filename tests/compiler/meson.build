subdir('backends')
subdir('link')
