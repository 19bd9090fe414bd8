// A value is in an SGPR if the scalar unit can compute it from SGPRs. So a uniform float stays in the VGPR where it was
// made, and is read from there only where nothing else will do.
#include "compiler/aco/select/selector.h"

#include "compiler/ir/signature.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;

// Of the SGPRs that ten waves leave to each, what descriptors and uniforms may take.
constexpr unsigned cache_words = 56, other_sgprs = 20;

bool is_uniform_load(I op) { return op == I::load_constant || op == I::load_uniform; }
bool is_texture(I op) { return op >= I::sample && op <= I::image_size; }
bool is_storage(I op) { return op >= I::load_storage && op <= I::storage_size; }

uint32_t source_of(const ir::Instr& load) {
    return load.op == I::load_constant ? ScalarCache::constants : static_cast<uint32_t>(load.immediate);
}

}  // namespace

Selector::Selector(Compilation& compilation, const Options& options)
    : out(compilation),
      b(compilation.program),
      flow(b),
      scalars(b, flow, compilation.binary, std::min(cache_words, options.sgprs - other_sgprs)) {
    out.program.add_block();
    b.add(start, {});
}

Value Selector::input(Type type, unsigned first_register) {
    const auto reg = static_cast<Reg>(4 * first_register);
    for (const Def& def : inputs_) {
        if (def.type == type && def.reg == reg) return def.value();
    }
    return inputs_.emplace_back(out.program.new_value(type), reg).value();
}

void Selector::finish() {
    b.add(s_endpgm, {});
    Instr& first = *out.program.blocks[0].instrs[0];
    first.defs = out.program.arena.array<Def>(inputs_.size());
    std::ranges::copy(inputs_, first.defs.begin());
}

// The source and the word, for the result of a load at a constant offset.
std::optional<std::pair<uint32_t, uint32_t>> Selector::cached_word(ir::Value value) const {
    const ir::Instr& load = function_->definition(value);
    if (!is_uniform_load(load.op)) return std::nullopt;
    const auto offset = ir::constant_value(*function_, function_->operands(load)[0]);
    if (!offset) return std::nullopt;
    return std::pair(source_of(load), static_cast<uint32_t>(*offset / 4) + index(value) - load.first_result);
}

void Selector::survey(StageIo& io) {
    for (uint32_t at = 0; at < function_->instrs.size(); ++at) {
        const ir::Instr& instr = function_->instrs[at];
        const ir::OpInfo& row = ir::info(instr.op);
        bool vector = row.is(ir::OpInfo::alu) ? !has_scalar_form(instr.op)
                                              : !row.is(ir::OpInfo::control) && instr.op != I::constant;
        for (const ir::Value value : function_->operands(instr)) {
            used_[index(value)] = true;
            vector |= likely_vector_[index(value)];
            if (const auto word = cached_word(value)) scalars.expect_word(word->first, word->second, at);
        }
        for (uint32_t i = 0; i < instr.result_count; ++i)
            likely_vector_[instr.first_result + i] =
                (vector && !is_uniform_load(instr.op)) || !is_uniform(instr.result(i));

        if (instr.op == I::if_) constructs_[at].divergent = !is_uniform(function_->operands(instr)[0]);
        if (instr.op == I::break_if) survey_breaks(at);
        if (instr.op == I::load_uniform && !cached_word(instr.result()))
            scalars.expect(Resource::uniform_buffer, source_of(instr), at);
        if (is_storage(instr.op))
            scalars.expect(Resource::storage_buffer, ir::AtomicAccess::unpack(instr.immediate).entry, at);
        if (is_texture(instr.op)) expect_texture(scalars, instr, at);
        writes_memory_ |= (is_storage(instr.op) || is_texture(instr.op)) && row.is(ir::OpInfo::writes);
        io.expect(instr, at);
    }
}

void Selector::run(ir::Stage stage, const ir::Function& function, StageIo& io, Value table_address, Value constants) {
    stage_ = stage;
    function_ = &function;
    scopes_.emplace(function);
    divergence_ = passes::analyze_divergence(function);
    used_.assign(function.values.size(), false);
    likely_vector_.assign(function.values.size(), false);
    values_.assign(function.values.size(), {});
    masks_.assign(function.values.size(), {});
    constructs_.clear();
    local_offsets_.clear();
    for (const ir::Local& local : function.locals) {
        local_offsets_.push_back(out.scratch_bytes);
        out.scratch_bytes += 4 * local.length;
    }
    scalars.begin(stage, table_address, constants);
    survey(io);

    const auto end = static_cast<uint32_t>(function.instrs.size());
    for (uint32_t at = 0; at < end; ++at) {
        const uint32_t scope = scopes_->of(at);
        scalars.set_time(at, scope == ir::Scopes::top ? end : scopes_->end(scope));
        if (scope == ir::Scopes::top) io.reach(at);
        b.exact = function.instrs[at].exact;
        select(at, io);
    }
    b.exact = false;
    scalars.set_time(end, end);
    io.reach(end);
}

