// The driver table.
#include "egl/driver.h"
#include "gallium/drivers/cpu/cpu.h"
#include "gallium/drivers/freedreno/freedreno.h"
#include "gallium/drivers/nouveau/nouveau.h"
#include "gallium/drivers/radeonsi/radeonsi.h"

namespace tepui::egl {

std::span<const Driver> driver_table() {
    static constexpr Driver drivers[] = {
        {.name = "cpu", .software = true, .create_device = cpu::create_device, .describe = cpu::describe},
#ifdef TEPUI_WITH_RADEONSI
        {.name = "radeonsi",
         .create_device = radeonsi::create_device,
         .describe = radeonsi::describe,
         .kernel_driver = "amdgpu"},
#endif
#ifdef TEPUI_WITH_FREEDRENO
        {.name = "freedreno",
         .create_device = freedreno::create_device,
         .describe = freedreno::describe,
         .kernel_driver = "msm"},
#endif
#ifdef TEPUI_WITH_NOUVEAU
        {.name = "nouveau",
         .create_device = nouveau::create_device,
         .describe = nouveau::describe,
         .kernel_driver = "nouveau"},
#endif
    };
    return drivers;
}

}  // namespace tepui::egl
