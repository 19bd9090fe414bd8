// Each pass, as text in and text out.
#include <gtest/gtest.h>

#include "compiler/ir/print.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/kernel.h"
#include "compiler/passes/steps.h"
#include "ir/support.h"

namespace tepui::passes {
namespace {

using namespace ir;

// Every text may use these: a float and a boolean that differ between lanes, and two uniforms.
Function parse_with_inputs(std::string_view text) {
    return parse("%x = load_input[0]\n%c = load_system[front_facing]\n%u, %v = load_constant 0\n" + std::string(text));
}

// Dead code counts on neither side, unless its removal is what is tested.
template <class Pass>
void expect(Pass pass, std::string_view before, std::string_view after) {
    Function actual = parse_with_inputs(before), expected = parse_with_inputs(after);
    pass(actual);
    const Result<void> valid = validate(actual);
    ASSERT_TRUE(valid) << valid.error().message;
    remove_dead_code(actual);
    remove_dead_code(expected);
    EXPECT_EQ(to_string(actual), to_string(expected));
}

template <class Pass>
void expect_unchanged(Pass pass, std::string_view text) {
    expect(pass, text, text);
}

TEST(PromoteLocals, CarriesOnlyWhatARegionAssigns) {
    Function function = parse(R"(
        local[0] b32, 2
        local[1] b32, 1
        %c = load_system[front_facing]
        store_local[0] 0, 5
        loop
            store_local[1] 0, 6     # declared in the loop, which need not carry it
            break_if %c
            if %c
                %a = load_local[1] 0
                store_local[0] 1, %a
            else
            end_if
        end_loop
        %first = load_local[0] 0
        %second = load_local[0] 1
        %beyond = load_local[0] 2
        store_storage 0, %first, %second, %beyond)");
    promote_locals(function);
    function.locals.clear();
    EXPECT_EQ(to_string(function), normalize(R"(
        %c = load_system[front_facing]
        %carried = loop 0
            break_if %c, %carried
            if %c
            else 6
            %next = end_if %carried
        %second = end_loop %next
        store_storage 0, 5, %second, 0)"));
}

TEST(PromoteLocals, LeavesALongArrayWithAComputedIndex) {
    expect_unchanged(optimize, R"(
        local[0] b32, 100
        store_local[0] 3, %u
        %a = load_local[0] %x
        store_output %a)");
}

TEST(LowerIndexing, ChoosesAmongAShortArray) {
    expect(optimize, R"(
        local[0] b32, 2
        store_local[0] 0, %u
        store_local[0] 1, %v
        %a = load_local[0] %x
        store_output %a)",
           R"(
        %is0 = ieq %x, 0
        %a = select %is0, %u, 0
        %is1 = ieq %x, 1
        %b = select %is1, %v, %a
        store_output %b)");
}

TEST(DeadCode, TrimsLoadsLoopsAndLocals) {
    Function function = parse(R"(
        local[0] b32, 9
        local[1] b32, 9
        %a, %b, %c, %d = load_storage[1] 16
        %e, %f, %g = load_uniform[0] %b
        store_local[0] %a, %d
        %i, %unused = loop 0, 0
            %done = uge %i, %f
            break_if %done, %unused, %i
            %next = load_local[1] %i
            %more = iadd %unused, %g
            if %done
            else 1
            %nothing = end_if 2
        %lost, %count = end_loop %next, %more
        %old = atomic_storage[0 add] %count, %c)");
    EXPECT_TRUE(remove_dead_code(function));
    EXPECT_EQ(to_string(function), normalize(R"(
        local[0] b32, 9
        %b, %c = load_storage[1] 20
        %e, %f = load_uniform[0] %b
        %i = loop 0
            %done = uge %i, %f
            break_if %done, %i
            %next = load_local[0] %i
        %count = end_loop %next
        %old = atomic_storage[0 add] %count, %c)"));
}

TEST(DeadCode, DropsAWindowsIndexWithItsResult) {
    Function function = parse("%a, %b, %c = read_window 0:b64, 0, 32, 1, 8, 9\nstore_output %b");
    EXPECT_TRUE(remove_dead_code(function));
    EXPECT_EQ(to_string(function), normalize("%b = read_window 0:b64, 0, 32, 8\nstore_output %b"));
}

TEST(Hoist, TakesAConstantOutOfAnElse) {
    expect(hoist_invariants, "if %c\nelse\nloop\n%a = fmul %x, 3.0\nstore_shared 0, %a\nend_loop\nend_if",
           "if %c\nelse\n%a = fmul %x, 3.0\nloop\nstore_shared 0, %a\nend_loop\nend_if");
}

TEST(FlattenIfs, SelectsAndGuardsTheDiscard) {
    expect(optimize, R"(
        if %c
            %a = fneg %x
        else %a
            %small = flt %x, 0.5
            discard_if %small
        %b = end_if %x
        store_output %b)",
           R"(
        %a = fneg %x
        %otherwise = inot %c
        %small = flt %x, 0.5
        %both = iand %otherwise, %small
        discard_if %both
        %b = select %c, %a, %x
        store_output %b)");
}

TEST(FlattenIfs, KeepsABranchThatWritesOrIsCostly) {
    for (const std::string body :
         {"%a = atomic_shared[0 add] 0, 1", "%a = fpow %x, %x", "%a = load_constant %x", "%a = ballot %c"}) {
        expect_unchanged(flatten_ifs, "if %c\n" + body + "\nelse %a\n%b = end_if 0\nstore_output %b");
    }
}

TEST(Unroll, FreesTheArrayThatACounterIndexes) {
    expect(optimize, R"(
        local[0] b32, 20
        %i, %power = loop 0, %x
            %done = ige %i, 3
            break_if %done
            store_local[0] %i, %power
            %next = iadd %i, 1
            %higher = fmul %power, %x
        end_loop %next, %higher
        %cube = load_local[0] 2
        store_output %cube)",
           R"(
        %square = fmul %x, %x
        %cube = fmul %square, %x
        store_output %cube)");
}

TEST(Unroll, LeavesLongAndUncountedLoops) {
    for (const std::string limit : {"1000", "%u"}) {
        expect_unchanged(optimize, "%i = loop 0\n%done = ige %i, " + limit + R"(
                break_if %done
                store_shared 0, %i
                %next = iadd %i, 1
            end_loop %next)");
    }
}

TEST(Unwrap, TurnsAnEarlyReturnIntoASelect) {
    expect(optimize, R"(
        loop
            if %c
                break_if true, %u
            else
            end_if
            %a = fneg %x
            break_if true, %a
        %b = end_loop
        store_output %b)",
           R"(
        %a = fneg %x
        %b = select %c, %u, %a
        store_output %b)");
}

