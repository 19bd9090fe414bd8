#include "gallium/drivers/radeonsi/program.h"

#include <algorithm>

#include "compiler/aco/edit.h"
#include "gallium/auxiliary/vertex_format.h"

namespace tepui::radeonsi {

using ir::Stage;

template <class Interface>
void serialize(BlobWriter& writer, const Variant<Interface>& variant) {
    writer.write(variant.interface);
    writer.write<uint32_t>(variant.shaders.size());
    for (const Shader& shader : variant.shaders) serialize(writer, shader);
}

template <class Interface>
void deserialize(BlobReader& reader, Variant<Interface>& variant) {
    variant.interface = reader.read<Interface>();
    variant.shaders.resize(reader.read_count());
    for (Shader& shader : variant.shaders) deserialize(reader, shader);
}

// The stages' keys differ in size, so they cannot meet on disk.
template <class Interface, class Key, class Compile>
const Variant<Interface>& Program::find(drm::Device& device, aux::VariantCache<Variant<Interface>>& cache,
                                        const Key& key, Compile compile) const {
    static_assert(PlainBytes<Key>);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(&key, 1));
    return cache.find(bytes, [&] {
        auto variant =
            std::make_unique<Variant<Interface>>(device.code_cache().find<Variant<Interface>>(digest_, bytes, compile));
        for (Shader& shader : variant->shaders) shader.upload(device.allocator());
        return variant;
    });
}

const VertexVariant& Program::variant(drm::Device& device, const VertexKey& key) const {
    return find(device, vertex_variants_, key, [&] { return compile(key); });
}

const FragmentVariant& Program::variant(drm::Device& device, const aco::FragmentKey& key) const {
    return find(device, fragment_variants_, key, [&] { return compile(key); });
}

const Shader& Program::compute_shader(drm::Device& device) const {
    const auto compile = [&] {
        const ir::Shader& compute = *source_.shaders[Stage::compute];
        return ComputeVariant{{make_compute_shader(edited("compute", aco::compile_compute(compute)), compute)}};
    };
    return find(device, compute_variants_, Stage::compute, compile).shaders[0];
}

VertexVariant Program::compile(const VertexKey& key) const {
    ir::Shader vertex = *source_.shaders[Stage::vertex];
    uint32_t unpacked = 0;
    for (uint32_t i = 0; i < ir::max_attributes; ++i)
        unpacked |= uint32_t{key.compiler.attributes[i].raw_size != 0} << i;
    if (unpacked) {
        aux::unpack_attributes(vertex.function, unpacked, key.unpacked, aco::high_words / 4);
        passes::optimize(vertex.function);
    }

    const aco::Feedback feedback{source_.feedback, source_.feedback_strides};
    VertexVariant variant;
    aco::Binary last;
    if (const ir::Shader* shader = geometry()) {
        aco::GeometryBinaries binaries = aco::compile_geometry(vertex, *shader, key.compiler, feedback);
        variant.shaders.push_back(make_geometry_shader(edited("geometry", std::move(binaries.merged)), *shader));
        last = edited("copy", std::move(binaries.copy));
    } else {
        last = edited("vertex", aco::compile_vertex(vertex, key.compiler, feedback));
    }
    variant.interface = last.exports;
    variant.shaders.push_back(make_vertex_shader(std::move(last), geometry() != nullptr));
    return variant;
}

FragmentVariant Program::compile(const aco::FragmentKey& key) const {
    const ir::Shader& fragment = *source_.shaders[Stage::fragment];
    aco::Binary binary = edited("fragment", aco::compile_fragment(fragment, key));
    const aco::FragmentInfo& info = binary.fragment;
    FragmentInterface interface{
        .slots_read = info.slots_read,
        .input_count = static_cast<uint8_t>(std::min<size_t>(info.inputs.size(), max_fragment_inputs)),
        .per_sample = info.per_sample};
    std::copy_n(info.inputs.begin(), interface.input_count, interface.inputs.begin());
    for (uint32_t i = 0; i < ir::max_color_targets; ++i)
        interface.targets |= ((info.color_mask >> 4 * i & 0xf) != 0) << i;
    return {{make_fragment_shader(std::move(binary), fragment)}, interface};
}

}  // namespace tepui::radeonsi