void Selector::select(uint32_t at, StageIo& io) {
    const ir::Instr& instr = function_->instrs[at];
    const ir::OpInfo& row = ir::info(instr.op);
    if (row.is(ir::OpInfo::alu)) return select_alu(instr);
    if (row.is(ir::OpInfo::control)) return select_control(at);
    if (is_texture(instr.op)) return select_texture(*this, instr);
    if (is_uniform_load(instr.op) && cached_word(instr.result())) return;
    if (instr.op >= I::load_constant) return select_memory(*this, instr);
    switch (instr.op) {
    case I::constant: return define(instr.result(), constant(static_cast<uint32_t>(instr.immediate)));
    case I::load_local:
    case I::store_local: return select_local(*this, instr, local_offsets_[instr.immediate]);
    case I::ddx:
    case I::ddy:
        if (stage_ != ir::Stage::fragment) return define(instr.result(), constant(0));
        return define(instr.result(), b.derivative(operand(instr, 0), instr.op == I::ddy));
    default: return io.select(instr);
    }
}

Operand Selector::operator[](ir::Value value) {
    const Operand& known = values_[index(value)];
    if (!known.is_undefined()) return known;
    const auto [source, word] = *cached_word(value);
    return scalars.word(source, word);
}

unsigned Selector::used_results(const ir::Instr& instr) const {
    unsigned mask = 0;
    for (uint32_t i = 0; i < instr.result_count; ++i) mask |= unsigned{is_used(instr.result(i))} << i;
    return mask;
}

void Selector::define(const ir::Instr& instr, Value vector, unsigned which, uint32_t first_result) {
    const Def whole = vector;
    std::span<const Def> words = vector.type.bytes == 4 ? std::span(&whole, 1) : b.split(vector);
    for (uint32_t i = 0; first_result + i < instr.result_count && !words.empty(); ++i) {
        if ((which >> i & 1) == 0) continue;
        define(instr.result(first_result + i), words.front().value());
        words = words.subspan(1);
    }
}

void Selector::exclude_helpers(Instr& write) {
    if (!has_helpers) return;
    std::vector<Def> defs(write.defs.begin(), write.defs.end());
    std::vector<Operand> operands(write.operands.begin(), write.operands.end());
    defs.emplace_back(out.program.new_value(s1), special::scc);
    operands.push_back(live_mask());
    const Instr& longer = *out.program.create(write.op, defs, operands);
    write.defs = longer.defs;
    write.operands = longer.operands;
    write.set(field::live_only, 1);
}

// Almost every scalar instruction overwrites SCC, so a scalar comparison is made again where it is needed.
Operand Selector::fresh_boolean(ir::Value boolean) {
    const Operand known = (*this)[boolean];
    const ir::Instr& instr = function_->definition(boolean);
    if (is_mask(known) || !ir::info(instr.op).is(ir::OpInfo::alu)) return known;
    const std::span<const ir::Value> operands = function_->operands(instr);
    if (function_->width(operands[0]) != ir::Width::b1) return b.alu(instr.op, {operand(instr, 0), operand(instr, 1)});
    select_logic(instr);
    return out.program.blocks.back().instrs.back()->defs.back().value();
}

Operand Selector::mask(ir::Value boolean) {
    Scoped& known = masks_[index(boolean)];
    if (!flow.is_open(known.scope)) known = {b.to_mask(fresh_boolean(boolean)), flow.scope()};
    return known.operand;
}

Branch Selector::branch_on(ir::Value boolean) {
    const Operand condition = fresh_boolean(boolean);
    const ir::Instr& instr = function_->definition(boolean);
    // A comparison leaves zeros for the inactive lanes.
    const bool compares =
        ir::info(instr.op).is(ir::OpInfo::alu) && function_->width(function_->operands(instr)[0]) != ir::Width::b1;
    if (compares && is_mask(condition)) return {s_cbranch_vccz, {condition.value(), special::vcc}};
    return {s_cbranch_scc0, b.to_scc(condition)};
}

// On scalar words, the last instruction also leaves the result in SCC.
Operand Selector::select_logic(const ir::Instr& instr) {
    const std::span<const ir::Value> operands = function_->operands(instr);
    const bool scalar = instr.op != I::select && !is_mask(operand(instr, 0)) && !is_mask((*this)[operands.back()]);
    const Operand x = scalar ? operand(instr, 0) : mask(operands[0]);
    const Operand y = scalar ? (*this)[operands.back()] : mask(operands.back());
    switch (instr.op) {
    case I::inot: return scalar ? b(s_cmp_eq_u32, {x, constant(0)}) : b(s_not_b64, {x});
    case I::iand: return b(scalar ? s_and_b32 : s_and_b64, {x, y});
    case I::ior: return b(scalar ? s_or_b32 : s_or_b64, {x, y});
    case I::ieq: return b(scalar ? s_cmp_eq_u32 : s_xnor_b64, {x, y});
    case I::select: {
        const Value chosen = b(s_and_b64, {mask(operands[1]), x});
        return b(s_or_b64, {chosen, b(s_andn2_b64, {y, x})});
    }
    default: return b(scalar ? s_xor_b32 : s_xor_b64, {x, y});
    }
}

void Selector::select_alu(const ir::Instr& instr) {
    const std::span<const ir::Value> values = function_->operands(instr);
    if (function_->width(values.back()) == ir::Width::b1) return define(instr.result(), select_logic(instr));
    std::array<Operand, 4> operands;
    for (size_t i = 0; i < values.size(); ++i) operands[i] = (*this)[values[i]];
    if (instr.op == I::select)
        operands[0] = is_vector(operands[1]) || is_vector(operands[2]) ? mask(values[0]) : fresh_boolean(values[0]);
    define(instr.result(), b.alu(instr.op, Operands(operands.data(), values.size())));
}

}  // namespace tepui::aco
