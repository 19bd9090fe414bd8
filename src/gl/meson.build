gl_dep = declare_dependency(dependencies: [auxiliary_dep, glsl_dep, link_dep])
