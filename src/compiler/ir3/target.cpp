#include "compiler/ir3/target.h"

#include <bit>

#include "compiler/ir/eval.h"

namespace tepui::ir3 {
namespace {

using isa::Category;
using isa::Form;
namespace property = machine::property;

// Estimates, in slots, of the waits that the hardware interlocks.
constexpr uint16_t special_latency = 10, fetch_latency = 40;
constexpr uint8_t ss_flag = 1, sy_flag = 2;

constexpr machine::OpInfo describe(Op op, std::string_view name, Form form) {
    machine::OpInfo row{.name = name, .latency = alu_latency};
    const Category category = isa::category_of(form);
    if (category > Category::alu3) {
        // These fill no delay slot.
        row.issue = 0;
        row.properties = property::interlocked;
        row.latency = completes_by_sy(form) ? fetch_latency : special_latency;
        row.wait_flag = completes_by_sy(form) ? sy_flag : ss_flag;
    }
    switch (op) {
    case Op::br:
    case Op::brao:
    case Op::braa:
    case Op::shps:
    case Op::shpe:
    case Op::end:
    case Op::chsh: row.properties = property::terminator; break;
    case Op::kill: row.writes = memory::global | memory::varyings; break;
    case Op::mov: row.properties = property::rematerializable; break;
    case Op::add_f:
    case Op::mul_f:
    case Op::min_f:
    case Op::max_f:
    case Op::add_u:
    case Op::min_u:
    case Op::min_s:
    case Op::max_u:
    case Op::max_s:
    case Op::and_b:
    case Op::or_b:
    case Op::xor_b:
    case Op::mul_u24:
    case Op::mull_u:
    case Op::mad_s24:
    case Op::mad_f16:
    case Op::mad_f32: row.properties = property::commutative; break;
    case Op::bary_f:
    case Op::flat_b: row.reads = memory::varyings; break;
    case Op::ldl:
    case Op::ldlw: row.reads = memory::shared; break;
    case Op::stl:
    case Op::stlw:
    case Op::atomic: row.writes = memory::shared; break;
    case Op::ldp: row.reads = memory::lane; break;
    case Op::stp: row.writes = memory::lane; break;
    case Op::ldib_b: row.reads = memory::global; break;
    case Op::stib_b:
    case Op::atomic_b: row.writes = memory::global; break;
    case Op::stc: row.properties = property::side_effects; break;
    case Op::bar:
    case Op::fence: row.writes = memory::global | memory::shared; break;
    default: break;
    }
    return row;
}

constexpr machine::OpInfo ops[] = {
    {.name = "prefetched",
     .properties = property::interlocked,
     .latency = fetch_latency / 2,
     .issue = 0,
     .wait_flag = sy_flag},
#define OP(name, mnemonic, form, ...) describe(Op::name, #name, Form::form),
#include "hw/adreno/opcodes.inc"
#undef OP
};

bool runs_in_alu(const Instr& instr) {
    return is_hardware(op_of(instr)) ? is_alu(row_of(op_of(instr)).category) : op_of(instr) == Op::copy;
}

unsigned latency(const Instr& producer, const Instr& consumer, unsigned operand) {
    if (!runs_in_alu(producer)) return target().info(producer.op).latency;
    const Op op = op_of(consumer);
    if (op == Op::end || (op == Op::collect && consumer.get(field::output) != 0)) return 1;
    if (!runs_in_alu(consumer)) return long_latency;
    return operand == 2 && is_hardware(op) && is_multiply_add(to_isa(op)) ? alu_latency - addend_delay : alu_latency;
}

constexpr machine::File files[] = {
    {.name = "r", .bytes = 4 * isa::shared_end, .first_special = 4 * isa::first_shared, .round_robin = true},
    {.name = "p", .bytes = predicate_bytes, .round_robin = true},
};
constexpr machine::Kind kinds[] = {
    {.name = "r", .file = general_file},
    {.name = "h", .file = general_file, .min_alignment = 2, .max_alignment = 2, .reach = half_reach},
    {.name = "p", .file = predicate_file},
};
constexpr Field fields[] = {
    field::saturate, field::condition,  field::type,        field::source_type, field::rounding, field::count,
    field::offset,   field::dimensions, field::typed,       field::write_mask,  field::texture,  field::is_3d,
    field::is_array, field::is_shadow,  field::has_offsets, field::atomic,      field::global,   field::output,
};
constexpr Field modifiers[] = {modifier::neg, modifier::abs};
constexpr std::string_view memory_classes[] = {"global", "shared", "lane", "varyings", "unshared"};

constexpr machine::Target a6xx{.files = files,
                               .kinds = kinds,
                               .ops = ops,
                               .fields = fields,
                               .modifiers = modifiers,
                               .memory_classes = memory_classes,
                               .latency = latency,
                               .wait_per_slot = 5};

}  // namespace

const machine::Target& target() { return a6xx; }

Operand real(float number, bool as_half) {
    return as_half ? Operand::constant(ir::eval::to_half(number), 2) : constant(std::bit_cast<uint32_t>(number));
}

float number_of(const Operand& constant) {
    return is_half(constant) ? ir::eval::from_half(constant.id) : std::bit_cast<float>(constant.id);
}

Instr* create_move(Program& program, const Def& to, const Operand& from) {
    const isa::Type type = !is_half(from) ? isa::Type::u32 : from.is_external() ? isa::Type::f16 : isa::Type::u16;
    Instr* move = program.create(static_cast<machine::Opcode>(Op::mov), {to}, {from});
    return Setter{move}.with(field::type, type).with(field::source_type, type).instr;
}

}  // namespace tepui::ir3
