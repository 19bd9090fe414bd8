#include "compiler/ir/signature.h"

#include <bit>

namespace tepui::ir {

std::optional<Op> find_op(std::string_view name) {
    for (size_t i = 0; i < op_table.size(); ++i) {
        if (op_table[i].name == name) return static_cast<Op>(i);
    }
    return std::nullopt;
}

Width alu_width(const Function& function, Op op, std::span<const Value> operands) {
    const OpInfo& row = info(op);
    for (size_t i = 0; i < operands.size(); ++i) {
        if (is_generic(row.types[i + 1])) return function.width(operands[i]);
    }
    return Width::b32;
}

Width result_width(const Function& function, Op op, std::span<const Value> operands, uint64_t immediate) {
    if (info(op).is(OpInfo::alu)) return width_of(info(op).types[0], alu_width(function, op, operands));
    switch (op) {
    case Op::load_local: return function.locals[immediate].width;
    case Op::load_system: {
        const auto value = static_cast<SystemValue>(immediate);
        const bool boolean = value == SystemValue::front_facing || value == SystemValue::helper_invocation;
        return boolean ? Width::b1 : Width::b32;
    }
    case Op::arguments:
    case Op::item:
    case Op::scratch: return Width::b64;
    case Op::lane_mask: return Width::b1;
    case Op::swap_lanes: return function.width(operands[0]);
    case Op::read:
    case Op::load_global: return immediate == 8 ? Width::b64 : Width::b32;
    default: return Width::b32;
    }
}

Immediate immediate_of(Op op) {
    if (op >= Op::sample && op <= Op::image_size) return Immediate::texture_access;
    switch (op) {
    case Op::load_system: return Immediate::system_value;
    case Op::atomic_storage:
    case Op::atomic_shared:
    case Op::atomic_global: return Immediate::atomic_access;
    case Op::constant:
    case Op::load_local:
    case Op::store_local:
    case Op::load_input:
    case Op::load_vertex_input:
    case Op::interpolate_at_centroid:
    case Op::interpolate_at_sample:
    case Op::interpolate_at_offset:
    case Op::store_output:
    case Op::load_constant:
    case Op::load_uniform:
    case Op::load_storage:
    case Op::store_storage:
    case Op::storage_size:
    case Op::from_lane:
    case Op::swap_lanes:
    case Op::read:
    case Op::load_global:
    case Op::store_global: return Immediate::number;
    default: return Immediate::none;
    }
}

uint64_t float_bits(double number, Width width) {
    return width == Width::b64 ? std::bit_cast<uint64_t>(number) : std::bit_cast<uint32_t>(static_cast<float>(number));
}

double float_value(uint64_t bits, Width width) {
    return width == Width::b64 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

Instr& append(Function& function, Op op, std::span<const Value> operands, uint64_t immediate) {
    function.instrs.push_back({.op = op,
                               .first_operand = static_cast<uint32_t>(function.operand_pool.size()),
                               .operand_count = static_cast<uint32_t>(operands.size()),
                               .first_result = static_cast<uint32_t>(function.values.size()),
                               .immediate = immediate});
    for (const Value operand : operands) function.operand_pool.push_back(operand);
    return function.instrs.back();
}

Value append_result(Function& function, Width width) {
    function.values.push_back({static_cast<uint32_t>(function.instrs.size() - 1), width});
    Instr& instr = function.instrs.back();
    return instr.result(instr.result_count++);
}

}  // namespace tepui::ir
