#include "compiler/ir/print.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/ir/names.h"
#include "compiler/ir/scopes.h"
#include "compiler/ir/signature.h"
#include "compiler/ir/texture.h"

namespace tepui::ir {
namespace {

// Beyond this the text would grow with the square of the nesting.
constexpr uint32_t max_indent = 24;

constexpr std::string_view stage_names[] = {"vertex", "tess_control", "tess_eval", "geometry", "fragment", "compute"};
constexpr std::string_view primitive_names[] = {"points",
                                                "lines",
                                                "line_loop",
                                                "line_strip",
                                                "triangles",
                                                "triangle_strip",
                                                "triangle_fan",
                                                "lines_adjacency",
                                                "line_strip_adjacency",
                                                "triangles_adjacency",
                                                "triangle_strip_adjacency"};

// Invalid functions get printed too.
template <class Enum>
std::string_view name_in(std::span<const std::string_view> table, Enum value) {
    return static_cast<size_t>(value) < table.size() ? table[static_cast<size_t>(value)] : "?";
}

std::string integer_text(uint64_t bits, Width width) {
    const uint64_t negated = (0 - bits) & all_ones(width);
    if (bits < 0xffff) return fmt::format("{}", bits);
    return negated <= 0x100 ? fmt::format("-{}", negated) : fmt::format("{:#x}", bits);
}

// Constants have no type, so the opcode that reads one says how it is best shown, or else its bits do.
std::string constant_text(uint64_t bits, Width width, AluType type) {
    if (width == Width::b1) return bits != 0 ? "true" : "false";
    const double number = width >= Width::b32 ? float_value(bits, width) : NAN;
    const bool plausible = type == AluType::X && std::fabs(number) > 1e-6 && std::fabs(number) < 1e9;
    std::string text;
    if (!std::isnan(number) && (is_float(type) || plausible)) {
        text = width == Width::b32 ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
        if (text.find_first_of(".ei") == std::string::npos) text += ".0";
    } else {
        text = integer_text(bits, width);
    }
    return width == Width::b32 ? text : fmt::format("{}:{}", text, name_in(names::widths, width));
}

std::string texture_text(const TextureAccess& access) {
    std::string text = fmt::format("{} {}", access.entry, name_in(names::dimensions, access.dimension));
    const auto add = [&](bool present, std::string_view word) {
        if (present) (text += ' ') += word;
    };
    add(access.kind != ScalarKind::floating, name_in(names::kinds, access.kind));
    add(access.array, "array");
    add(access.shadow, "shadow");
    add(access.offset, "offset");
    add(access.component != 0, name_in(names::components, access.component));
    add(access.atomic != AtomicOp::add, name_in(names::atomic_ops, access.atomic));
    return text;
}

std::string immediate_text(const Instr& instr) {
    switch (immediate_of(instr.op)) {
    case Immediate::system_value: return fmt::format("[{}]", name_in(names::system_values, instr.immediate));
    case Immediate::atomic_access: {
        const AtomicAccess access = AtomicAccess::unpack(instr.immediate);
        return fmt::format("[{} {}]", access.entry, name_in(names::atomic_ops, access.op));
    }
    case Immediate::texture_access: return fmt::format("[{}]", texture_text(TextureAccess::unpack(instr.immediate)));
    case Immediate::number: return fmt::format("[{}]", integer_text(instr.immediate, Width::b64));
    case Immediate::none: break;
    }
    return "";
}

class Printer {
public:
    explicit Printer(const Function& function) : function_(function), numbers_(function.values.size()) {}

    std::string run() {
        for (size_t i = 0; i < function_.locals.size(); ++i) {
            const Local& local = function_.locals[i];
            text_ += fmt::format("local[{}] {}, {}\n", i, name_in(names::widths, local.width), local.length);
        }
        uint32_t depth = 0;
        for (const Instr& instr : function_.instrs) {
            if (instr.op == Op::constant) continue;
            if (closes_scope(instr.op) && depth > 0) --depth;
            text_.append(4 * std::min(depth, max_indent), ' ');
            print(instr);
            if (opens_scope(instr.op)) ++depth;
        }
        return std::move(text_);
    }

private:
    std::string operand_text(Value value, AluType type) const {
        if (index(value) >= numbers_.size()) return "?";
        if (const auto bits = constant_value(function_, value))
            return constant_text(*bits, function_.width(value), type);
        return fmt::format("%{}", numbers_[index(value)]);
    }

    void print(const Instr& instr) {
        const OpInfo& row = info(instr.op);
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            numbers_[instr.first_result + i] = next_number_;
            text_ += fmt::format("%{}{}", next_number_++, i + 1 < instr.result_count ? ", " : " = ");
        }
        text_ += fmt::format("{}{}{}{}", instr.exact ? "exact " : "", instr.relaxed ? "relaxed " : "", row.name,
                             immediate_text(instr));
        for (uint32_t i = 0; i < instr.operand_count; ++i) {
            const AluType type = row.is(OpInfo::alu) && i < row.operands ? row.types[i + 1] : AluType::X;
            text_ += (i == 0 ? " " : ", ") + operand_text(function_.operands(instr)[i], type);
        }
        text_ += '\n';
    }

    const Function& function_;
    std::vector<uint32_t> numbers_;
    uint32_t next_number_ = 0;
    std::string text_;
};

std::string fragment_text(const Shader& shader) {
    std::string text;
    if (shader.early_fragment_tests) text += "# early fragment tests\n";
    if (shader.per_sample) text += "# runs for each sample\n";
    for (size_t slot = 0; slot < shader.inputs.size(); ++slot) {
        const Varying& input = shader.inputs[slot];
        const std::string manner =
            fmt::format("{}{}{}{}", input.interpolation == Interpolation::flat ? " flat" : "",
                        input.interpolation == Interpolation::noperspective ? " noperspective" : "",
                        input.sampling == Sampling::centroid ? " centroid" : "",
                        input.sampling == Sampling::sample ? " sample" : "");
        if (!manner.empty()) text += fmt::format("# input {}:{}\n", slot, manner);
    }
    return text;
}

}  // namespace

std::string to_string(const Function& function) { return Printer(function).run(); }

std::string to_string(const Shader& shader) {
    std::string text = fmt::format("# {} shader\n", name_in(stage_names, shader.stage));
    if (shader.stage == Stage::fragment) {
        text += fragment_text(shader);
    } else if (shader.stage == Stage::geometry) {
        text += fmt::format("# from {} to {}, at most {} vertices\n", name_in(primitive_names, shader.input_primitive),
                            name_in(primitive_names, shader.output_primitive), shader.max_vertices);
    } else if (shader.stage == Stage::compute) {
        const auto [x, y, z] = shader.workgroup_size;
        text += fmt::format("# workgroups of {} x {} x {}, with {} shared bytes\n", x, y, z, shader.shared_size);
    }
    return text + to_string(shader.function);
}

std::string to_string(const Program& program) {
    std::string text;
    for (const std::optional<Shader>& shader : program.shaders) {
        if (shader) text += (text.empty() ? "" : "\n") + to_string(*shader);
    }
    for (const FeedbackWord& word : program.feedback) {
        text += fmt::format("# feedback: slot {} to buffer {}, at {} of {} bytes\n", word.slot, word.buffer,
                            word.offset, program.feedback_strides[word.buffer]);
    }
    return text;
}

}  // namespace tepui::ir
