// The driver table.
#include "egl/driver.h"

namespace tepui::cpu {
Result<std::shared_ptr<pipe::Device>> create_device();
std::string describe();
}  // namespace tepui::cpu

namespace tepui::egl {

std::span<const Driver> driver_table() {
    static constexpr Driver drivers[] = {
        {.name = "cpu", .software = true, .create_device = cpu::create_device, .describe = cpu::describe},
    };
    return drivers;
}

}  // namespace tepui::egl
