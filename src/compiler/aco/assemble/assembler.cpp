#include "compiler/aco/assemble/assembler.h"

#include <fmt/core.h>

#include <unordered_map>

#include "compiler/aco/assemble/read_instruction.h"
#include "compiler/machine/assembly_text.h"
#include "hw/amd/syntax.h"

namespace tepui::aco {
namespace {

using machine::at_line;
using machine::quoted;

class Assembler {
public:
    Result<void> read(Scanner in, size_t line) {
        std::string_view name = in.name();
        for (; !name.empty() && in.accept(":"); name = in.name()) {
            if (!labels_.emplace(name, code_.size()).second)
                return Failure{fmt::format("the label {} is defined twice", quoted(name))};
        }
        if (name.empty()) return in.at_end() ? Result<void>() : in.expected("an instruction");
        if (name == ".long") return read_words(in);
        const auto [instruction, label] = TRY(read_instruction(name, in));
        if (!label.empty()) branches_.push_back({label, code_.size(), line});
        hw::amd::encode(instruction, code_);
        return {};
    }

    // A branch is one word, whose low half counts the words from the next.
    Result<std::vector<uint32_t>> link() {
        for (const auto& [label, at, line] : branches_) {
            const auto target = labels_.find(label);
            if (target == labels_.end())
                return at_line(line, fmt::format("the label {} is not defined", quoted(label)));
            const auto distance = static_cast<int64_t>(target->second - at - 1);
            if (distance < INT16_MIN || distance > INT16_MAX)
                return at_line(line, fmt::format("the label {} is beyond a branch's reach", quoted(label)));
            code_[at] |= static_cast<uint16_t>(distance);
        }
        return std::move(code_);
    }

private:
    struct Branch {
        std::string_view label;
        size_t at, line;
    };

    Result<void> read_words(Scanner& in) {
        do {
            code_.push_back(static_cast<uint32_t>(TRY(in.integer("a word", INT32_MIN, UINT32_MAX))));
        } while (in.accept(","));
        return in.at_end() ? Result<void>() : in.expected("the end of the line");
    }

    std::vector<uint32_t> code_;
    std::vector<Branch> branches_;
    std::unordered_map<std::string_view, size_t> labels_;
};

}  // namespace

Result<std::vector<uint32_t>> assemble(std::string_view text) {
    const std::string plain =
        TRY(machine::plain_assembly(text, hw::amd::assembly_signature, hw::amd::assembly_version));
    Assembler assembler;
    TRY(machine::for_each_line(plain, [&](std::string_view line, size_t number) -> Result<void> {
        if (const Result<void> done = assembler.read(Scanner(line), number); !done)
            return at_line(number, done.error().message);
        return {};
    }));
    return assembler.link();
}

}  // namespace tepui::aco
