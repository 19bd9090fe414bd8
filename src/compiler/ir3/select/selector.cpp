#include "compiler/ir3/select/selector.h"

#include <bit>
#include <cmath>

#include "compiler/ir/signature.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {

using I = ir::Op;

namespace {

// A fraction drops the leading bits of its operand, and so magnifies every error that came before it: patterns and
// hashes fall apart in half precision. These are the values of a floor, of what leads to it, and of what reads it.
std::vector<bool> find_near_floor(const ir::Function& function) {
    std::vector<bool> near(function.values.size()), is_floor(near.size());
    const auto passes_floats = [](const ir::Instr& instr) {
        return info(instr.op).is(ir::OpInfo::alu) ? info(instr.op).types[1] == ir::AluType::F : instr.result_count != 0;
    };
    for (const ir::Instr& instr : function.instrs) {
        if (!passes_floats(instr)) continue;
        is_floor[instr.first_result] = instr.op == ir::Op::ffloor;
        near[instr.first_result] =
            is_floor[instr.first_result] ||
            std::ranges::any_of(function.operands(instr), [&](ir::Value operand) { return is_floor[index(operand)]; });
    }
    for (auto instr = function.instrs.rbegin(); instr != function.instrs.rend(); ++instr)
        if (passes_floats(*instr) && near[instr->first_result])
            for (const ir::Value operand : function.operands(*instr)) near[index(operand)] = true;
    return near;
}

}  // namespace

Selector::Selector(const ir::Function& function, ir::Stage stage, uint32_t constant_vec4s, const Options& options)
    : function_(function),
      usage_(passes::gather_usage(function)),
      options_(options),
      values_(function.values.size()),
      uniforms_(plan_uniforms(function, constant_vec4s, options.optimize)),
      uses_(function.values.size()),
      read_as_full_(function.values.size()),
      near_floor_(find_near_floor(function)) {
    compilation_.stage = stage;
    compilation_.constant_vec4s = constant_vec4s;
    binary_.constants = {.first = static_cast<uint16_t>(divide_up(uniforms_.preamble_words, 4)),
                         .workgroup_count = uniforms_.reads_workgroup_count,
                         .pushed = static_cast<uint16_t>(divide_up(uniforms_.pushed_words, 4))};
    binary_.textures = usage_.textures;
    binary_.fragment.barycentrics.fill(no_register);
    binary_.fragment.colors.fill(no_register);
    binary_.outputs.locations.fill(no_location);
    outputs_.fill(Operand::undefined(full));
    for (const ir::Instr& instr : function.instrs) {
        const bool narrow = runs_in_half(instr);
        compilation_.has_half_arithmetic |= narrow;
        for (const ir::Value operand : sources(instr)) {
            ++uses_[index(operand)];
            if (!narrow) read_as_full_[index(operand)] = true;
        }
    }
    for (const ir::Local& local : function.locals)
        local_offsets_.push_back(std::exchange(compilation_.local_bytes, compilation_.local_bytes + 4 * local.length));
}

Compilation Selector::run() {
    open_block({});
    add(Op::start);
    if (uniforms_.preamble_words != 0) select_preamble();
    begin();
    for (size_t at = 0; at < function_.instrs.size();) {
        const ir::Instr& instr = function_.instrs[at];
        if (info(instr.op).is(ir::OpInfo::control)) {
            at = select_control(at);
            continue;
        }
        if (instr.result_count == 0 || values_[instr.first_result].is_undefined()) select(instr);
        for (uint32_t value = instr.first_result; value < instr.first_result + instr.result_count; ++value) {
            if (uniforms_.word[value] != UniformPlan::no_word)
                values_[value] = Operand::external(uniforms_.word[value]);
        }
        ++at;
    }
    if (!reachable_) {
        open_block({});
        outputs_.fill(Operand::undefined(full));
    }
    finish();
    program_.blocks[0].instrs[0] = program_.create(machine::pseudo::start, inputs_, {});
    return std::move(compilation_);
}

