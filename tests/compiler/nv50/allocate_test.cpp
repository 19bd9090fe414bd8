// The allocator on both of its targets. Programs are written with Tesla's names, which are replaced for Maxwell.
#include "compiler/nv50/allocate/allocate.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"
#include "compiler/nv50/optimize/optimize.h"
#include "compiler/nv50/tesla.h"

namespace tepui::nv50 {
namespace {

namespace pseudo = machine::pseudo;

enum class Gpu { tesla, maxwell };

Program parse(Gpu gpu, std::string text) {
    constexpr std::pair<std::string_view, std::string_view> names[] = {
        {" add ", " fadd "},  {" mad ", " ffma "}, {" ld", " ldg"}, {" st ", " stg "},
        {" set ", " fsetp "}, {" bra ", " p_if "}, {":c1", ":p1"},
    };
    for (const auto& [from, to] : names) {
        for (size_t at = 0; gpu == Gpu::maxwell && (at = text.find(from, at)) != std::string::npos; at += to.size())
            text.replace(at, from.size(), to);
    }
    Result<Program> program = machine::parse_program(gpu == Gpu::tesla ? tesla::target() : target(), text);
    if (!program) throw std::runtime_error(program.error().message);
    if (const Result<void> valid = machine::validate(*program); !valid) throw std::runtime_error(valid.error().message);
    return program.take();
}

// A program, allocated and replayed by the checker.
struct Allocated {
    Allocated(Gpu gpu, const std::string& text, int registers = 127, int flag_registers = 4)
        : program(parse(gpu, text)) {
        const Pressure limit{{4 * registers, 4 * flag_registers, 16}};
        const Result<Allocation> done =
            color_registers(program, gpu == Gpu::tesla ? tesla::register_rules() : register_rules(), limit);
        if (!done) throw std::runtime_error(done.error().message);
        result = *done;
        listing = machine::to_string(program);
        definitions = find_definitions(program);
        const Result<void> checked = machine::check_allocation(program, limit);
        EXPECT_TRUE(checked) << checked.error().message << '\n' << listing;
    }

    // In bytes.
    int place(uint32_t id) const { return std::ranges::find(definitions[id]->defs, id, &Def::id)->reg; }
    int registers() const { return (result.used[0] + 3) / 4; }

    int count(machine::Opcode op) const {
        int sum = 0;
        for (const Block& block : program.blocks) sum += std::ranges::count(block.instrs, op, &Instr::op);
        return sum;
    }

    int moves() {
        machine::eliminate_phis(program);
        machine::lower_copies(program);
        return count(pseudo::move) + count(pseudo::swap);
    }

