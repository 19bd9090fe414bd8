# Hot files are compiled once for each of these: see util/isa.h. Vector types never cross from one to another.
isa_flags = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  isa_flags += {'avx2': ['-march=x86-64-v3'], 'avx512': ['-march=x86-64-v4', '-mprefer-vector-width=512']}
endif
isa_variants = []
foreach name, flags : isa_flags
  isa_variants += {'name': name, 'flags': flags + ['-DTEPUI_ISA=' + name, '-Wno-psabi']}
endforeach

# From the bottom layer up. Each folder declares one dependency, NAME_dep.
subdir('util')
subdir('format')
subdir('hw')
subdir('hw/capture')
subdir('hw/amd')
subdir('hw/adreno')
subdir('hw/nvidia')
subdir('compiler/ir')
subdir('compiler/passes')
subdir('compiler/link')
subdir('compiler/glsl')
subdir('compiler/interp')
subdir('compiler/llvm')
subdir('compiler/machine')
subdir('compiler/aco')
subdir('compiler/ir3')
subdir('compiler/nv50')
subdir('gallium/auxiliary')
subdir('gallium/drm')
subdir('gallium/drivers/cpu')
driver_deps = [cpu_dep]
driver_defines = []
foreach driver : get_option('drivers')
  if driver != 'cpu'
    subdir('gallium/drivers' / driver)
    driver_deps += get_variable(driver + '_dep')
    driver_defines += '-DTEPUI_WITH_' + driver.to_upper()
  endif
endforeach
subdir('sim')
subdir('gl')
subdir('wsi')
subdir('egl')
if has_x11
  subdir('glx')
endif
subdir('target')
