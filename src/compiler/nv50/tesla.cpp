// The sizes of the files and the conditions of the short forms are facts from Mesa's nv50_ir_target_nv50.cpp and
// nv50_ir_emit_nv50.cpp.
#include "compiler/nv50/tesla.h"

namespace tepui::nv50::tesla {
namespace {

namespace property = machine::property;

constexpr unsigned short_form_bytes = 4 * 64;  // of the file, that a register's six bits reach

constexpr machine::File files[] = {
    {.name = "r", .bytes = 4 * 127},
    {.name = "c", .bytes = 4 * 4},
    {.name = "a", .bytes = 4 * 4},
};
constexpr machine::Kind kinds[] = {
    {.name = "r", .file = gpr_file, .max_alignment = 16},
    {.name = "h", .file = gpr_file, .min_alignment = 2, .max_alignment = 2, .reach = 2 * 128},
    {.name = "c", .file = flags_file},
    {.name = "a", .file = address_file},
};
constexpr FileRules file_rules[] = {{.unit = 2}, {.spills_to = 0}, {.spills_to = 0}};

// Those up to `sad` have a short form. Any that computes may write flags, as its second result.
enum Opcode : machine::Opcode { add = machine::pseudo::count, mul, mad, fma, sad, set, tex };
constexpr machine::OpInfo ops[] = {
    {.name = "add", .properties = property::commutative},
    {.name = "mul", .properties = property::commutative},
    {.name = "mad", .properties = property::commutative},
    {.name = "fma", .properties = property::commutative},
    {.name = "sad", .properties = property::commutative},
    {.name = "set"},
    {.name = "tex"},
    {.name = "ld", .reads = 1},
    {.name = "st", .writes = 1},
    {.name = "bra", .properties = property::terminator},
    {.name = "exit", .properties = property::terminator},
};
constexpr Field modifiers[] = {joined};
constexpr std::string_view memory_classes[] = {"global"};

bool is_tied(const Instr& instr) { return instr.op == tex; }

bool has_only_gprs(const Instr& instr) {
    const auto is_gpr = [](const auto& part) { return part.is_value() && kinds[part.type.kind].file == gpr_file; };
    return std::ranges::all_of(instr.defs, is_gpr) && std::ranges::all_of(instr.operands, is_gpr);
}

// The short form has no field for a third source, and takes the result's register.
uint8_t preferred_operand(const Instr& instr, const Definitions&) {
    return instr.op >= mad && instr.op <= sad && has_only_gprs(instr) ? 2 : Def::none;
}

}  // namespace

const machine::Target& target() {
    static constexpr machine::Target description{files, kinds, ops, {}, modifiers, {}, memory_classes, {}, {}};
    return description;
}

const RegisterRules& register_rules() {
    static constexpr RegisterRules rules{file_rules, is_tied, preferred_operand};
    return rules;
}

unsigned encoding_bytes(const Instr& instr) {
    const auto is_near = [](const auto& part) {
        return part.reg < short_form_bytes * std::min<int>(part.type.bytes, 4) / 4;
    };
    const bool is_short = instr.op <= sad && has_only_gprs(instr) && std::ranges::all_of(instr.defs, is_near) &&
                          std::ranges::all_of(instr.operands, is_near) &&
                          (instr.op < mad || instr.defs[0].reg == instr.operands[2].reg);
    return is_short ? 4 : 8;
}

}  // namespace tepui::nv50::tesla