    Program program;
    Allocation result;
    std::string listing;
    Definitions definitions;
};

class Allocator : public testing::TestWithParam<Gpu> {};

INSTANTIATE_TEST_SUITE_P(, Allocator, testing::Values(Gpu::tesla, Gpu::maxwell),
                         [](const auto& of) { return of.param == Gpu::tesla ? "Tesla" : "Maxwell"; });

TEST_P(Allocator, UsesTheHoleInAnInterval) {
    const Allocated code(GetParam(), R"(
        b0: -> b1, b2
            %1:r1 = ld
            %2:c1 = set %1, 0
            bra %2
        b1: -> b3
            %3:r1 = ld
            st %3
        b2: -> b3
            st %1
        b3:
            exit
    )");
    EXPECT_EQ(code.registers(), 1) << code.listing;
}

constexpr const char* loop_of_two = R"(
    b0: -> b1
        %1:r1 = ld
        %2:r1 = ld
    b1 [depth:1]: -> b2, b3
        %3:r1 = phi %1, {}
        %4:r1 = phi %2, {}
        %5:c1 = set %3, %4
        bra %5
    b2 [depth:1]: -> b1
        %6:r1 = add %3, %4
        %7:r1 = parallel_copy %6
    b3:
        st %3, %4
        exit
)";

TEST_P(Allocator, CoalescesPhisAndCopies) {
    Allocated code(GetParam(), fmt::format(loop_of_two, "%7", "%4"));
    EXPECT_EQ(code.moves(), 0) << code.listing;
}

TEST_P(Allocator, KeepsPhisThatInterfereApart) {
    Allocated code(GetParam(), fmt::format(loop_of_two, "%4", "%3"));
    EXPECT_EQ(code.moves(), 1) << code.listing;
    EXPECT_EQ(code.count(pseudo::swap), 1);
}

TEST_P(Allocator, CondensesRunsIntoAlignedValues) {
    Allocated code(GetParam(), R"(
        %1:r1 = ld
        %2:r1, %3:r1{joined} = ld
        %4:r1, %5:r1{joined}, %6:r1{joined} = ld
        %7:r1 = add %1, %6
        st %4, %5{joined}, %7{joined}
        st %1, %1{joined}, %2{joined}, %3{joined}
    )");
    EXPECT_EQ(code.place(4) % 16, 0);
    EXPECT_EQ(code.place(6), code.place(4) + 8);
    EXPECT_EQ(code.place(7), code.place(6));
    EXPECT_EQ(code.place(2) % 16, 8);
    EXPECT_EQ(code.moves(), 1) << code.listing;  // %1 is wanted twice
}

TEST_P(Allocator, LetsPartsLiveAndDieSeparately) {
    Allocated code(GetParam(), R"(
        %1:r1, %2:r1{joined}, %3:r1{joined}, %4:r1{joined} = ld
        st %1, %2{joined}
        %5:r1, %6:r1{joined} = ld
        st %3
        %7:r1 = ld
        st %5, %6, %7, %4
    )");
    EXPECT_EQ(code.registers(), 4) << code.listing;
    EXPECT_EQ(code.place(7), code.place(3));
    EXPECT_EQ(code.moves(), 0);
}

TEST_P(Allocator, CopiesOnlyWhereConstraintsConflict) {
    const auto moves = [](const char* second) {
        return Allocated(
                   GetParam(),
                   fmt::format("%1:r1 = ld\n %2:r1 = ld\n st %1, %2{{joined}}\n st {}{{joined}}\n st %1, %2", second))
            .moves();
    };
    EXPECT_EQ(moves("%1, %2"), 0);
    EXPECT_EQ(moves("%1, %2{joined}, %1"), 1);
    EXPECT_EQ(moves("%2, %1"), 2);
}

TEST_P(Allocator, ComputesFixedOperandsInPlace) {
    Allocated code(GetParam(), R"(
        %1:r1, %2:r1{joined} = ld
        %3:r1 = ld
        exit %3@r0, %3@r1, %1@r2, %2@r3
    )");
    EXPECT_EQ(code.place(1), 8);
    EXPECT_EQ(code.moves(), 1) << code.listing;
}

TEST_P(Allocator, SpillsWhatTheLoopDoesNotUse) {
    const Allocated code(GetParam(), R"(
        b0: -> b1
            %1:r1 = ld
            %2:r1 = ld
            st %1, %1, %1, %1
        b1 [depth:1]: -> b2, b3
            %3:r1 = ld
            %4:c1 = set %2, %3
            bra %4
        b2 [depth:1]: -> b1
        b3:
            st %1
            exit
    )",
                         2);
    EXPECT_EQ(code.result.spill_bytes, 4U);
    EXPECT_EQ(code.program.blocks[1].instrs.size(), 3U) << code.listing;
}

TEST_P(Allocator, LoadsAConstantAgainRatherThanSpill) {
    const Allocated code(GetParam(), R"(
        %1:r1 = parallel_copy 77
        %2:r1 = ld
        %3:r1 = ld
        st %3, %2
        st %1, %2
    )",
                         2);
    EXPECT_EQ(code.result.spill_bytes, 0U) << code.listing;
}

TEST_P(Allocator, SpillsACompoundValueWhole) {
    const Allocated code(GetParam(), R"(
        %1:r1, %2:r1{joined}, %3:r1{joined}, %4:r1{joined} = ld
        %5:r4 = ld
        st %5
        st %5
        st %5
        st %5
        st %5
        st %5
        st %5
        st %5
        st %1, %2{joined}, %3{joined}, %4{joined}
    )",
                         4);
    EXPECT_EQ(code.result.spilled_parts, 4U);
    EXPECT_EQ(code.count(pseudo::spill), 1) << code.listing;
    EXPECT_EQ(code.count(pseudo::reload), 1);
}

TEST_P(Allocator, SpillsFlagsToRegisters) {
    const Allocated code(GetParam(), R"(
        %1:c1 = set 1, 2
        %2:c1 = set 3, 4
        st %2
        st %1
    )",
                         4, 1);
    EXPECT_EQ(code.registers(), 1) << code.listing;
    EXPECT_EQ(code.result.spill_bytes, 0U);
}

