#include <gtest/gtest.h>

#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"
#include "toy.h"

namespace tepui::machine {
namespace {

constexpr Pressure roomy{{192, 256, 256}};

Program parse(std::string_view text) {
    Result<Program> program = parse_program(toy::target, text);
    EXPECT_TRUE(program) << program.error().message;
    return program ? program.take() : Program(toy::target);
}

template <class Pass>
void expect_pass(const Pass& pass, std::string_view before, std::string_view after) {
    Program program = parse(before);
    pass(program);
    EXPECT_EQ(to_string(program), to_string(parse(after)));
}

size_t count(const Program& program, Opcode op) {
    size_t found = 0;
    for (const Block& block : program.blocks) {
        for (const Instr* instr : block.instrs) found += instr->op == op;
    }
    return found;
}

// The moves and swaps that are left when a program has just the registers that its pressure needs.
size_t copies(std::string_view text, const Pressure& goal = {}) {
    Program program = parse(text);
    EXPECT_TRUE(validate(program));
    EXPECT_TRUE(allocate_registers(program, goal, roomy));
    EXPECT_TRUE(check_allocation(program, roomy));
    eliminate_phis(program);
    lower_copies(program);
    return count(program, pseudo::move) + count(program, pseudo::swap);
}

TEST(MachineText, NamesWhatIsWrong) {
    for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
             {"\n%1:v1 = nothing", "line 2: 'nothing' is no opcode"},
             {"%1:q1 = alu", "line 1: 'q1' is no type"},
             {"%1:v1 = alu 1{select:8}", "line 1: expected a number up to 7 at '}'"},
             {"b0: -> b4", "there is no b4"}}) {
        const Result<Program> program = parse_program(toy::target, text);
        ASSERT_FALSE(program) << text;
        EXPECT_EQ(program.error().message, message);
    }
}

TEST(ReuseCollected, LetsAValueLiveOnInItsVector) {
    const auto pass = [](Program& program) { reuse_collected(program, roomy); };
    const std::string start = "%1:v1, %2:v1 = start\n%3:v2 = collect %1, %2\n";
    expect_pass(pass, start + "%4:v1 = load %3\nout %1, %4",
                start + "%4:v1 = load %3\n%5:v1, %6:v1 = split %3\nout %5, %4");
    for (const char* rest : {"%4:v1 = load %3, %1\nout %1, %4", "%4:v2{tied:0} = load %3\nout %1, %4"})
        expect_pass(pass, start + rest, start + rest);
}

TEST(MachineValidate, RefusesEachBrokenRule) {
    for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"%1:v1 = alu\n%1:v1 = alu", "defined twice"},
             {"out %1\n%1:v1 = alu", "does not dominate"},
             {"%1:v2 = collect 1", "do not add up"},
             {"branch\nout", "terminators come last"},
             {"logical_end\n%1:v1 = alu", "outside the logical part"},
             {"b0: -> b1, b2\nb1: -> b2\nb2:", "critical"},
             {"b0: -> b1\nb1:\n%1:v1 = phi 1, 2", "for each predecessor"},
             {"b0: logical -> b1, b2 linear -> b1\nb1: linear -> b2\n%1:v1 = alu\nb2:\nout %1", "does not dominate"}}) {
        const Result<void> valid = validate(parse(text));
        ASSERT_FALSE(valid) << text;
        EXPECT_NE(valid.error().message.find(cause), std::string::npos) << valid.error().message;
    }
}

TEST(MachineChecker, RefusesEachWrongAllocation) {
    for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"%1:v1#v0 = alu\n%2:v1#v0 = alu\nout %1#v0", "does not hold"},
             {"%1:v2b#v0.2 = alu [bytewise]\n%2:v2b#v0 = alu\nout %1#v0.2 [bytewise]", "does not hold"},
             {"%1:r1#r0 = alu\n%2:h2b#r0.2 = alu\nout %1#r0", "does not hold"},
             {"b0: -> b1\n%1:v1#v0 = alu\nb1: -> b2, b3\nout %1#v0\nb2: -> b1\n%2:v1#v0 = alu\nb3:", "does not hold"},
             {"%1:s2#s1 = salu", "not aligned"},
             {"%1:h2b#r32 = alu", "beyond the limit"},
             {"%1:v1#v0 = alu\n%2:v1#v1{tied:0} = alu %1#v0", "tied"},
             {"%1:v1#v0 = alu\n%2:v1#v0{early} = alu %1#v0", "early"}}) {
        const Result<void> valid = check_allocation(parse(text), roomy);
        ASSERT_FALSE(valid) << text;
        EXPECT_NE(valid.error().message.find(cause), std::string::npos) << valid.error().message;
    }
}

