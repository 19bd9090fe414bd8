interp_dep = declare_dependency(dependencies: [passes_dep])
