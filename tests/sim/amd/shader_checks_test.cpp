// Each shader is correct. Without the line that starts with "!", it must fault.
#include <gtest/gtest.h>

#include <sstream>

#include "rig.h"

namespace tepui::sim::amd {
namespace {

struct Case {
    const char* shader;  // with "/" between lines
    const char* fault;
};

constexpr Case cases[] = {
    {"buffer_load_dword v1, off, s[0:3], 0 /! s_waitcnt vmcnt(0) / v_mov_b32 v2, v1", "s_waitcnt vmcnt is missing"},
    {"buffer_load_dword v1, off, s[0:3], 0 /! buffer_load_dword v2, off, s[0:3], 0 / s_waitcnt vmcnt(1) /"
     "v_mov_b32 v3, v1",
     "s_waitcnt vmcnt is missing"},
    {"ds_write_b32 v0, v0 / ds_read_b32 v1, v0 /! s_waitcnt lgkmcnt(0) / v_mov_b32 v1, 0", "writes v1 while a load"},
    // Scalar loads return in any order.
    {"s_buffer_load_dword s4, s[0:3], 0 / s_buffer_load_dword s5, s[0:3], 4 / s_waitcnt lgkmcnt(1) /"
     "! s_waitcnt lgkmcnt(0) / s_mov_b32 s6, s4",
     "s_waitcnt lgkmcnt is missing"},
    {"ds_write_b32 v0, v0 /! s_waitcnt lgkmcnt(0) / s_barrier", "a store to LDS may be in flight"},

    {"v_readfirstlane_b32 s4, v0 / s_nop 3 /! s_nop 0 / buffer_load_dword v1, off, s[0:3], s4",
     "4 of the 5 wait states needed when the vector ALU writes an SGPR and memory reads it"},
    {"v_readfirstlane_b32 s4, v0 / s_nop 2 /! s_nop 0 / v_readlane_b32 s5, v0, s4", "it selects a lane"},
    {"v_cmp_eq_u32 vcc, 0, v0 / s_nop 2 /! s_nop 0 / v_div_fmas_f32 v1, v0, v0, v0", "v_div_fmas follows"},
    {"v_mov_b32 v1, v0 / s_nop 0 /! s_nop 0 / v_mov_b32_dpp v2, v1 quad_perm:[1,0,3,2]", "DPP reads it"},
    {"v_cmpx_le_u32 vcc, 0, v0 / s_nop 3 /! s_nop 0 / v_mov_b32_dpp v2, v0 quad_perm:[1,0,3,2]", "writes EXEC and DPP"},
    {"s_mov_b32 m0, 0 /! s_nop 0 / s_movrels_b32 s4, s0", "writes M0"},
    {"v_mov_b32 v1, 0 / v_mov_b32 v2, 0 / buffer_store_dwordx3 v[0:2], off, s[0:3], 0 /! s_nop 0 / v_mov_b32 v1, 1",
     "a store of more than 64 bits"},
    {"s_mov_b32 s4, 0 / s_buffer_load_dword s5, s[0:3], s4 /! s_nop 0 / s_buffer_load_dword s4, s[0:3], 4",
     "XNACK replay"},

    {"! v_mov_b32 v1, 0 / v_add_u32 v2, 4, v1 / buffer_store_dword v2, off, s[0:3], 0", "nothing has written"},
    {"! s_mov_b32 s4, 0 / s_cmp_eq_u32 s4, 0 / s_cbranch_scc1 end / end:", "the branch depends on a register"},
    {"s_mov_b32 s4, 9 / again: /! s_sub_u32 s4, s4, 1 / s_cmp_eq_u32 s4, 0 / s_cbranch_scc0 again",
     "has not ended within its budget"},
};

std::string fault_of(const char* shader, bool whole) {
    std::istringstream lines(shader);
    std::string assembly;
    for (std::string line; std::getline(lines, line, '/');)
        if (whole || line[0] != '!') assembly += line.substr(line[0] == '!') + '\n';
    Rig rig;
    return rig.run({rig.dispatch(assembly)});
}

TEST(ShaderChecks, EachBites) {
    for (const Case& each : cases) {
        SCOPED_TRACE(each.shader);
        EXPECT_EQ(fault_of(each.shader, true), "");
        EXPECT_PRED_FORMAT2(testing::IsSubstring, each.fault, fault_of(each.shader, false));
    }
}

}  // namespace
}  // namespace tepui::sim::amd
