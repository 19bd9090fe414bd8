#include "compiler/ir3/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <unordered_map>

#include "compiler/ir3/line_reader.h"
#include "compiler/machine/assembly_text.h"
#include "hw/adreno/encoding.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {
namespace {

using namespace hw::adreno;
using machine::quoted;

// Mesa's listings describe a shader's surroundings with these. They add nothing to its code.
constexpr std::string_view descriptive_directives[] = {"in",    "out",         "tex",          "const",
                                                       "buf",   "localsize",   "invocationid", "wgid",
                                                       "numwg", "branchstack", "pvtmem",       "localmem"};

// The letters of the mnemonic up to its first dot, past any flags in parentheses.
std::string_view stem_of(std::string_view line, const NamedArrays& arrays) {
    for (;;) {
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        const size_t close = line.starts_with('(') ? line.find(')') : line.npos;
        if (close == line.npos) break;
        line.remove_prefix(close + 1);
    }
    const std::string_view stem = LineReader(line, arrays).name();
    return stem == "cov" || stem == "mova" || stem == "mova1" ? "mov" : stem;
}

class Assembler {
public:
    explicit Assembler(Generation generation) : generation_(generation) {}

    Result<void> read(std::string_view line, size_t number) {
        line_ = number;
        for (;;) {
            LineReader reader(line, arrays_);
            const std::string_view label = reader.name();
            if (label.empty() || !reader.optional(":", false)) break;
            if (!labels_.emplace(label, words_.size()).second)
                return refuse(fmt::format("the label {} is defined twice", quoted(label)));
            line = reader.rest();
        }
        if (line.find_first_not_of(" \t") == line.npos) return {};
        LineReader reader(line, arrays_);
        if (reader.optional("@", false)) return directive(reader);
        if (reader.name() != "raw") return instruction(line);
        words_.push_back(reader.magnitude("the word"));
        return finish(reader);
    }

    Result<Assembly> link() {
        for (Branch& branch : branches_) {
            line_ = branch.line;
            const auto target = labels_.find(branch.label);
            if (target == labels_.end())
                return refuse(fmt::format("the label {} is not defined", quoted(branch.label)));
            branch.instruction.offset = static_cast<int32_t>(target->second - branch.index);
            words_[branch.index] = TRY(word_of(branch.instruction));
        }
        Statistics counts = statistics(words_, generation_);
        for (const auto& [name, array] : arrays_) counts.include(array.first, array.size);
        words_.resize(align_up(words_.size(), program_alignment(generation_)));
        return Assembly{std::move(words_), counts};
    }

private:
    struct Branch {
        Instruction instruction;
        std::string_view label;
        size_t index, line;
    };

    Failure refuse(std::string_view message) const { return machine::at_line(line_, message); }

    Result<void> finish(LineReader& reader) const {
        reader.finish();
        if (reader.failed()) return refuse(reader.error());
        return {};
    }

    Result<uint64_t> word_of(const Instruction& instruction) const {
        Result<uint64_t> word = encode(instruction, generation_);
        if (!word) return refuse(word.error().message);
        return word;
    }

    Result<void> directive(LineReader& reader) {
        const std::string_view name = reader.name();
        if (std::find(std::begin(descriptive_directives), std::end(descriptive_directives), name) !=
            std::end(descriptive_directives))
            return {};
        if (name != "array") return refuse(fmt::format("there is no directive {}", quoted(name)));

        NamedArray array{};
        reader.text("(");
        notate(reader, array.first);
        reader.text(",");
        const int end = array.first.file == File::constant ? 512 : first_shared;
        array.size =
            static_cast<int>(reader.integer("the array's size", 0, {1, std::max(end - array.first.value, 1)}, false));
        reader.text(")");
        const std::string_view label = reader.name();
        TRY(finish(reader));
        if ((array.first.file != File::gpr && array.first.file != File::constant) || array.first.value >= end)
            return refuse("an array begins below r48.x or c128.x");
        if (label.empty()) return refuse("the array has no name");
        if (!arrays_.emplace(label, array).second)
            return refuse(fmt::format("the array {} is defined twice", quoted(label)));
        return {};
    }

    // Several opcodes may share a stem. If none fits, the one that was read furthest gives the message.
    Result<void> instruction(std::string_view line) {
        const std::string_view stem = stem_of(line, arrays_);
        std::string error = stem.empty()
                                ? "expected an instruction at " + quoted(line.substr(line.find_first_not_of(" \t")))
                                : "there is no instruction " + quoted(stem);
        size_t least_left = SIZE_MAX;
        for (unsigned index = 0; index < opcode_count; ++index) {
            const std::string_view mnemonic = opcode_table[index].mnemonic;
            if (mnemonic.substr(0, mnemonic.find('.')) != stem) continue;
            Instruction instruction{.opcode = static_cast<Opcode>(index)};
            LineReader reader(line, arrays_);
            notate(reader, instruction);
            reader.finish();
            if (!reader.failed()) return append(instruction, reader.label());
            if (reader.rest().size() >= least_left) continue;
            least_left = reader.rest().size();
            error = fmt::format("{}: {}", mnemonic, reader.error());
        }
        return refuse(error);
    }

    Result<void> append(const Instruction& instruction, std::string_view label) {
        if (!label.empty()) branches_.push_back({instruction, label, words_.size(), line_});
        words_.push_back(TRY(word_of(instruction)));
        return {};
    }

    Generation generation_;
    size_t line_ = 0;
    std::vector<uint64_t> words_;
    std::vector<Branch> branches_;
    std::unordered_map<std::string_view, size_t> labels_;
    NamedArrays arrays_;
};

}  // namespace

Result<Assembly> assemble(std::string_view text, Generation generation) {
    const std::string source = TRY(machine::plain_assembly(text, assembly_signature, assembly_version));
    Assembler assembler(generation);
    TRY(machine::for_each_line(source,
                               [&](std::string_view line, size_t number) { return assembler.read(line, number); }));
    return assembler.link();
}

}  // namespace tepui::ir3
