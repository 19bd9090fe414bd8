// The state that kernels are specialised on. What cannot matter keeps its default, so that it makes no new variant.
#pragma once

#include "gallium/drivers/cpu/bindings.h"

namespace tepui::cpu {

class Program;

enum class Step : uint8_t { vertex, instance, divided_instance };

struct VertexKey {
    std::array<pipe::VertexFormat, ir::max_attributes> formats;
    std::array<Step, ir::max_attributes> steps{};
    BindingKey bindings;
};

struct StencilKey {
    pipe::Compare compare = pipe::Compare::always;
    pipe::StencilOp fail{}, depth_fail{}, pass{};

    bool operator==(const StencilKey&) const = default;
    bool writes_on_failure() const { return fail != pipe::StencilOp::keep || depth_fail != pipe::StencilOp::keep; }
    bool writes() const { return writes_on_failure() || pass != pipe::StencilOp::keep; }
};

struct DepthStencilKey {
    Format depth_format = Format::none, stencil_format = Format::none;  // none where there is no such test
    uint8_t stencil_surface = 0;
    pipe::Compare depth_compare = pipe::Compare::always;
    bool depth_write = false;
    std::array<StencilKey, 2> faces;  // front, back

    bool tests() const { return depth_format != Format::none || stencil_format != Format::none; }
    bool writes_on_failure() const { return faces[0].writes_on_failure() || faces[1].writes_on_failure(); }
    bool writes_stencil() const { return faces[0].writes() || faces[1].writes(); }
};

struct FragmentKey {
    std::array<Format, ir::max_color_targets> formats{};  // none for a target that is not written
    std::array<pipe::TargetBlend, ir::max_color_targets> blends;
    DepthStencilKey depth_stencil;
    uint8_t samples = 1;
    bool multisample = false;  // samples have their own positions
    bool per_sample = false;
    bool alpha_to_coverage = false, alpha_to_one = false, masks_samples = false;
    bool counts_samples = false;
    BindingKey bindings;
};

// These leave the bindings as they are.
void update_key(VertexKey& key, const Program& program, const pipe::DrawState& state);
void update_key(FragmentKey& key, const Program& program, const pipe::DrawState& state,
                const pipe::Framebuffer& framebuffer, bool counts_samples);

// The surface of a tile that holds the stencil.
uint8_t stencil_surface_of(const pipe::Framebuffer& framebuffer);

template <class Key>
std::span<const std::byte> bytes_of(const Key& key) {
    static_assert(std::has_unique_object_representations_v<Key>);
    return {reinterpret_cast<const std::byte*>(&key), offsetof(Key, bindings) + key.bindings.bytes().size()};
}

}  // namespace tepui::cpu