// It selects all that is uniform, and so does the main part. Each is left with what it needs.
void Selector::select_preamble() {
    constexpr size_t most_words = 4;
    add(Op::shps);
    open_block(0);
    in_preamble_ = true;
    std::vector<Operand> unstored;
    for (size_t at = 0; at < function_.instrs.size(); ++at) {
        if (!uniforms_.is_uniform[at]) continue;
        const ir::Instr& instr = function_.instrs[at];
        select(instr);
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            const uint32_t place = uniforms_.word[index(instr.result(i))];
            if (place == UniformPlan::no_word) continue;
            unstored.push_back(word(instr.result(i)));
            if (unstored.size() < most_words && place + 1 < uniforms_.preamble_words) continue;
            add(Op::stc, {collect(unstored)})
                .with(field::type, isa::Type::u32)
                .with(field::offset, place + 1 - unstored.size())
                .with(field::count, unstored.size());
            unstored.clear();
        }
    }
    add(Op::shpe);
    in_preamble_ = false;
    std::ranges::fill(values_, Operand{});

    const Arrival ran = leave({});
    open_block(0);
    join(std::array{ran, leave({})}, {});
    binary_.branch_stack = 2;
}

void Selector::select(const ir::Instr& instr) {
    const auto give = [&](const Operand& result) { values_[instr.first_result] = result; };
    if (info(instr.op).is(ir::OpInfo::alu)) return give(select_alu(instr));
    switch (instr.op) {
    case I::constant: return give(constant(static_cast<uint32_t>(instr.immediate)));
    case I::load_input:
    case I::load_system:
    case I::interpolate_at_centroid:
    case I::interpolate_at_sample:
    case I::interpolate_at_offset: return give(read_input(instr));
    case I::store_output: outputs_[instr.immediate] = word(sources(instr)[0]); return;
    case I::discard_if: add(Op::kill, {condition(sources(instr)[0], predicate)}); return;
    case I::ddx:
    case I::ddy: return give(derivative(instr.op == I::ddx ? Op::dsx : Op::dsy, word(sources(instr)[0])));
    case I::load_constant:
    case I::load_uniform: return select_uniform_load(instr);
    case I::load_storage:
    case I::store_storage:
    case I::atomic_storage:
    case I::storage_size: return select_storage(instr);
    case I::load_local:
    case I::store_local:
    case I::load_shared:
    case I::store_shared:
    case I::atomic_shared: return select_on_chip(instr);
    case I::memory_barrier:
    case I::barrier: return select_barrier(instr);
    case I::texture_size:
    case I::texture_levels: return select_texture_query(instr);
    case I::load_image:
    case I::store_image:
    case I::atomic_image:
    case I::image_size: return select_image(instr);
    default: return select_sample(instr);
    }
}

// The instruction of a value, unless the preamble has run it, so that its operands are not at hand.
const ir::Instr* Selector::computation_of(ir::Value value) const {
    return in_preamble_ || uniforms_.word[index(value)] == UniformPlan::no_word ? &function_.definition(value)
                                                                                : nullptr;
}

Value Selector::hardware_input(uint8_t& port, Type type, Reg fixed) {
    if (port == no_register) {
        port = static_cast<uint8_t>(inputs_.size());
        const Value value = program_.new_value(type);
        inputs_.push_back(fixed == machine::no_reg ? Def(value) : Def(value, fixed));
        input_parts_.emplace_back();
    }
    return inputs_[port].value();
}

// The vector is split right after `start`, where that is free.
Operand Selector::input_word(uint8_t& port, uint32_t count, uint32_t index) {
    const Value vector = hardware_input(port, words(count));
    if (count == 1) return vector;
    if (input_parts_[port].empty()) {
        input_parts_[port] = split(vector);
        std::vector<Instr*>&here = program_.blocks[block_].instrs, &entry = program_.blocks[0].instrs;
        Instr* const moved = here.back();
        here.pop_back();
        entry.insert(entry.begin() + 1, moved);
    }
    return input_parts_[port][index].value();
}

uint8_t Selector::add_output(Operands parts) {
    end_operands_.push_back(parts.size() == 1 ? parts[0]
                                              : emit(Op::collect, words(parts.size()), parts).with(field::output, 1));
    return static_cast<uint8_t>(end_operands_.size() - 1);
}

// After a loop that never ends, no input is there to be handed on.
void Selector::add_end(Op op) {
    const bool is_reached = block_ == 0 || !program_.blocks[block_].logical.predecessors.empty();
    add(op, is_reached || op == Op::end ? Operands(end_operands_) : Operands());
}

