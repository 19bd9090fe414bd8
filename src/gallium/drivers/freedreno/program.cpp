#include "gallium/drivers/freedreno/program.h"

#include "compiler/ir3/edit.h"
#include "gallium/auxiliary/edge_flags.h"
#include "gallium/auxiliary/vertex_format.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

// The two kinds of key differ in size, so one cache holds both.
struct VertexCodeKey {
    Clamps vertex_clamps, geometry_clamps;
    Doubles doubles;
    ir3::VertexKey compiler;
    bool captures;
};

struct LastCodeKey {
    Clamps clamps;
    ir3::FragmentKey compiler;
};

template <PlainBytes Key>
std::span<const std::byte> bytes_of(const Key& key) {
    return std::as_bytes(std::span(&key, 1));
}

// The shader with what the hardware lacks written into it.
ir::Shader emulate(ir::Shader shader, const Clamps& clamps, const Doubles& doubles = {}) {
    uint32_t unpacked = 0;
    std::array<pipe::VertexFormat, ir::max_attributes> formats;
    for (uint32_t i = 0; i < doubles.size(); ++i) {
        formats[i] = {pipe::VertexType::f64, doubles[i]};
        unpacked |= uint32_t{doubles[i] != 0} << i;
    }
    if (unpacked) aux::unpack_attributes(shader.function, unpacked, formats, upper_attributes);
    if (clamps.any()) clamp_coordinates(shader.function, clamps, shader.stage == Stage::fragment);
    if (unpacked || clamps.any()) passes::optimize(shader.function);
    return shader;
}

}  // namespace

template <class Key, class Compile>
const Code& Program::find_code(const Device& device, const Key& key, Compile compile) const {
    return codes_.find(bytes_of(key), [&] {
        const ir3::Options options{.register_file = device.chip().register_file};
        return std::make_unique<Code>(
            device.code_cache().find<Code>(digest_, bytes_of(key), [&] { return compile(options); }));
    });
}

const Code& Program::vertex_code(const Device& device, const PipelineKey& key, const ir3::Binary* fragment) const {
    VertexCodeKey own_key{key.vertex_clamps,
                          key.geometry_clamps,
                          key.doubles,
                          {.clip_distances = key.clip_distances, .point_size = key.point_size, .layer = key.layer},
                          fragment != nullptr};
    if (fragment) {
        own_key.compiler.varyings = fragment->fragment.varyings;
        own_key.compiler.first_uav = fragment->uavs.size();
    }
    return find_code(device, own_key, [&](const ir3::Options& options) -> Code {
        const ir::Shader vertex = emulate(*source_.shaders[Stage::vertex], key.vertex_clamps, key.doubles);
        const auto feedback = std::span(source_.feedback).first(own_key.captures ? source_.feedback.size() : 0);
        const std::string_view stage = fragment ? "vertex" : "binning";
        if (!has(Stage::geometry))
            return {edited(stage, ir3::compile_vertex(vertex, own_key.compiler, feedback, options))};
        ir3::GeometryBinaries both =
            ir3::compile_geometry(vertex, emulate(*source_.shaders[Stage::geometry], key.geometry_clamps),
                                  own_key.compiler, feedback, options);
        return {edited(stage, std::move(both.vertex)), edited("geometry", std::move(both.geometry)), both.vertex_words};
    });
}

const Code& Program::last_code(const Device& device, const PipelineKey& key) const {
    return find_code(device, LastCodeKey{key.fragment_clamps, key.fragment}, [&](const ir3::Options& options) -> Code {
        const Stage stage = has(Stage::compute) ? Stage::compute : Stage::fragment;
        const ir::Shader shader = emulate(*source_.shaders[stage], key.fragment_clamps);
        return {edited(name_of(stage), stage == Stage::compute ? ir3::compile_compute(shader, options)
                                                               : ir3::compile_fragment(shader, key.fragment, options))};
    });
}

const std::shared_ptr<Program>& Program::with_edge_flags(pipe::FillMode mode) const {
    return outlines_.find(bytes_of(mode), [&] {
        auto made = std::make_unique<std::shared_ptr<Program>>();
        // A program that leaves no room for the emulation shows all edges.
        if (mode == pipe::FillMode::fill || has(Stage::geometry) || !writes(ir::slot::edge_flag) ||
            info(Stage::vertex).outputs.count() > max_geometry_inputs ||
            info(Stage::fragment).inputs.count() > max_geometry_inputs)
            return made;
        ir::Program marked = source_;
        aux::hide_unflagged(marked, mode == pipe::FillMode::point);
        *made = std::make_shared<Program>(std::move(marked));
        return made;
    });
}

const Pipeline& Program::pipeline(Device& device, const PipelineKey& key) const {
    return pipelines_.find(bytes_of(key), [&] {
        auto made = std::make_unique<Pipeline>();
        auto& binaries = made->binaries;
        if (!key.binning)
            binaries[has(Stage::compute) ? Stage::compute : Stage::fragment] = &last_code(device, key).main;
        if (has(Stage::vertex)) {
            const Code& code = vertex_code(device, key, binaries[Stage::fragment]);
            binaries[Stage::vertex] = &code.main;
            if (has(Stage::geometry)) binaries[Stage::geometry] = &code.geometry;
            made->vertex_words = code.vertex_words;
            made->fetches = info(Stage::vertex).attributes;
            for (const unsigned i : SetBits(made->fetches))
                if (key.doubles[i] > 2) made->fetches |= 1U << (upper_attributes + i);
        }
        build_pipeline(*made, device, *this, key);
        return made;
    });
}

}  // namespace tepui::freedreno
