#include "compiler/ir/texture.h"
#include "compiler/passes/passes.h"

namespace tepui::passes {
namespace {

using namespace ir;

uint32_t bit(uint64_t entry) { return entry < 32 ? 1U << entry : 0; }

void add(std::bitset<slot::count>& slots, uint64_t slot) {
    if (slot < slots.size()) slots[slot] = true;
}

void add_resource(Usage& usage, const Instr& instr) {
    const Op op = instr.op;
    if (op >= Op::sample && op <= Op::texture_levels) {
        usage.textures |= bit(TextureAccess::unpack(instr.immediate).entry);
    } else if (op >= Op::load_image && op <= Op::image_size) {
        usage.images |= bit(TextureAccess::unpack(instr.immediate).entry);
        usage.writes_memory |= info(op).is(OpInfo::writes);
    } else if (op >= Op::load_storage && op <= Op::storage_size) {
        usage.storage_buffers |= bit(AtomicAccess::unpack(instr.immediate).entry);
        usage.writes_memory |= info(op).is(OpInfo::writes);
    } else if (op == Op::load_uniform) {
        usage.uniform_buffers |= bit(instr.immediate);
    }
}

}  // namespace

Usage gather_usage(const Function& function) {
    Usage usage;
    for (const Instr& instr : function.instrs) {
        const Op op = instr.op;
        if (op >= Op::load_input && op <= Op::interpolate_at_offset) add(usage.inputs, instr.immediate);
        if (op == Op::store_output) add(usage.outputs, instr.immediate);
        if (op == Op::load_system) usage.system_values |= bit(instr.immediate);
        usage.discards |= op == Op::discard_if;
        usage.has_barrier |= op == Op::barrier;
        usage.has_loop |= op == Op::loop;
        add_resource(usage, instr);
    }
    return usage;
}

bool runs_per_sample(const ir::Shader& shader, const Usage& usage) {
    for (size_t slot = 0; slot < usage.inputs.size(); ++slot) {
        if (usage.inputs[slot] && shader.inputs[slot].sampling == ir::Sampling::sample) return true;
    }
    return shader.per_sample || usage.reads(ir::SystemValue::sample_id) || usage.reads(ir::SystemValue::sample_x) ||
           usage.reads(ir::SystemValue::sample_y);
}

}  // namespace tepui::passes
