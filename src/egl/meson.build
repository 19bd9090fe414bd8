egl_dep = declare_dependency(dependencies: [gl_dep, wsi_dep])
