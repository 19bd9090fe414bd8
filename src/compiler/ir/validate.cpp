#include "compiler/ir/validate.h"

#include <fmt/core.h>

#include "compiler/ir/scopes.h"
#include "compiler/ir/signature.h"
#include "compiler/ir/texture.h"
#include "util/arithmetic.h"

namespace tepui::ir {
namespace {

// What is wrong, or null.
using Fault = const char*;

constexpr Fault wrong_count = "it has the wrong number of operands", wrong_width = "an operand has the wrong width";

bool is_valid_texture_access(uint64_t immediate) {
    // Before unpacking, because a bool has only two values.
    constexpr uint64_t flags = TextureAccess{.dimension = {}, .array = true, .shadow = true, .offset = true}.pack();
    if ((immediate & flags * 0xfe) != 0) return false;
    const TextureAccess access = TextureAccess::unpack(immediate);
    return access.dimension < Dimension::count && access.kind < ScalarKind::count && access.component < 4 &&
           access.atomic < AtomicOp::count;
}

bool is_valid_immediate(const Function& function, const Instr& instr) {
    const uint64_t immediate = instr.immediate;
    if (instr.op == Op::load_local || instr.op == Op::store_local) return immediate < function.locals.size();
    if (instr.op == Op::read || instr.op == Op::load_global || instr.op == Op::store_global) {
        return std::has_single_bit(immediate) && immediate <= (instr.op == Op::store_global ? 4 : 8);
    }
    switch (immediate_of(instr.op)) {
    case Immediate::none: return immediate == 0;
    case Immediate::system_value: return immediate < static_cast<uint64_t>(SystemValue::count);
    case Immediate::atomic_access: return immediate >> 8 < static_cast<uint64_t>(AtomicOp::count);
    case Immediate::texture_access: return is_valid_texture_access(immediate);
    case Immediate::number: break;
    }
    return true;
}

bool has_base(Op op) { return op >= Op::read && op <= Op::store_block; }

bool has_right_operand_count(const Instr& instr) {
    const OpInfo& row = info(instr.op);
    if (row.operands != OpInfo::many) return instr.operand_count == row.operands;
    if (instr.op == Op::read_window) return instr.operand_count == 3 + instr.result_count;
    const uint32_t address = has_base(instr.op) ? 2 : 1;
    switch (immediate_of(instr.op)) {
    case Immediate::texture_access:
        return instr.operand_count == pack_operands(instr.op, TextureAccess::unpack(instr.immediate), {}).size();
    case Immediate::atomic_access:
        return instr.operand_count ==
               address + (AtomicAccess::unpack(instr.immediate).op == AtomicOp::compare_exchange ? 2 : 1);
    default: return row.is(OpInfo::control) || instr.operand_count > address;
    }
}

Width operand_width(const Function& function, const Instr& instr, uint32_t nth) {
    const OpInfo& row = info(instr.op);
    if (row.is(OpInfo::alu))
        return width_of(row.types[nth + 1], alu_width(function, instr.op, function.operands(instr)));
    if (has_base(instr.op) && nth == 0) return Width::b64;
    switch (instr.op) {
    case Op::discard_if:
    case Op::ballot:
    case Op::only_lanes: return Width::b1;
    case Op::swap_lanes: return function.width(function.operands(instr)[0]);
    case Op::store_local: return nth == 1 ? function.locals[instr.immediate].width : Width::b32;
    default: return Width::b32;
    }
}

bool exists_at(Op op, Width width) {
    if (op >= Op::fexp2 && op <= Op::fcos) return width == Width::b32;
    const AluType type = info(op).types[1];
    if (type == AluType::F) return width >= Width::b32;
    return width != Width::b1 || (type != AluType::I && type != AluType::U);
}

class Validator {
public:
    explicit Validator(const Function& function) : function_(function) {}

