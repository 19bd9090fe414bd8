#include "compiler/nv50/target.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using machine::OpInfo;
namespace property = machine::property;

constexpr machine::File files[] = {
    {.name = "r", .bytes = 4 * isa::rz},
    {.name = "p", .bytes = 4 * isa::pt},
    {.name = "cc", .bytes = 4, .first_special = 0},
};
constexpr machine::Kind kinds[] = {
    {.name = "r", .file = gpr_file, .max_alignment = 16},
    {.name = "p", .file = predicate_file},
    {.name = "cc", .file = flags_file},
};
constexpr FileRules file_rules[] = {{}, {.spills_to = gpr_file}};

// clang-format off
#define MOD(name) Field{#name, mod::name.shift, mod::name.width}
constexpr Field fields[] = {
    MOD(type), MOD(source_type), MOD(compare), MOD(logic), MOD(combine), MOD(rounding), MOD(integral), MOD(saturate),
    MOD(sets_flags), MOD(extended), MOD(high), MOD(wrap), MOD(reverse), MOD(as_float), MOD(shift_product), MOD(merge),
    MOD(wide_address), MOD(cache), MOD(dimension), MOD(mask), MOD(level), MOD(offsets), MOD(shadow), MOD(multisample),
    MOD(raw), MOD(mode), MOD(variant),
    field::offset, field::bank, field::exact, field::guarded, field::divergent, field::join,
};
#undef MOD
// clang-format on
constexpr Field modifiers[] = {modifier::neg, modifier::abs, modifier::upper, joined};
constexpr std::string_view memory_classes[] = {"global", "shared", "local", "carry"};

// In cycles. Those of variable latency are typical ones, for a hit in the nearest cache.
uint16_t latency_of(Op op) {
    if (isa::info(to_isa(op)).timing == isa::Timing::fixed) return isa::register_latency;
    return op >= tex || op == ldg || op == ldl || op == atom ? 120 : op >= ldc ? 28 : 18;
}

OpInfo describe(Op op) {
    const isa::OpcodeInfo& row = isa::info(to_isa(op));
    OpInfo info{.name = row.name, .latency = latency_of(op)};
    if (row.timing == isa::Timing::variable) info.properties = property::interlocked;
    constexpr uint8_t common = memory::global | memory::shared;
    switch (op) {
    case fmul:
    case ffma: info.properties |= property::commutative; break;
    case shfl:
    case fswzadd: info.properties |= property::convergent; break;
    case ldl: info.reads = memory::local; break;
    case stl: info.writes = memory::local; break;
    case lds: info.reads = memory::shared; break;
    case sts:
    case atoms: info.writes = memory::shared; break;
    case ldg:
    case suld: info.reads = memory::global; break;
    case stg:
    case atom:
    case red:
    case sust:
    case suatom:
    case kil: info.writes = memory::global; break;
    case membar:
    case bar: info.writes = common; break;
    case ast:
    case out: info.properties |= property::side_effects; break;
    case Op::exit: info.properties |= property::terminator; break;
    default: break;
    }
    return info;
}

unsigned latency(const Instr& producer, const Instr&, unsigned) {
    if (!producer.defs.empty() && producer.defs[0].type == boolean) return isa::predicate_latency;
    if (op_of(producer) == reload) return latency_of(ldl);
    return producer.is_pseudo() ? isa::register_latency : target().info(producer.op).latency;
}

struct Tables {
    std::array<OpInfo, first_hardware_op - machine::pseudo::count + isa::opcode_count> ops{{
        {.name = "p_if", .properties = property::terminator},
        {.name = "p_loop", .properties = property::terminator},
        {.name = "p_break_if", .properties = property::terminator},
    }};
    machine::Target maxwell{files, kinds, ops, fields, modifiers, {}, memory_classes, {}, {}, nullptr, latency};

    Tables() {
        for (unsigned op = first_hardware_op; op < first_hardware_op + isa::opcode_count; ++op)
            ops[op - machine::pseudo::count] = describe(static_cast<Op>(op));
    }
};

// FFMA32I has room for any constant, because its result is its addend. fold_long_immediates() then makes it.
uint8_t preferred_operand(const Instr& instr, const Definitions& definitions) {
    if (op_of(instr) != ffma || !std::ranges::all_of(hardware_sources(instr), &Operand::is_value)) return Def::none;
    const bool has_constant = std::ranges::any_of(
        instr.operands.first(2), [&](const Operand& factor) { return is_loaded_immediate(*definitions[factor.id]); });
    return has_constant ? 2 : Def::none;
}

}  // namespace

const machine::Target& target() {
    static const Tables tables;
    return tables.maxwell;
}

const RegisterRules& register_rules() {
    static constexpr RegisterRules rules{.files = file_rules, .preferred_operand = preferred_operand};
    return rules;
}

std::string_view sources_of(Op op) {
    // clang-format off
    switch (op) {
    case p_if: case p_break_if: return "p";
    case s2r: return "s";
    case mufu: return "r";
    case rro: case f2f: case f2i: return "f";
    case mov: case i2f: case i2i: case popc: case flo: return "x";
    case fadd: case fmul: return "rf";
    case ffma: case fcmp: return "rfc";
    case fmnmx: case fset: case fsetp: return "rfp";
    case iadd: case imul: case lop: case shl: case shr: case bfe: case out: return "rx";
    case iscadd: return "rxi";
    case icmp: case bfi: case prmt: return "rxc";
    case sel: case imnmx: case iset: case isetp: return "rxp";
    case xmad: return "rhr";
    case psetp: return "ppp";
    case shfl: return "rii";
    case bar: return "i";
    case ldc: return "k";
    case fswzadd: return "rri";
    default: return op >= tex && op <= tld4s ? "rri" : op >= ldl && op <= suatom ? "mrr" : "";
    }
    // clang-format on
}

bool has_long_form(const Instr& instr) {
    switch (op_of(instr)) {
    case fadd: return !modifiers_of(instr)[mod::saturate];
    case fmul: return modifiers_of(instr)[mod::scale] == isa::Scale::none;
    case mov:
    case iadd:
    case imul:
    case lop: return true;
    default: return false;
    }
}

bool fits_short_form(char letter, uint32_t bits) {
    if (letter == accepts::real) return bits % (1 << 12) == 0;
    return letter == accepts::half ? bits < 1 << 16 : letter == accepts::integer && bits + (1 << 19) < 1 << 20;
}

}  // namespace tepui::nv50
