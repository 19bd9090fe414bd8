// Versions and extensions follow from what a device can do.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

// In the order of the table, for the highest version of `api`.
std::vector<Ext> find_extensions(const pipe::Device& device, Api api);

}  // namespace tepui::gl
