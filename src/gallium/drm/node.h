// Finds a GPU among the render nodes.
#pragma once

#include <string_view>

#include "util/descriptor.h"
#include "util/result.h"

namespace tepui::drm {

// The first node whose kernel driver has this name, such as "amdgpu".
Result<Descriptor> open_render_node(std::string_view kernel_driver);

// ioctl(2), repeated while a signal interrupts it. Returns zero or an errno.
int call(const Descriptor& node, unsigned long request, void* arguments);

// "what: " and the name of an errno.
Failure failure(std::string_view what, int error);

}  // namespace tepui::drm
