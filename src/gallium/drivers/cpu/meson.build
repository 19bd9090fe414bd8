cpu_dep = declare_dependency(dependencies: [auxiliary_dep, interp_dep, llvm_dep])
