subdir('shader')