    Result<void> run(size_t* culprit) {
        for (const Local& local : function_.locals) {
            if (local.width > Width::b64 || local.length == 0) return Failure{"a local has no width or no length"};
        }
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            const Instr& instr = function_.instrs[i];
            if (instr.op >= Op::count) return Failure{fmt::format("instruction {} has no opcode", i)};
            if (const Fault fault = check(instr, i)) {
                if (culprit) *culprit = i;
                return Failure{fmt::format("instruction {} ({}): {}", i, info(instr.op).name, fault)};
            }
        }
        if (!open_.empty()) return Failure{"an if or a loop does not end"};
        if (visible_.size() != function_.values.size()) return Failure{"a value has no definition"};
        if (operands_seen_ != function_.operand_pool.size()) return Failure{"an operand has no instruction"};
        return {};
    }

private:
    struct Open {
        const Instr* opener;
        size_t values_before;
    };

    Fault check(const Instr& instr, uint32_t at) {
        if (const Fault fault = check_references(instr, at)) return fault;
        if (!is_valid_immediate(function_, instr)) return "its immediate is out of range";
        if (!has_right_operand_count(instr)) return wrong_count;
        if (const Fault fault = info(instr.op).is(OpInfo::control) ? check_control(instr) : check_plain(instr))
            return fault;
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            in_scope_.push_back(visible_.size());
            visible_.push_back(true);
        }
        return nullptr;
    }

    Fault check_references(const Instr& instr, uint32_t at) {
        if (instr.first_operand != operands_seen_ || instr.first_result != visible_.size() ||
            !range_fits(instr.first_operand, instr.operand_count, function_.operand_pool.size()) ||
            !range_fits(instr.first_result, instr.result_count, function_.values.size())) {
            return "its operands or results do not follow those before";
        }
        operands_seen_ += instr.operand_count;
        for (const Value operand : function_.operands(instr)) {
            if (index(operand) >= visible_.size() || !visible_[index(operand)]) return "an operand is not in scope";
        }
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            const Definition& value = function_.values[instr.first_result + i];
            if (value.instr != at || value.width > Width::b64) return "a result is not its own";
        }
        return nullptr;
    }

    Fault check_plain(const Instr& instr) const {
        const OpInfo& row = info(instr.op);
        const std::span<const Value> operands = function_.operands(instr);
        if (row.results == OpInfo::many ? instr.result_count == 0 : instr.result_count != row.results) {
            return "it has the wrong number of results";
        }
        if (instr.op == Op::constant) {
            return instr.immediate <= all_ones(function_.width(instr.result())) ? nullptr : "it exceeds its width";
        }
        for (uint32_t i = 0; i < operands.size(); ++i) {
            if (function_.width(operands[i]) != operand_width(function_, instr, i)) return wrong_width;
        }
        if (row.is(OpInfo::alu) && !exists_at(instr.op, alu_width(function_, instr.op, operands))) return wrong_width;
        if (instr.op == Op::permute_4x8 && !constant_value(function_, operands[1])) return "its selectors vary";
        const Width width = result_width(function_, instr.op, operands, instr.immediate);
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            if (function_.width(instr.result(i)) != width) return "a result has the wrong width";
        }
        return nullptr;
    }

    bool are_alike(std::span<const Value> a, std::span<const Value> b) const {
        if (a.size() != b.size()) return false;
        for (size_t i = 0; i < a.size(); ++i) {
            if (function_.width(a[i]) != function_.width(b[i])) return false;
        }
        return true;
    }

    bool has_results_like(const Instr& instr, std::span<const Value> models) const {
        if (instr.result_count != models.size()) return false;
        for (uint32_t i = 0; i < models.size(); ++i) {
            if (function_.width(instr.result(i)) != function_.width(models[i])) return false;
        }
        return true;
    }

    // Returns what had opened the scope, if that is an `expected`.
    const Instr* close(Op expected) {
        if (open_.empty() || open_.back().opener->op != expected) return nullptr;
        for (; in_scope_.size() > open_.back().values_before; in_scope_.pop_back()) visible_[in_scope_.back()] = false;
        const Instr* opener = open_.back().opener;
        open_.pop_back();
        return opener;
    }

    Fault check_control(const Instr& instr) {
        constexpr Fault mismatch = "its values differ from those on another path";
        std::span<const Value> values = function_.operands(instr), results;
        if (instr.op == Op::if_ || instr.op == Op::break_if) {
            if (values.empty() || function_.width(values[0]) != Width::b1) return "its condition is not a boolean";
            values = values.subspan(1);
        }
        if (closes_scope(instr.op)) {
            const Instr* opener = close(instr.op == Op::else_    ? Op::if_
                                        : instr.op == Op::end_if ? Op::else_
                                                                 : Op::loop);
            if (!opener) return "it does not match what is open";
            if (instr.op != Op::else_ && !are_alike(values, function_.operands(*opener))) return mismatch;
        }
        if (opens_scope(instr.op)) open_.push_back({&instr, in_scope_.size()});

        if (instr.op == Op::loop || instr.op == Op::end_if) results = values;
        if (instr.op == Op::loop) {
            exits_.emplace_back();
        } else if (instr.op == Op::break_if) {
            if (exits_.empty()) return "it is not in a loop";
            if (exits_.back() && !are_alike(values, *exits_.back())) return mismatch;
            exits_.back() = values;
        } else if (instr.op == Op::end_loop) {
            results = exits_.back().value_or(results);
            exits_.pop_back();
        }
        return has_results_like(instr, results) ? nullptr : "its results differ from the values that it is given";
    }

    const Function& function_;
    size_t operands_seen_ = 0;
    std::vector<bool> visible_;  // by value so far
    std::vector<uint32_t> in_scope_;
    std::vector<Open> open_;
    std::vector<std::optional<std::span<const Value>>> exits_;  // of each open loop: what its last break gives
};

