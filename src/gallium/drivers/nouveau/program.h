// A linked program, and its machine code for each state that it is drawn with.
#pragma once

#include "compiler/nv50/nv50.h"
#include "gallium/auxiliary/variant_cache.h"
#include "gallium/drivers/nouveau/device.h"
#include "gallium/drm/program.h"

namespace tepui::nouveau {

struct FragmentKey {
    nv50::FragmentKey compiler;
    // A shader cannot write stencil. For one that does, variant i + 1 discards unless bit i of its value is set.
    uint32_t stencil_pass = 0;
};

struct VertexKey {
    nv50::VertexKey last;                // of the last stage; `wanted` follows from the fragment shader
    nv50::ResourceKey vertex_resources;  // before a geometry shader
    uint32_t feedback = false;
    std::array<pipe::VertexFormat, ir::max_attributes> formats{};  // of those that are fetched as words
};

struct DrawKey {
    VertexKey vertex;
    FragmentKey fragment;
};

struct Shader : nv50::Binary {
    ir::Stage stage{};
    uint32_t offset = 0;  // of the header in the variant's memory, or of a compute shader's code
};

// The stages of a draw must lie within 4 GiB of each other, so they share their memory.
struct Variant {
    const Shader& last_vertex_stage() const { return shaders[1]; }
    const Shader& fragment() const { return shaders[0]; }

    std::vector<Shader> shaders;  // from the last stage to the first
    drm::MemoryRef memory;
};

void serialize(BlobWriter& writer, const Variant& variant);
void deserialize(BlobReader& reader, Variant& variant);

// Safe to use from any thread.
class Program final : public drm::Program {
public:
    explicit Program(ir::Program source);

    bool has_geometry() const { return has(ir::Stage::geometry); }
    bool writes_stencil() const { return info(ir::Stage::fragment).outputs[ir::target::stencil]; }
    // The attribute that the vertex shader hands on as its edge flag.
    std::optional<uint32_t> edge_flags() const { return edge_flags_; }

    const Variant& variant(Device& device, const DrawKey& key) const;
    const Variant& variant(Device& device, const nv50::ComputeKey& key) const;

private:
    template <class Key>
    const Variant& find(Device& device, const Key& key) const;
    Variant compile(const DrawKey& key, const nv50::Options& options) const;
    Variant compile(const nv50::ComputeKey& key, const nv50::Options& options) const;

    std::optional<uint32_t> edge_flags_;
    mutable aux::VariantCache<Variant> variants_;
};

inline const Program& own(const pipe::Program& program) { return static_cast<const Program&>(program); }

}  // namespace tepui::nouveau
