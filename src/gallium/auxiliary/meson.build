auxiliary_dep = declare_dependency(dependencies: [format_dep, passes_dep])
