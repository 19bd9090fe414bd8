#include "gallium/drivers/freedreno/bindings.h"

#include <bit>

#include "format/convert.h"
#include "gallium/auxiliary/descriptor_values.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using drm::Use;
using Kind = ir3::Resource::Kind;

constexpr uint32_t constant_file_dwords = 4 * 512;

template <class Words>
void store(const drm::Upload& table, size_t index, const Words& words) {
    std::memcpy(table.data + index * sizeof words, &words, sizeof words);
}

void load_uniform_buffer(Writer& out, Stage stage, uint32_t entry, Extent extent) {
    const uint32_t vec4s = std::min<uint64_t>(divide_up<uint64_t>(extent.size, 16), 0x7fff);
    load_state(out, stage,
               {.first = entry, .type = StateType::ubos, .block = registers_of(stage).shader_block, .count = 1},
               UboDescriptor::dwords);
    out.put(UboDescriptor{extent.address, vec4s}.pack());
}

void bind_texture_tables(Writer& out, Stage stage, uint32_t count, uint64_t views, uint64_t samplers) {
    const StageRegisters registers = registers_of(stage);
    out.set_as(registers.samplers, SpVsSamplerBase{samplers});
    out.set_as(registers.textures, SpVsTexmemobjBase{views});
    out.set_as(registers.texture_count, SpVsTsize{count});
    load_state(out, stage,
               {0, StateType::shader_or_samplers, StateSource::indirect, registers.texture_block, count, samplers});
    load_state(out, stage,
               {0, StateType::constants_or_textures, StateSource::indirect, registers.texture_block, count, views});
}

// The fetch unit has no doubles, so it fetches their words.
pipe::VertexFormat words_of(pipe::VertexFormat doubles, bool upper) {
    const uint8_t words = upper ? 2 * doubles.components - 4 : std::min(2 * doubles.components, 4);
    return {pipe::VertexType::u32, words, pipe::VertexConversion::integer};
}

}  // namespace

BoundStages::BoundStages(const Pipeline& pipeline, const Program& program,
                         const ir::PerStage<pipe::Bindings>& bindings) {
    for (const Stage stage : {Stage::fragment, Stage::vertex, Stage::geometry})
        if (const ir3::Binary* const binary = pipeline.binaries[stage])
            stages_[count_++] = {stage, binary, &program.info(stage), &bindings[stage]};
}

BoundStages::BoundStages(const Pipeline& pipeline, const Program& program, const pipe::Bindings& compute)
    : stages_{{{Stage::compute, pipeline.binaries[Stage::compute], &program.info(Stage::compute), &compute}}},
      count_(1) {}

Extent Binder::use(const pipe::BufferRange& range, Use how) {
    const uint32_t size = aux::clamped_size(range);
    return size ? Extent{context_.use(*range.buffer, how) + range.offset, size} : Extent{};
}

ViewWords Binder::use(const pipe::TextureView& view, const aux::TextureShape& shape, bool storage, Use how) {
    if (!view.texture) return describe_buffer(use(view.texels, how), view.format, view.swizzle);
    encoder_.batch.use(own(*view.texture).memory, how);
    return describe_texture(view, shape, storage);
}

Snippet Binder::constants(const BoundStages& stages) {
    return encoder_.snippets.record(constant_file_dwords, [&](Writer& out) {
        for (const auto& [stage, binary, info, bindings] : stages) {
            const ir3::Constants& layout = binary->constants;
            const std::span<const uint32_t> words = bindings->constants;
            load_constants(out, stage, layout.first + layout.workgroup_count, layout.pushed, words);
            for (uint32_t i = 0; i < binary->ubos.size(); ++i) {
                if (binary->ubos[i].kind != Kind::constants) continue;
                const size_t size = align_up(words.size_bytes(), 16);
                const drm::Upload copy = encoder_.upload(size, 64);
                std::fill(std::ranges::copy(words, copy.as<uint32_t>()).out, copy.as<uint32_t>() + size / 4, 0);
                load_uniform_buffer(out, stage, i, {copy.address, size});
            }
        }
    });
}

Snippet Binder::uniform_buffers(const BoundStages& stages) {
    return encoder_.snippets.record(0, [&](Writer& out) {
        for (const auto& [stage, binary, info, bindings] : stages) {
            for (uint32_t i = 0; i < binary->ubos.size(); ++i)
                if (const auto [kind, index] = binary->ubos[i]; kind == Kind::uniform_buffer)
                    load_uniform_buffer(out, stage, i, use(bindings->uniform_buffers[index], Use::read));
        }
    });
}

