// Each shader stage has the same state, in registers of its own.
#pragma once

#include "gallium/drivers/freedreno/writer.h"

namespace tepui::freedreno {

using ir::Stage;

struct StageRegisters {
    uint32_t entry_point;  // followed by the code's address, and three registers of private memory
    uint32_t stack_offset, code_size, config, constant_config;
    uint32_t texture_count, samplers, textures;
    StateBlock shader_block, texture_block;
};

constexpr StageRegisters registers_of(Stage stage) {
    switch (stage) {
    case Stage::vertex:
        return {SpVsProgramCounterOffset::reg,
                SpVsPvtMemStackOffset::reg,
                SpVsInstrSize::reg,
                SpVsConfig::reg,
                SpVsConstConfig::reg,
                SpVsTsize::reg,
                SpVsSamplerBase::reg,
                SpVsTexmemobjBase::reg,
                StateBlock::vs_shader,
                StateBlock::vs_tex};
    case Stage::geometry:
        return {SpGsProgramCounterOffset::reg,
                SpGsPvtMemStackOffset::reg,
                SpGsInstrSize::reg,
                SpGsConfig::reg,
                SpGsConstConfig::reg,
                SpGsTsize::reg,
                SpGsSamplerBase::reg,
                SpGsTexmemobjBase::reg,
                StateBlock::gs_shader,
                StateBlock::gs_tex};
    case Stage::fragment:
        return {SpPsProgramCounterOffset::reg,
                SpPsPvtMemStackOffset::reg,
                SpPsInstrSize::reg,
                SpPsConfig::reg,
                SpPsConstConfig::reg,
                SpPsTsize::reg,
                SpPsSamplerBase::reg,
                SpPsTexmemobjBase::reg,
                StateBlock::fs_shader,
                StateBlock::fs_tex};
    default:
        return {SpCsProgramCounterOffset::reg,
                SpCsPvtMemStackOffset::reg,
                SpCsInstrSize::reg,
                SpCsConfig::reg,
                SpCsConstConfig::reg,
                SpCsTsize::reg,
                SpCsSamplerBase::reg,
                SpCsTexmemobjBase::reg,
                StateBlock::cs_shader,
                StateBlock::cs_tex};
    }
}

// The packets for the stages before and after the rasteriser differ in their opcode alone.
using LoadState = CpLoadState6Geom;

inline void load_state(Writer& out, Stage stage, const LoadState& load, uint32_t more = 0) {
    out.put(type7_header(stage < Stage::fragment ? CpLoadState6Geom::packet_opcode : CpLoadState6Frag::packet_opcode,
                         LoadState::dwords + more));
    out.put(load.pack());
}

// `count` vec4s from `first` on. Zeros follow the words.
inline void load_constants(Writer& out, Stage stage, uint32_t first, uint32_t count, std::span<const uint32_t> words) {
    if (count == 0) return;
    const LoadState load{.first = first,
                         .type = StateType::constants_or_textures,
                         .block = registers_of(stage).shader_block,
                         .count = count};
    load_state(out, stage, load, 4 * count);
    out.put(words.first(std::min<size_t>(words.size(), size_t{4} * count)));
    for (size_t i = words.size(); i < size_t{4} * count; ++i) out.put(0);
}

}  // namespace tepui::freedreno
