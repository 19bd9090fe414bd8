// A program's stages, how their values are laid out between them, and the kernels made from them so far.
#pragma once

#include <vector>

#include "gallium/auxiliary/variant_cache.h"
#include "gallium/drivers/cpu/abi.h"
#include "gallium/drivers/cpu/compute.h"
#include "gallium/drivers/cpu/keys.h"
#include "pipe/device.h"

namespace tepui::cpu {

// A value that set-up copies from the vertices to the end of a Primitive.
struct VaryingSource {
    uint8_t row;  // row::none for the primitive's own number
    bool flat;
};

class Program final : public pipe::Program {
public:
    static constexpr uint16_t not_supplied = 0;

    explicit Program(ir::Program source);

    bool has(ir::Stage stage) const { return source.shaders[stage].has_value(); }
    const ir::Shader& shader(ir::Stage stage) const { return *source.shaders[stage]; }
    // Of the vertices that reach the rasteriser.
    const VertexLayout& last_layout() const { return has(ir::Stage::geometry) ? geometry_layout : vertex_layout; }

    const Kernel& vertex_kernel(const VertexKey& key) const;
    const Kernel& geometry_kernel(const BindingKey& key) const;
    const Kernel& fragment_kernel(const FragmentKey& key) const;
    const ComputeKernel& compute_kernel(const BindingKey& key) const;

    ir::Program source;  // a program that draws has a fragment shader, if only an empty one
    ir::PerStage<passes::Usage> usage{};
    bool writes_memory = false;
    bool per_sample = false;
    bool has_noperspective = false;
    uint32_t attributes = 0, color_outputs = 0;  // masks of those in use
    uint8_t clip_distances = 0;                  // a mask of those that are written

    VertexLayout vertex_layout, geometry_layout;
    std::vector<VaryingSource> varyings;
    std::array<uint16_t, ir::slot::count> varying_offset{};  // bytes from the start of a Primitive
    uint32_t primitive_size = 0;                             // with its varyings; a multiple of 16

private:
    void lay_out_varyings();
    std::string name_kernel(std::string_view stage) const;

    std::string name_ = "a program";  // or that of its dump, where anything prints it
    mutable std::atomic<uint32_t> kernels_made_ = 0;
    mutable ir::PerStage<aux::VariantCache<Kernel>> kernels_;
    mutable aux::VariantCache<ComputeKernel> compute_kernels_;
};

}  // namespace tepui::cpu
