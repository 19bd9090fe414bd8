util_deps = [dependency('fmt'), dependency('libxxhash'), dependency('threads')]
util_dep = declare_dependency(
  include_directories: includes,
  dependencies: util_deps,
  link_with: static_library('util', include_directories: includes, dependencies: util_deps, sources: [
    'arena.cpp',
    'blob.cpp',
    'build_id.cpp',
    'disk_cache.cpp',
    'hash.cpp',
    'isa.cpp',
    'log.cpp',
    'options.cpp',
    'thread_pool.cpp',
    'trace.cpp',
    'write.cpp',
  ]))