TEST_P(Allocator, SpillsLittleMoreThanTheExcessOfGreatPressure) {
    std::string loads, stores;
    for (int id = 1; id <= 600; ++id) {
        loads += fmt::format("%{}:r1 = ld\n", id);
        stores += fmt::format(" st %{}\n", id);
    }
    const Allocated code(GetParam(), loads + stores, 100);
    EXPECT_GE(code.count(pseudo::spill), 500);
    EXPECT_LE(code.count(pseudo::spill), 504);
}

TEST_P(Allocator, RefusesAnInstructionThatCannotFit) {
    EXPECT_THROW(Allocated(GetParam(), "%1:r1 = ld\n %2:r1 = ld\n %3:r1 = ld\n st %1, %2, %3", 2), std::runtime_error);
}

// The coordinates are %1 and %2, and the first lives on.
constexpr const char* lookup = R"(
    %1:r1 = ld
    %2:r1 = ld
    %3:r1, %4:r1{joined}, %5:r1{joined} = tex %1, %2{joined}
    st %1, %3, %4, %5
)";

TEST(Textures, OverwriteTheirSourcesOnTeslaAlone) {
    Allocated tied(Gpu::tesla, lookup);
    EXPECT_EQ(tied.place(4), tied.place(2));
    EXPECT_EQ(tied.moves(), 1) << tied.listing;
    EXPECT_EQ(Allocated(Gpu::maxwell, lookup).moves(), 0);
}

// Without a preference, the result takes the lowest register, where the addend cannot be.
std::string multiply_add(std::string_view factor, std::string_view instruction) {
    return fmt::format("%1:r1, %2:r1{{joined}}, %3:r1{{joined}} = ld\n %4:r1 = {}\n {}\n st %5", factor, instruction);
}

TEST(Preferences, OpenTheShortFormOnTesla) {
    for (const char* op : {"mad", "fma", "sad"}) {
        const Allocated code(Gpu::tesla, multiply_add("ld", fmt::format("%5:r1 = {} %1, %4, %3", op)));
        EXPECT_EQ(code.place(5), code.place(3)) << code.listing;
        EXPECT_EQ(tesla::encoding_bytes(*code.definitions[5]), 4U);
    }
    for (const char* other : {"%5:r1, %6:c1 = mad %1, %4, %3", "%5:r1 = mad %1, ext:4, %3", "%5:r1 = mad %1, 2, %3"}) {
        const Allocated code(Gpu::tesla, multiply_add("ld", other));
        EXPECT_NE(code.place(5), code.place(3)) << code.listing;
        EXPECT_EQ(tesla::encoding_bytes(*code.definitions[5]), 8U);
    }
}

TEST(Preferences, OpenTheLongImmediateOnMaxwell) {
    for (const char* sum : {"%5:r1 = mad %1, %4, %3", "%5:r1 = mad %4, %1, %3"}) {
        Allocated code(Gpu::maxwell, multiply_add("parallel_copy 0.3", sum));
        EXPECT_EQ(code.place(5), code.place(3)) << code.listing;
        fold_long_immediates(code.program);
        EXPECT_TRUE(is_constant(code.definitions[5]->operands[1], real(0.3F).id));
        EXPECT_EQ(code.count(pseudo::parallel_copy), 0);
    }
    for (const auto& [factor, sum] : {std::pair("ld", "%5:r1 = mad %1, %4, %3"),
                                      {"parallel_copy ext:4", "%5:r1 = mad %1, %4, %3"},
                                      {"parallel_copy 3", "%5:r1 = imad %1, %4, %3"},
                                      {"parallel_copy 0.3", "%5:r1 = mad %1, %4, %3\n st %3"}}) {
        Allocated code(Gpu::maxwell, multiply_add(factor, sum));
        EXPECT_NE(code.place(5), code.place(3)) << code.listing;
        fold_long_immediates(code.program);
        EXPECT_TRUE(code.definitions[5]->operands[1].is_value());
    }
}

TEST(Halves, SharePairsWithinTheirReach) {
    std::string text = "%1:h2b = ld\n %2:h2b = ld\n", uses = " st %1, %2";
    for (int id = 3; id < 103; ++id) {
        text += fmt::format("%{}:r1 = ld\n", id);
        uses += fmt::format(", %{}", id);
    }
    const Allocated code(Gpu::tesla, text + uses);
    EXPECT_EQ(code.registers(), 101);
    EXPECT_LT(std::max(code.place(1), code.place(2)), 4 * 64);
}

