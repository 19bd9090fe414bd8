#include "compiler/aco/target.h"

namespace tepui::aco {
namespace {

using amd::Encoding;
using machine::OpInfo;
namespace property = machine::property;

// SGPRs are handed out in turn, so that a load seldom has to wait for, or stand apart from, the one before it.
constexpr machine::File files[] = {
    {.name = "s",
     .bytes = special::exec + 8,
     .first_special = 4 * amd::reg::sgpr_count,
     .widest_move = 8,
     .temporary = special::temporary,
     .round_robin = true},
    {.name = "v", .bytes = 4 * 256},
};
constexpr machine::Kind kinds[] = {
    {.name = "s", .file = scalar_file, .linear = true, .max_alignment = 16},
    {.name = "v", .file = vector_file, .sub_dword = true},
};
constexpr Field fields[] = {field::offset,    field::clamp,      field::omod,    field::exact,      field::dpp,
                            field::quad_perm, field::attribute,  field::channel, field::glc,        field::slc,
                            field::offen,     field::idxen,      field::dmask,   field::da,         field::unorm,
                            field::target,    field::compressed, field::done,    field::valid_mask, field::live_only};
constexpr Field modifiers[] = {modifier::neg, modifier::abs, modifier::sext, modifier::bytes, modifier::first_byte};
constexpr std::string_view memory_classes[] = {"constant", "global", "shared", "scratch"};
constexpr machine::NamedReg named_regs[] = {
    {"exec", scalar_file, special::exec}, {"vcc", scalar_file, special::vcc},   {"scc", scalar_file, special::scc},
    {"m0", scalar_file, special::m0},     {"live", scalar_file, special::live},
};

// In instructions, of four clocks each. Other waves hide the rest of a miss.
constexpr uint16_t scalar_load_latency = 12, lds_latency = 10, vector_load_latency = 80;

OpInfo describe(const amd::OpcodeInfo& row) {
    using namespace amd::property;
    OpInfo op{.name = row.name};
    const auto access = [&](uint8_t where, uint16_t latency) {
        op.reads = row.has(load | atomic) ? where : 0;
        op.writes = row.has(store | atomic) ? where : 0;
        op.latency = latency;
        op.properties |= property::interlocked;
    };
    if (row.encoding > Encoding::smem) op.properties |= property::masked;
    if (row.has(commutes)) op.properties |= property::commutative;
    if (row.has(side_effect)) op.properties |= property::side_effects;
    if (&row == &row_of(Op::s_endpgm)) op.properties |= property::fence;
    if (row.has(branch)) op.properties |= property::terminator;
    if (row.encoding == Encoding::smem) access(memory::constant, scalar_load_latency);
    if (row.encoding == Encoding::ds) access(memory::shared, lds_latency);
    if (amd::is_vmem(row.encoding))
        access(row.encoding == Encoding::scratch ? memory::scratch : memory::global, vector_load_latency);
    return op;
}

// A half is written by SDWA or a _d16 load, and read by SDWA: each reaches both halves of a register.
machine::Access access(const Instr& instr, bool is_def, unsigned index) {
    const uint8_t bytes = is_def ? instr.defs[index].type.bytes : instr.operands[index].type.bytes;
    return {bytes, bytes};
}

// Counts the wait states that insert_nops() would otherwise fill.
unsigned latency(const Instr& producer, const Instr& consumer, unsigned operand) {
    const unsigned plain = target().info(producer.op).latency;
    if (consumer.get(field::dpp) != 0) return std::max(plain, 3U);
    const Operand& source = consumer.operands[operand];
    return source.is_physical() && source.reg == special::m0 ? 2 : plain;
}

struct Tables {
    std::array<OpInfo, first_hardware_op - machine::pseudo::count + amd::opcode_count> ops{{
        {.name = "p_extract", .properties = property::masked},
        {.name = "p_exit_unless", .properties = property::side_effects},
    }};
    machine::Target gfx9{files,          kinds,      ops,           fields, modifiers, {},
                         memory_classes, named_regs, named_regs[0], access, latency};

    Tables() { std::ranges::transform(amd::opcode_table, ops.end() - amd::opcode_count, describe); }
};

}  // namespace

const machine::Target& target() {
    static const Tables tables;
    return tables.gfx9;
}

}  // namespace tepui::aco
