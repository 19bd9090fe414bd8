#include "gallium/drivers/radeonsi/keys.h"

#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drivers/radeonsi/state.h"
#include "util/arithmetic.h"

namespace tepui::radeonsi {

aco::FragmentKey fragment_key(const Program& program, const pipe::DrawState& state, const Targets& targets) {
    const pipe::Blend& blend = state.blend;
    const bool multisampled = is_multisampled(state.rasterizer, targets);
    const bool covers = uses_alpha_to_coverage(state, targets);
    aco::FragmentKey key{.dual_source = is_dual_source(blend, targets),
                         .alpha_to_one = multisampled && blend.alpha_to_one,
                         .multisample = multisampled,
                         .per_sample = multisampled && blend.sample_shading};
    if (covers) key.colors[0] = aco::ExportFormat::ar32;
    for (const unsigned i : SetBits(targets.colors & program.color_targets() & (key.dual_source ? 1 : 0xff))) {
        if (blend.targets[i].write_mask == 0) continue;
        const bool blended = blends(blend, targets, i);
        key.colors[i] = export_format(targets.formats[i], blended, blended || (i == 0 && covers));
        const uint32_t integer_bits = targets.integers >> i & 1 ? format_info(targets.formats[i]).channels[0].bits : 0;
        key.int8_targets |= (integer_bits == 8) << i;
        key.int10_targets |= (integer_bits == 10) << i;
    }
    return key;
}

bool has_plain_attributes(const Program& program, const pipe::DrawState& state) {
    for (const unsigned i : SetBits(program.info(ir::Stage::vertex).attributes))
        if (state.attributes[i].divisor || aux::needs_unpacking(state.attributes[i].format)) return false;
    return true;
}

VertexKey vertex_key(const Program& program, const pipe::DrawState& state, const Targets& targets,
                     const FragmentInterface& fragment, ir::Primitive primitive) {
    const pipe::Rasterizer& rasterizer = state.rasterizer;
    const bool outlines = rasterizer.fill_front != pipe::FillMode::fill || rasterizer.fill_back != pipe::FillMode::fill;
    VertexKey key{{
        .parameters = fragment.slots_read,
        .clip_distances = static_cast<uint8_t>(rasterizer.clip_distances & program.clip_distances()),
        .point_size = rasterizer.program_point_size && program.writes(ir::slot::point_size),
        .edge_flag = outlines && program.writes(ir::slot::edge_flag),
        .layer = targets.layered && program.writes(ir::slot::layer),
        .feedback = state.feedback.counter && !program.source().feedback.empty(),
        .triangle_strip_adjacency = primitive == ir::Primitive::triangle_strip_adjacency && program.geometry(),
    }};
    for (const unsigned i : SetBits(program.info(ir::Stage::vertex).attributes)) {
        const pipe::VertexAttribute& attribute = state.attributes[i];
        aco::Attribute& fetch = key.compiler.attributes[i];
        if (attribute.divisor) fetch.step = attribute.divisor == 1 ? aco::Step::instance : aco::Step::divided;
        if (!aux::needs_unpacking(attribute.format)) continue;
        fetch.raw_size = aux::element_size(attribute.format);
        key.unpacked[i] = attribute.format;
    }
    return key;
}

}  // namespace tepui::radeonsi