TEST(Hoist, LeavesLoopsButNotBranches) {
    expect(hoist_invariants, R"(
        %i = loop 0
            loop
                %a = fmul %x, 3.0
                %b = fadd %a, %i
                %loaded = load_shared 0
                if %c
                    %rare = fsin %a
                    store_shared 0, %rare, %b, %loaded
                else
                end_if
                break_if %c
            end_loop
            break_if %c
        end_loop %u)",
           R"(
        %a = fmul %x, 3.0
        %i = loop 0
            %b = fadd %a, %i
            loop
                %loaded = load_shared 0
                if %c
                    %rare = fsin %a
                    store_shared 0, %rare, %b, %loaded
                else
                end_if
                break_if %c
            end_loop
            break_if %c
        end_loop %u)");
}

TEST(Sink, MovesWhatOneBranchNeedsButNotIntoALoop) {
    expect(sink_into_branches, R"(
        %shared = fneg %x
        %uniform = fsin %u
        %a = fmul %shared, %uniform
        %b = fcos %a
        if %c
            loop
                store_shared 0, %b
                break_if %c
            end_loop
        else
            store_shared 0, %shared
        end_if)",
           R"(
        %shared = fneg %x
        %uniform = fsin %u
        if %c
            %a = fmul %shared, %uniform
            %b = fcos %a
            loop
                store_shared 0, %b
                break_if %c
            end_loop
        else
            store_shared 0, %shared
        end_if)");
}

TEST(Sink, PassesNoOtherBranch) {
    expect_unchanged(sink_into_branches, R"(
        %a = fneg %x
        if %c
            store_shared 0, %x
        else
        end_if
        if %c
            store_shared 0, %a
        else
        end_if)");
}

TEST(Sink, KeepsWhatNeighboursRead) {
    expect_unchanged(sink_into_branches, R"(
        %a = fneg %x
        %outside = ddx %x
        if %c
            %b = fsin %a
            %inside = ddy %b
            store_shared 0, %inside, %outside
        else
        end_if)");
}

TEST(Reassociate, TakesUniformArithmeticOutOfTheLanes) {
    expect(reassociate, R"(
        %a = fmul %u, %x
        %b = fdiv %a, %v
        %d = fsub %u, %b
        %e = fsub 1.0, %d
        store_output %e)",
           R"(
        %reciprocal = fdiv 1.0, %v
        %scale = fmul %u, %reciprocal
        %b = fmul %x, %scale
        %bias = fsub 1.0, %u
        %e = fadd %b, %bias
        store_output %e)");
}