Snippet Binder::textures(const BoundStages& stages) {
    using BorderWords = std::array<uint32_t, BorderColor::dwords>;
    uint32_t total = 0;
    for (const BoundStage& bound : stages) total += std::bit_width(bound.binary->textures);
    if (total == 0) return {};

    return encoder_.snippets.record(0, [&](Writer& out) {
        drm::Upload borders{};  // one table for all stages, made when the first needs it
        uint32_t border_count = 0;
        for (const auto& [stage, binary, info, bindings] : stages) {
            const uint32_t count = std::bit_width(binary->textures);
            if (count == 0) continue;
            const size_t views_size = count * sizeof(ViewWords), samplers_size = count * SamplerDescriptor::dwords * 4;
            const drm::Upload views = encoder_.upload(views_size + samplers_size, sizeof(ViewWords));
            const drm::Upload samplers{views.data + views_size, views.address + views_size};
            for (uint32_t i = 0; i < count; ++i) {
                const bool used = (binary->textures >> i & 1) != 0;
                const aux::TextureShape& shape = info->texture_shapes[i];
                store(views, i, used ? use(bindings->textures[i], shape, false, Use::read) : ViewWords{});
                SamplerDescriptor sampler = used ? describe_sampler(bindings->samplers[i], shape) : SamplerDescriptor{};
                if (reads_border(sampler)) {
                    if (!borders.data) borders = encoder_.upload(total * sizeof(BorderWords), sizeof(BorderWords));
                    store(borders, border_count,
                          describe_border(bindings->samplers[i].border, bindings->textures[i]).pack());
                    sampler.border_color = border_count++;
                }
                store(samplers, i, sampler.pack());
            }
            bind_texture_tables(out, stage, count, views.address, samplers.address);
        }
        if (!borders.data) return;
        out.set_as(stages.begin()->stage == Stage::compute ? Tpl1CsBorderColorBase::reg : Tpl1GfxBorderColorBase::reg,
                   Tpl1GfxBorderColorBase{borders.address});
    });
}

Snippet Binder::storage(const BoundStages& stages) {
    uint32_t count = 0;
    for (const BoundStage& bound : stages) count += bound.binary->uavs.size();
    if (count == 0) return {};
    const drm::Upload table = encoder_.upload(count * sizeof(ViewWords), sizeof(ViewWords));
    for (size_t i = 0; const auto& [stage, binary, info, bindings] : stages) {
        const Use how = info->writes_memory ? Use::write : Use::read;
        for (const auto [kind, index] : binary->uavs) {
            store(table, i++,
                  kind == Kind::image ? use(bindings->images[index], info->image_shapes[index], true, how)
                                      : describe_buffer(use(bindings->storage_buffers[index], how), Format::r32_uint,
                                                        identity_swizzle));
        }
    }
    return encoder_.snippets.record(0, [&](Writer& out) {
        if (stages.begin()->stage == Stage::compute) {
            out.emit(CpLoadState6Frag{0, StateType::uavs, StateSource::indirect, StateBlock::cs_shader, count,
                                      table.address});
            out.set(SpCsUavBase{table.address});
        } else {
            out.emit(CpLoadState6{0, StateType::shader_or_samplers, StateSource::indirect, StateBlock::uav, count,
                                  table.address});
            out.set(SpGfxUavBase{table.address});
        }
    });
}

Snippet Binder::attributes(const Pipeline& pipeline, std::span<const pipe::VertexAttribute> attributes) {
    return encoder_.snippets.record(0, [&](Writer& out) {
        for (uint32_t slot = 0; const unsigned i : SetBits(pipeline.fetches)) {
            const pipe::VertexAttribute& attribute = attributes[i % upper_attributes];
            const bool upper = i >= upper_attributes;
            const pipe::VertexFormat format =
                attribute.format.type == pipe::VertexType::f64 ? words_of(attribute.format, upper) : attribute.format;
            Extent extent;
            if (attribute.buffer && attribute.offset < static_cast<int64_t>(attribute.buffer->size()))
                extent = {context_.use(*attribute.buffer) + attribute.offset,
                          attribute.buffer->size() - attribute.offset};
            out.set_at(slot, VfdVertexBufferBase{extent.address},
                       VfdVertexBufferSize{static_cast<uint32_t>(std::min<uint64_t>(extent.size, UINT32_MAX))},
                       VfdVertexBufferStride{attribute.stride},
                       VfdFetchInstr{.idx = slot,
                                     .offset = upper ? 16U : 0,
                                     .instanced = attribute.divisor != 0,
                                     .format = fetch_format(format),
                                     .swap = format.bgra ? Swap::wxyz : Swap::wzyx,
                                     .unk30 = true,
                                     .to_float = format.conversion != pipe::VertexConversion::integer},
                       VfdFetchStepRate{std::max(attribute.divisor, 1U)});
            ++slot;
        }
    });
}

}  // namespace tepui::freedreno