// Runs one block on arbitrary numbers, two bytes at a time, and gives what its last instruction would store. Before
// allocation every value has a place of its own.
class Interpreter {
public:
    Interpreter(const Program& program, bool allocated) : program_(program), allocated_(allocated) {}

    uint64_t run() {
        uint64_t stored = 0, number = 0;
        for (const Instr* instr : program_.blocks[0].instrs) {
            std::vector<uint64_t> read;
            for (const Operand& operand : instr->operands) {
                for (unsigned byte = 0; byte < operand.type.bytes; byte += 2) read.push_back(cell(operand, byte));
            }
            if (instr->op == pseudo::swap) std::rotate(read.begin(), read.begin() + std::ssize(read) / 2, read.end());
            for (unsigned i = 0; instr->op == pseudo::spill && i + 2 < read.size(); ++i)
                memory_[instr->operands[1].id / 2 + i] = read[i];
            // What pads a tied operand is not read.
            const size_t inputs =
                instr->is_pseudo() ? 0 : std::min<size_t>(read.size(), instr->defs.empty() ? read.size() : 4);
            uint64_t mixed = number += !instr->is_pseudo();
            for (size_t i = 0; i < inputs; ++i) mixed = (mixed ^ read[i]) * 0x9e3779b97f4a7c15 + i;
            if (instr->writes != 0) stored = stored * 31 + mixed;
            size_t i = 0;
            for (const Def& def : instr->defs) {
                for (unsigned byte = 0; byte < def.type.bytes; byte += 2, ++i)
                    cell(def, byte) = instr->op == pseudo::reload ? memory_[instr->operands[0].id / 2 + i]
                                      : instr->is_pseudo()        ? read[i]
                                                                  : mixed + i;
            }
        }
        return stored;
    }

private:
    template <class Part>
    uint64_t& cell(const Part& part, unsigned byte) {
        return cells_[allocated_ ? std::pair(program_.file_of(part.type), part.reg + byte) : std::pair(part.id, byte)];
    }

    const Program& program_;
    const bool allocated_;
    std::map<std::pair<unsigned, unsigned>, uint64_t> cells_;
    std::map<size_t, uint64_t> memory_;
};

// Every result is stored in the end, so no instruction is dead.
std::string random_text(Gpu gpu, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<unsigned> words;
    std::string text, stores;
    unsigned next = 1;
    const auto results = [&](unsigned count, std::string_view type = "r1") {
        std::string list;
        for (unsigned i = 0; i < count; ++i, ++next) {
            list += fmt::format("{}%{}:{}{}", i != 0 ? ", " : "", next, type, i != 0 ? "{joined}" : "");
            if (i == 0 || random() % 4 == 0) stores += fmt::format(" st %{}\n", next);
            if (type == "r1") words.push_back(next);
        }
        return list;
    };
    const auto sources = [&](unsigned count, std::string_view modifier) {
        std::string list;
        for (unsigned i = 0; i < count; ++i)
            list += fmt::format("{}%{}{}", i != 0 ? ", " : "",
                                words[words.size() - 1 - random() % std::min<size_t>(words.size(), 12)],
                                i != 0 ? modifier : "");
        return list;
    };
    text = results(4) + " = ld\n";
    for (int left = 40; left > 0; --left) {
        const unsigned choice = random() % 6, size = 1 + random() % 4;
        const std::string from = choice < 2 ? sources(std::max(size, 2U), "{joined}") : sources(3, "");
        text += choice == 0   ? " st " + from
                : choice == 1 ? results(1 + random() % 4) + " = tex " + from
                : choice == 2 ? results(size) + " = ld " + from
                : choice == 3 ? results(1, gpu == Gpu::tesla && size > 2 ? "h2b" : "c1") + " = set " + from
                              : results(1) + " = mad " + from;
        text += '\n';
    }
    return text + stores;
}

TEST_P(Allocator, KeepsWhatRandomProgramsCompute) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        const std::string text = random_text(GetParam(), seed);
        Allocated code(GetParam(), text, seed % 3 == 0 ? 127 : 4 + static_cast<int>(seed) % 8, 2);
        EXPECT_EQ(code.result.spill_bytes == 0, seed % 3 == 0);
        code.moves();
        ASSERT_EQ(Interpreter(code.program, true).run(), Interpreter(parse(GetParam(), text), false).run())
            << code.listing;
    }
}

}  // namespace
}  // namespace tepui::nv50
