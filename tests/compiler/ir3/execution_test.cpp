// Runs compiled shaders on the simulator's shader processor, which also checks their delay slots and flags.
#include <gtest/gtest.h>

#include "compiler/ir3/ir3.h"
#include "gpu/random_check.h"
#include "hw/adreno/disassemble.h"
#include "rig.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {
namespace {

using Words = std::vector<uint32_t>;

std::string text_of(const Binary& binary) { return hw::adreno::disassemble(binary.code, hw::adreno::Generation::a6xx); }

// One workgroup, as ir3.h has the driver start it. Storage buffer 0 is the input, and 1 the output.
Words dispatch(const Binary& binary, Words constants, Words input, size_t output_words, unsigned lanes = 64) {
    sim::adreno::Rig rig;
    const Constants& layout = binary.constants;
    constants.resize(std::max<size_t>(align_up(constants.size(), 4), size_t{4} * layout.pushed));
    rig.constants.assign(size_t{4} * layout.length, 0xdeadbeef);
    auto next = rig.constants.begin() + ptrdiff_t{4} * layout.first;
    if (layout.workgroup_count) next = std::fill_n(next, 4, 1);
    std::ranges::copy(layout.immediates, std::copy_n(constants.begin(), 4 * layout.pushed, next));

    Words output(output_words);
    for (const Resource& uav : binary.uavs) rig.add_storage_buffer(uav.index == 0 ? input : output);
    for (const Resource& ubo : binary.ubos)
        rig.add_uniform_buffer(ubo.kind == Resource::Kind::constants ? constants : input);
    rig.state.full_registers = binary.full_registers;
    rig.state.private_bytes = binary.private_bytes;
    rig.local_id = binary.compute.local_id;
    rig.workgroup_id = binary.compute.workgroup_id;
    EXPECT_EQ(rig.run(binary.code, lanes), "") << text_of(binary);
    return output;
}

// Adds up the spills, so that a test can see that it reached what it is for.
struct Runner {
    Options options;
    uint32_t* spilled_bytes;

    Words operator()(const ir::RandomProgram& program) const {
        const Binary binary = compile_compute(program.shader, options);
        *spilled_bytes += binary.statistics.spilled_bytes;
        return dispatch(binary, program.constants, program.input, program.expected.size(),
                        program.shader.workgroup_size[0]);
    }
};

TEST(RandomPrograms, AgreeWithTheEvaluator) {
    uint32_t spilled = 0;
    ir::check_random_programs(40, 12, Runner{{}, &spilled});
    ir::check_random_programs(20, 3, Runner{{}, &spilled});
    EXPECT_EQ(spilled, 0U);
}

TEST(RandomPrograms, AgreeWithoutTheOptimizer) {
    uint32_t spilled = 0;
    ir::check_random_programs(30, 12, Runner{{.optimize = false}, &spilled});
}

TEST(RandomPrograms, AgreeInASmallRegisterFile) {
    uint32_t spilled = 0;
    for (const bool optimize : {true, false})
        ir::check_random_programs(20, 24, Runner{{.optimize = optimize, .registers = 6}, &spilled});
    EXPECT_GT(spilled, 0U);
}

}  // namespace
}  // namespace tepui::ir3
