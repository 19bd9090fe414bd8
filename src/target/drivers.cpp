// The driver table.
#include "egl/driver.h"
#include "gallium/drivers/cpu/cpu.h"

namespace tepui::egl {

std::span<const Driver> driver_table() {
    static constexpr Driver drivers[] = {
        {.name = "cpu", .software = true, .create_device = cpu::create_device, .describe = cpu::describe},
    };
    return drivers;
}

}  // namespace tepui::egl