TEST(MachineNumbering, SharesWhatIsEqualAndAvailable) {
    const auto pass = [](Program& program) {
        number_values(program);
        remove_dead_code(program);
    };
    expect_pass(pass, R"(
        %1:v1, %2:v1 = start
        %3:v1 = add %1, %2
        %4:v1 = add %2, %1
        %5:v2 = collect %3, %4
        %6:v1, %7:v1 = split %5
        %8:v1 = load %6
        %9:v1 = load %7
        s2@exec = salu
        %10:v1 = add %1, %2
        out %8, %9, %10)",
                R"(
        %1:v1, %2:v1 = start
        %3:v1 = add %1, %2
        %8:v1 = load %3
        %9:v1 = load %3
        s2@exec = salu
        %10:v1 = add %1, %2
        out %8, %9, %10)");
}

TEST(MachineSchedule, HidesLatencyAsFarAsRegistersAndOrderAllow) {
    constexpr std::string_view serial = "%1:v1 = load\nout %1\n%2:v1 = load\nout %2";
    const auto within = [](int bytes) {
        return [=](Program& program) { schedule_for_latency(program, {{0, bytes}}); };
    };
    expect_pass(within(8), serial, "%1:v1 = load\n%2:v1 = load\nout %1\nout %2");
    expect_pass(within(4), serial, serial);
    for (const char* ordered : {"%1:v1 = load\nstore %1\n%2:v1 = load\nout %2",
                                "%1:v1 = alu\n%2:v1 = alu %1\n%3:v1 = load after %2\nout %3"}) {
        expect_pass(within(64), ordered, ordered);
    }
    expect_pass([](Program& program) { schedule_for_pressure(program); }, "%1:v1 = load\n%2:v1 = load\nout %1\nout %2",
                serial);
}

TEST(MachineAllocate, NeedsNoCopiesForVectorsTiesAndPhis) {
    EXPECT_EQ(copies(R"(
        b0: -> b1
            %1:v1 = alu
            %2:v1 = alu
            %3:v1 = alu %2
            %4:v1 = alu %3
            %5:v3 = collect %4, %1, %2
            %6:v2 = load %5
            %7:v1, %8:v1 = split %6
        b1: -> b2, b3
            %9:v1 = phi %8, %12
            %10:v1 = alu %9
            branch
        b2: -> b1
            %11:v1 = alu %10
            %12:v1{tied:0} = alu %11, %10
        b3:
            out %7, %10)",
                     {{0, 16}}),
              0U);
}

TEST(MachineAllocate, SavesAValueFromASpecialRegister) {
    EXPECT_EQ(copies("%1:s1@scc = salu\nout %1@scc"), 0U);
    EXPECT_EQ(copies("%1:s1@scc = salu\n%2:s1@scc = salu\nout %1@scc"), 2U);
}

TEST(MachineCopies, AreOrderedJoinedAndOpened) {
    expect_pass(lower_copies, "v1@v0, v1@v1, v1@v2 = parallel_copy v1@v1, v1@v0, v1@v0",
                "v1@v2 = move v1@v0\nv1@v0, v1@v1 = swap v1@v0, v1@v1");
    expect_pass(lower_copies, "s1@s0, s1@s1 = parallel_copy s1@s1, s1@s0",
                "s1@s49 = move s1@s1\ns1@s1 = move s1@s0\ns1@s0 = move s1@s49");
    expect_pass(lower_copies, "s4@s4 = collect s2@s0, -1, -1", "s2@s4 = move s2@s0\ns2@s6 = move -1:8");
}

}  // namespace
}  // namespace tepui::machine