Setter Selector::add(Op op, Operands operands) {
    return {
        program_.blocks[block_].instrs.emplace_back(program_.create(static_cast<machine::Opcode>(op), {}, operands))};
}

Setter Selector::emit(Op op, Type type, Operands operands) {
    const Def result = program_.new_value(type);
    Instr* instr = program_.create(static_cast<machine::Opcode>(op), std::span(&result, 1), operands);
    if (type == predicate) instr->reads |= memory::unshared;
    return {program_.blocks[block_].instrs.emplace_back(instr)};
}

Setter Selector::alu(Op op, Operands operands) { return emit(op, is_half(operands[0]) ? half : full, operands); }

Setter Selector::compare(Op op, isa::Condition condition, Type type, const Operand& a, const Operand& b) {
    return emit(op, type, {a, b}).with(field::condition, condition);
}

Setter Selector::convert(isa::Type from, isa::Type to, const Operand& source, isa::Rounding rounding) {
    return emit(Op::mov, isa::is_half(to) ? half : full, {source})
        .with(field::source_type, from)
        .with(field::type, to)
        .with(field::rounding, rounding);
}

Operand Selector::collect(Operands parts) {
    return parts.size() == 1 ? parts[0] : emit(Op::collect, words(parts.size()), parts);
}

std::span<const Def> Selector::split(Value vector) {
    const Type part = vector.type.kind == half_kind ? half : full;
    Instr* instr = program_.create(machine::pseudo::split, vector.type.bytes / part.bytes, 1);
    instr->operands[0] = vector;
    for (Def& def : instr->defs) def = program_.new_value(part);
    return program_.blocks[block_].instrs.emplace_back(instr)->defs;
}

Operand Selector::derivative(Op op, const Operand& word) {
    return emit(op, full, {word}).with(field::type, isa::Type::f32).with(field::write_mask, 1);
}

Operand Selector::float_at(ir::Value value, bool as_half) {
    Operand source = values_[index(value)];
    if (is_half(source) == as_half) return source;
    const uint16_t modifiers = std::exchange(source.modifiers, 0);
    const auto type = [](bool narrow) { return narrow ? isa::Type::f16 : isa::Type::f32; };
    Operand result = source.is_constant()   ? real(number_of(source), as_half)
                     : source.is_external() ? Operand::external(source.id, as_half ? 2 : 4)
                                            : convert(type(!as_half), type(as_half), source);
    result.modifiers = modifiers;
    return result;
}

Operand Selector::plain(const Operand& operand) {
    return operand.modifiers == 0 ? operand : alu(Op::absneg_f, {operand});
}

void Selector::define(const ir::Instr& instr, std::span<const Def> results) {
    for (uint32_t i = 0; i < std::min<size_t>(instr.result_count, results.size()); ++i)
        values_[instr.first_result + i] = results[i].value();
}

// A mask, which is never empty.
uint8_t Selector::used_results(const ir::Instr& instr) const {
    unsigned mask = 0;
    for (uint32_t i = 0; i < instr.result_count; ++i) mask |= (uses_[instr.first_result + i] != 0 ? 1U : 0U) << i;
    return static_cast<uint8_t>(std::max(mask, 1U));
}

// Vertex positions are too easily hurt, and the preamble has no speed to gain. A constant that a half cannot hold may
// have been highp.
bool Selector::runs_in_half(const ir::Instr& instr) const {
    const auto fits = [&](ir::Value operand) {
        const float magnitude =
            std::fabs(std::bit_cast<float, uint32_t>(ir::constant_value(function_, operand).value_or(0)));
        return magnitude == 0 || (magnitude >= 0x1p-14F && magnitude <= 65504);
    };
    return instr.relaxed && !instr.exact && info(instr.op).types[1] == ir::AluType::F && options_.optimize &&
           !in_preamble_ && compilation_.stage == ir::Stage::fragment && !near_floor_[instr.first_result] &&
           std::ranges::all_of(sources(instr), fits);
}

bool Selector::is_read_as_half(const ir::Instr& instr) const {
    const auto first = read_as_full_.begin() + instr.first_result;
    return compilation_.has_half_arithmetic && std::count(first, first + instr.result_count, true) == 0;
}

}  // namespace tepui::ir3