// Whether a driver has what the instruction names.
bool is_linked(Stage stage, const Instr& instr) {
    const Op op = instr.op;
    const uint64_t immediate = instr.immediate;
    if (op >= Op::arguments) return false;
    if (op >= Op::load_image) return TextureAccess::unpack(immediate).entry < max_images;
    if (op >= Op::sample) return TextureAccess::unpack(immediate).entry < max_textures;
    switch (op) {
    case Op::load_input:
        return immediate < (stage == Stage::vertex ? 4 * max_attributes : slot::count) && stage != Stage::compute;
    case Op::load_vertex_input: return immediate < slot::count && stage == Stage::geometry;
    case Op::interpolate_at_centroid:
    case Op::interpolate_at_sample:
    case Op::interpolate_at_offset: return immediate < slot::count && stage == Stage::fragment;
    case Op::store_output:
        return immediate < (stage == Stage::fragment ? target::count : slot::count) && stage != Stage::compute;
    case Op::emit_vertex:
    case Op::end_primitive: return stage == Stage::geometry;
    case Op::discard_if: return stage == Stage::fragment;
    case Op::load_uniform: return immediate < max_uniform_buffers;
    case Op::atomic_storage: return AtomicAccess::unpack(immediate).entry < max_storage_buffers;
    case Op::load_storage:
    case Op::store_storage:
    case Op::storage_size: return immediate < max_storage_buffers;
    case Op::load_shared:
    case Op::store_shared:
    case Op::atomic_shared:
    case Op::barrier: return stage == Stage::compute;
    default: return true;
    }
}

}  // namespace

Result<void> validate(const Function& function, size_t* culprit) { return Validator(function).run(culprit); }

Result<void> validate(const Shader& shader) {
    if (shader.stage >= Stage::count || shader.input_primitive >= Primitive::count ||
        shader.output_primitive >= Primitive::count) {
        return Failure{"the shader's stage or primitives do not exist"};
    }
    TRY(validate(shader.function));
    for (const Instr& instr : shader.function.instrs) {
        if (!is_linked(shader.stage, instr)) {
            return Failure{fmt::format("the stage has no {} of {:#x}", info(instr.op).name, instr.immediate)};
        }
    }
    return {};
}

Result<void> validate(const Program& program) {
    for (const Stage stage : all<Stage>) {
        if (!program.shaders[stage]) continue;
        if (program.shaders[stage]->stage != stage) return Failure{"a shader stands in another stage's place"};
        TRY(validate(*program.shaders[stage]));
    }
    for (const FeedbackWord& word : program.feedback) {
        if (word.slot >= slot::count || word.buffer >= max_feedback_buffers ||
            !range_fits(word.offset, 4, program.feedback_strides[word.buffer])) {
            return Failure{"transform feedback captures a word that is out of range"};
        }
    }
    return {};
}

}  // namespace tepui::ir
