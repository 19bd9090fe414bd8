#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "compiler/machine/text.h"

namespace tepui::machine {

namespace {

// Items with commas between them, and brackets around them if there are any.
class List {
public:
    void add(std::string_view item) { text_.append(text_.empty() ? "" : ", ").append(item); }
    void add_fields(std::span<const Field> fields, std::span<const uint64_t> words) {
        for (const Field& field : fields) {
            const uint32_t value = field.get(words[field.shift / 64]);
            if (value != 0) add(field.bits == 1 ? std::string(field.name) : fmt::format("{}:{}", field.name, value));
        }
    }
    void add_fields(std::span<const Field> fields, uint64_t word) { add_fields(fields, {&word, 1}); }
    std::string within(std::string_view open, std::string_view close) const {
        return text_.empty() ? "" : fmt::format("{}{}{}", open, text_, close);
    }

private:
    std::string text_;
};

std::string constant_text(uint32_t bits) {
    const auto number = static_cast<int32_t>(bits);
    if (number > -4096 && number < 4096) return std::to_string(number);
    const float magnitude = std::fabs(std::bit_cast<float>(bits));
    if (!(magnitude >= 1e-4F && magnitude < 1e7F)) return fmt::format("{:#x}", bits);
    const std::string text = fmt::format("{}", std::bit_cast<float>(bits));
    return text.find('.') == std::string::npos ? text + ".0" : text;
}

class Printer {
public:
    explicit Printer(const Program& program) : program_(program), target_(*program.target) {}

    std::string text(const Instr& instr) const {
        List defs, operands, fields;
        for (const Def& def : instr.defs) defs.add(text(def));
        for (const Operand& operand : instr.operands) operands.add(text(operand));
        fields.add_fields(target_.fields, instr.fields);
        const OpInfo& info = program_.info(instr);
        if (instr.reads != info.reads) fields.add("reads:" + classes(instr.reads));
        if (instr.writes != info.writes) fields.add("writes:" + classes(instr.writes));
        return defs.within("", " = ") + std::string(info.name) + operands.within(" ", "") + fields.within(" [", "]");
    }

    std::string heading(size_t b) const {
        const Block& block = program_.blocks[b];
        List fields, logical, linear;
        if (block.loop_depth != 0) fields.add(fmt::format("depth:{}", block.loop_depth));
        fields.add_fields(target_.block_flags, block.flags);
        for (const uint32_t next : block.logical.successors) logical.add(fmt::format("b{}", next));
        for (const uint32_t next : block.linear.successors) linear.add(fmt::format("b{}", next));
        const std::string edges = block.logical.successors == block.linear.successors
                                      ? linear.within(" -> ", "")
                                      : logical.within(" logical -> ", "") + linear.within(" linear -> ", "");
        return fmt::format("b{}{}:{}", b, fields.within(" [", "]"), edges);
    }

private:
    std::string classes(uint8_t bits) const {
        std::string names;
        for (size_t i = 0; i < target_.memory_classes.size(); ++i) {
            if ((bits >> i & 1) != 0) names.append(names.empty() ? "" : "+").append(target_.memory_classes[i]);
        }
        return names.empty() ? "none" : names;
    }

    std::string text(Type type) const {
        const std::string_view kind = target_.kinds[type.kind].name;
        return type.bytes % 4 == 0 ? fmt::format("{}{}", kind, type.bytes / 4) : fmt::format("{}{}b", kind, type.bytes);
    }

    std::string place(Type type, Reg reg, bool fixed) const {
        if (reg == no_reg) return "";
        const char sign = fixed ? '@' : '#';
        const unsigned file = program_.file_of(type);
        for (const NamedReg& named : target_.named_regs) {
            if (named.file == file && named.reg == reg) return fmt::format("{}{}", sign, named.name);
        }
        return fmt::format("{}{}{}{}", sign, target_.files[file].name, reg / 4,
                           reg % 4 == 0 ? "" : fmt::format(".{}", reg % 4));
    }

    std::string text(const Def& def) const {
        List modifiers;
        if (def.tied != Def::none) modifiers.add(fmt::format("tied:{}", def.tied));
        if (def.prefers != Def::none) modifiers.add(fmt::format("prefers:{}", def.prefers));
        if (def.early) modifiers.add("early");
        modifiers.add_fields(target_.modifiers, def.modifiers);
        return (def.is_value() ? fmt::format("%{}:", def.id) : "") + text(def.type) +
               place(def.type, def.reg, def.fixed) + modifiers.within("{", "}");
    }

    std::string text(const Operand& operand) const {
        const std::string size = operand.type.bytes == 4 ? "" : fmt::format(":{}", operand.type.bytes);
        std::string name;
        switch (operand.tag) {
        case Operand::Tag::undefined: name = "undef:" + text(operand.type); break;
        case Operand::Tag::value:
            name = fmt::format("%{}{}", operand.id, place(operand.type, operand.reg, operand.fixed));
            break;
        case Operand::Tag::constant: name = constant_text(operand.id) + size; break;
        case Operand::Tag::physical: name = text(operand.type) + place(operand.type, operand.reg, true); break;
        case Operand::Tag::external: name = fmt::format("ext:{}{}", operand.id, size); break;
        case Operand::Tag::after: name = fmt::format("after %{}", operand.id); break;
        }
        List modifiers;
        modifiers.add_fields(target_.modifiers, operand.modifiers);
        return name + modifiers.within("{", "}");
    }

    const Program& program_;
    const Target& target_;
};

}  // namespace

std::string to_string(const Program& program, const Instr& instr) { return Printer(program).text(instr); }

std::string to_string(const Program& program) {
    const Printer printer(program);
    std::string text;
    for (size_t b = 0; b < program.blocks.size(); ++b) {
        const std::string heading = printer.heading(b);
        if (heading != "b0:" || program.blocks.size() > 1) text += heading + '\n';
        for (const Instr* instr : program.blocks[b].instrs) text += "    " + printer.text(*instr) + '\n';
    }
    return text;
}

}  // namespace tepui::machine
