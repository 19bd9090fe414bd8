// A linked program, and its machine code for each state that it is drawn with.
#pragma once

#include "gallium/auxiliary/variant_cache.h"
#include "gallium/drivers/radeonsi/shader.h"
#include "gallium/drm/device.h"
#include "gallium/drm/program.h"

namespace tepui::radeonsi {

struct VertexKey {
    aco::VertexKey compiler;
    std::array<pipe::VertexFormat, ir::max_attributes> unpacked{};  // of the attributes that have a raw_size
};

struct FragmentInterface {
    std::array<uint8_t, ir::slot::count / 4> slots_read{};
    std::array<aco::FragmentInput, max_fragment_inputs> inputs{};
    uint8_t input_count = 0;
    uint8_t targets = 0;  // a mask of those with an export
    bool per_sample = false;
};

// One shader, or a geometry shader and then its copy shader.
template <class Interface>
struct Variant {
    std::vector<Shader> shaders;
    Interface interface{};
};

using VertexVariant = Variant<aco::VertexExports>;
using FragmentVariant = Variant<FragmentInterface>;
using ComputeVariant = Variant<std::byte>;  // which has no interface

// Safe to use from any thread.
class Program final : public drm::Program {
public:
    using drm::Program::Program;

    const ir::Shader* geometry() const;

    const VertexVariant& variant(drm::Device& device, const VertexKey& key) const;
    const FragmentVariant& variant(drm::Device& device, const aco::FragmentKey& key) const;
    const Shader& compute_shader(drm::Device& device) const;

private:
    template <class Interface, class Key, class Compile>
    const Variant<Interface>& find(drm::Device& device, aux::VariantCache<Variant<Interface>>& cache, const Key& key,
                                   Compile compile) const;
    VertexVariant compile(const VertexKey& key) const;
    FragmentVariant compile(const aco::FragmentKey& key) const;

    mutable aux::VariantCache<VertexVariant> vertex_variants_;
    mutable aux::VariantCache<FragmentVariant> fragment_variants_;
    mutable aux::VariantCache<ComputeVariant> compute_variants_;
};

inline const Program& own(const pipe::Program& program) { return static_cast<const Program&>(program); }

inline const ir::Shader* Program::geometry() const {
    const std::optional<ir::Shader>& shader = source_.shaders[ir::Stage::geometry];
    return shader ? &*shader : nullptr;
}

}  // namespace tepui::radeonsi