TEST(Reassociate, DividesOnceByASharedDivisor) {
    expect(reassociate, "%a = fdiv %u, %x\n%b = fdiv %v, %x\nstore_shared 0, %a, %b",
           "%r = fdiv 1.0, %x\n%a = fmul %u, %r\n%b = fmul %v, %r\nstore_shared 0, %a, %b");
}

TEST(Reassociate, LeavesWhatIsExactSharedOrThereToRound) {
    expect_unchanged(reassociate, "%a = exact fmul %x, %u\n%b = fmul %a, %v\n%d = exact fdiv %b, %u\nstore_output %d");
    expect_unchanged(reassociate, "%a = fmul %x, %u\n%b = fmul %a, %v\nstore_shared 0, %a, %b");
    expect_unchanged(reassociate, "%a = fadd %x, 12582912.0\n%b = fadd %a, -12582912.0\nstore_output %b");
}

TEST(FuseMultiplyAdd, NegatesTheUniformFactor) {
    expect(fuse_multiply_add,
           "%a = fmul %u, %x\n%b = fsub %x, %a\n%d = fmul %b, %b\n%e = fadd %d, 1.0\nstore_output %e",
           "%n = fneg %u\n%b = ffma %n, %x, %x\n%e = ffma %b, %b, 1.0\nstore_output %e");
}

TEST(FuseMultiplyAdd, LeavesExactUniformAndComparedProducts) {
    expect_unchanged(fuse_multiply_add, "%a = fmul %x, %u\n%b = fadd %a, %v\n%e = feq %a, %b\ndiscard_if %e");
    expect_unchanged(fuse_multiply_add, "%a = exact fmul %x, %u\n%b = fadd %a, %v\nstore_output %b");
    expect_unchanged(fuse_multiply_add, "%a = fmul %x, %u\n%b = exact fadd %a, %v\nstore_output %b");
    expect_unchanged(fuse_multiply_add, "%a = fmul %u, %v\n%b = fadd %a, %x\nstore_output %b");
}

// A letter for each word that the text's last instruction stores: uniform, block or lane.
std::string divergence_of_stored(std::string_view text) {
    const Function function = parse_with_inputs(text);
    const std::vector<Divergence> levels = analyze_divergence(function);
    std::string letters;
    for (const Value word : function.operands(function.instrs.back()).subspan(1)) {
        letters += "ubl"[static_cast<int>(levels[index(word)])];
    }
    return letters;
}

void regroup(Function& function) { regroup_floats(function, false); }

TEST(RegroupFloats, ShortensAMixAndAChainOfProducts) {
    const std::string mix = "%y = fsqrt %x\n%s = fsub 1.0, %u\n%a = fmul %x, %s\n%b = fmul %y, %u\n";
    expect(regroup, mix + "%m = fadd %a, %b\nstore_output[0] %m",
           "%y = fsqrt %x\n%d = fsub %y, %x\n%p = fmul %d, %u\n%m = fadd %x, %p\nstore_output[0] %m");
    const std::string products = "%a = fmul %x, %u\n%b = fmul %x, %v\n";
    expect(regroup, products + "%s = fsub %a, %b\n%t = fsub %x, %s\nstore_output[0] %t",
           products + "%s = fsub %x, %a\n%t = fadd %s, %b\nstore_output[0] %t");
    expect_unchanged(regroup, products + "%s = fsub %a, %b\n%t = exact fsub %x, %s\nstore_output[0] %t");
    expect_unchanged(regroup, products + "%s = fsub %a, %b\n%t = fadd %s, 0.001\nstore_output[0] %t");
}

TEST(RegroupFloats, MultipliesSharedFactorsOnce) {
    const std::string start = "%y = fsqrt %x\n%z = frcp %x\n", end = "store_storage 0, %b, %d";
    expect(regroup, start + "%a = fmul %u, %y\n%b = fmul %a, %z\n%e = fmul %v, %y\n%d = fmul %e, %z\n" + end,
           start + "%a = fmul %y, %z\n%b = fmul %u, %a\n%d = fmul %v, %a\n" + end);
    expect_unchanged(regroup, start + "%a = fmul %u, %y\n%b = fmul %a, %z\n%e = fmul %v, %y\n%d = fmul %e, %x\n" + end);
}

