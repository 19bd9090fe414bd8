wsi_dep = declare_dependency(dependencies: [format_dep, ir_dep])
