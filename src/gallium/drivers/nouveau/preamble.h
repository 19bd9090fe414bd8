// What a channel is told once: its classes, its macros, and the state that never changes.
#pragma once

#include <vector>

#include "gallium/drivers/nouveau/chip.h"

namespace tepui::nouveau {

constexpr nv::Subchannel used_subchannels[] = {nv::Subchannel::graphics, nv::Subchannel::compute, nv::Subchannel::copy};

// The hardware draws one instance at a time. Each macro takes the value of BEGIN, and then the words of OpenGL's
// indirect command. It leaves the base instance changed, and draw_indices the base vertex too.
enum class Macro : uint32_t { draw_arrays, draw_indices };
constexpr uint32_t method_of(Macro macro) {
    return nv::CallMacro::reg + nv::CallMacro::reg_stride * static_cast<uint32_t>(macro);
}

// Each stage's constant banks.
constexpr uint32_t bind_group_of(nv::ShaderType stage) { return static_cast<uint32_t>(stage) - 1; }

std::vector<uint32_t> make_preamble(const Gpu& gpu);

}  // namespace tepui::nouveau