TEST(FoldBounds, DropsOnlyChecksThatCannotFail) {
    const auto pass = [](Function& function) { fold_bounds(function, std::array{64U, 1U, 1U}); };
    const std::string index = "%i = load_system[local_id_x]\n%j = iadd %i, 64\n";
    expect(pass, index + "%ok = ult %j, 128\n%k = select %ok, %j, 0\n%l = umin %k, 127\nstore_storage 0, %l",
           index + "store_storage 0, %j");
    expect_unchanged(pass, index + "%k = umin %j, 126\nstore_storage 0, %k");
    expect_unchanged(pass, index + "%k = iadd %i, -1\n%l = umin %k, 127\nstore_storage 0, %l");
    expect_unchanged(pass, index + "%k = isub 100, %j\n%l = umin %k, 127\nstore_storage 0, %l");
}

TEST(GuardSharedMemory, BranchesAroundWhatMayBeOutOfRange) {
    const auto pass = [](Function& function) {
        guard_shared_memory(function, {.workgroup_size = {64, 1, 1}, .shared_size = 256});
    };
    const std::string own = "%i = load_system[local_id_x]\n%at = ishl %i, 2\n";
    expect_unchanged(pass, own + "store_shared %at, %u");
    expect(pass, own + "store_shared %at, %u, %v",
           own + "%ok = ult %at, 249\nif %ok\nstore_shared %at, %u, %v\nelse\nend_if");
    expect(pass, "%a = load_shared %u\nstore_storage 0, %a",
           "%ok = ult %u, 253\nif %ok\n%b = load_shared %u\nelse %b\n%a = end_if 0\nstore_storage 0, %a");
    expect(pass, "store_shared 256, %u\n%a = load_shared 256\nstore_storage 0, %a", "store_storage 0, 0");
}

TEST(Divergence, FollowsOperandsAndConditions) {
    EXPECT_EQ(divergence_of_stored(R"(
        %sum = fadd %u, %v
        %mixed = fadd %u, %x
        %bits = ballot %c
        %some = ine %bits, 0
        if %some
        else 1, %x
        %by_block, %by_value = end_if 2, 2
        if %c
        else 1
        %by_lane = end_if 2
        store_shared 0, %sum, %mixed, %bits, %by_block, %by_value, %by_lane)"),
              "ulbbll");
}

TEST(Divergence, FollowsBreaksAndBackEdges) {
    EXPECT_EQ(divergence_of_stored(R"(
        %i, %late, %early = loop 0, 0, 0
            %done = uge %i, %u
            break_if %done, %i, %late
            %next = iadd %i, 1
        %count, %delayed = end_loop %next, %early, %x
        %j = loop 0
            if %c
                %enough = uge %j, %u
                if %enough
                    break_if true, %j
                else
                end_if
            else
            end_if
            %further = iadd %j, 1
        %when = end_loop %further
        store_shared 0, %count, %delayed, %when)"),
              "ull");
}

TEST(FoldClamps, DropsOnlyBoundsThatCannotBePassed) {
    const std::string start = R"(
        %positive = fgreater %x, 0.0
        %alpha = flesser %positive, 1.0
        %byte = iand %u, 255
        %red = i2f %byte
        %product = fmul %red, %alpha
        %unbounded = fmul %positive, %alpha     # infinity times zero is NaN
        %a = fgreater %unbounded, 0.0
        %b = flesser %product, 254.0
    )";
    expect(fold_clamps, start + R"(
        %low = fgreater %product, 0.0
        %high = flesser %low, 255.0
        store_storage 0, %a, %b, %high)",
           start + "store_storage 0, %a, %b, %product");
}

TEST(DelayInputs, MovesALoadToTheConstructThatNeedsIt) {
    expect(delay_inputs, R"(
        %y = load_input[1]
        store_output[0] %u
        loop
            store_storage 0, %y
            break_if %c
        end_loop
        store_output[1] %y)",
           R"(
        store_output[0] %u
        %y = load_input[1]
        loop
            store_storage 0, %y
            break_if %c
        end_loop
        store_output[1] %y)");
}

TEST(Usage, NamesWhatInstructionsTouch) {
    const Usage usage = gather_usage(parse_with_inputs(R"(
        %a = interpolate_at_centroid[20]
        %b = load_uniform[3] 0
        %levels = texture_levels[5 2d]
        %old = atomic_image[2 1d] 0, 1
        %size = storage_size[4]
        store_output[7] %a)"));
    EXPECT_EQ(usage.inputs.to_ulong(), 1U << 20 | 1);
    EXPECT_EQ(usage.outputs.to_ulong(), 1U << 7);
    EXPECT_EQ((std::array{usage.uniform_buffers, usage.textures, usage.images, usage.storage_buffers}),
              (std::array{8U, 32U, 4U, 16U}));
    EXPECT_TRUE(usage.reads(SystemValue::front_facing) && usage.writes_memory);
    EXPECT_FALSE(usage.discards || usage.has_loop || usage.has_barrier);
}

}  // namespace
}  // namespace tepui::passes
