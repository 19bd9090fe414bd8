#include "sim/amd/register_file.h"

#include "hw/table.h"
#include "sim/node/fault.h"

namespace tepui::sim::amd {

using namespace hw::amd;

RegisterFile::RegisterFile() {
    for (const hw::Layout& layout : table().registers)
        for (uint32_t i = 0; i < layout.count; ++i)
            for (const hw::Field& field : layout.fields)
                known_bits_[slot(layout.number + i * layout.stride)] |= hw::bit_mask(field.bits) << field.low;
    known_bits_[nowhere] = 0;
}

void RegisterFile::write(uint32_t address, uint32_t value) {
    const uint32_t known = known_bits_[slot(address)];
    if (!known) fault("register {:#x} is unknown", address);
    if (value & ~known) fault("bits {:#x} of {} are unknown", value & ~known, table().register_name(address));
    values_[slot(address)] = value;
    written_[slot(address)] = true;
    // One write reaches all graphics stages.
    if (const uint32_t index = address - SpiShaderUserDataCommon::reg; index < SpiShaderUserDataCommon::reg_count)
        for (const uint32_t stage :
             {SpiShaderUserDataLs::reg, SpiShaderUserDataEs::reg, SpiShaderUserDataVs::reg, SpiShaderUserDataPs::reg})
            write(stage + index, value);
}

void RegisterFile::never_written(uint32_t address) {
    fault("the result depends on {}, which this submission has not written", table().register_name(address));
}

// The defaults are those that Mesa 25.0's src/amd/common/ac_shadowed_regs.c records.
void RegisterFile::clear_context() {
    for (uint32_t i = 0; i < space_size; ++i) {
        values_[slot(context_registers + i)] = 0;
        written_[slot(context_registers + i)] = true;
    }
    const auto set_all = [&]<class Register>(const Register& value) {
        for (unsigned i = 0; i < Register::reg_count; ++i) set(value, i);
    };
    constexpr uint32_t far = 16384;
    set_all(PaScScreenScissorBr{far, far});
    set_all(PaScWindowScissorTl{.window_offset_disable = true});
    set_all(PaScWindowScissorBr{far, far});
    set_all(PaScVportScissorTl{.window_offset_disable = true});
    set_all(PaScVportScissorBr{far, far});
    set_all(PaScCliprectBr{far, far});
    set_all(PaScCliprectRule{0xffff});
    set_all(PaScVportZmax{1});
    set_all(PaScEdgerule::unpack(0xaa99aaaa));
    set_all(PaScLineCntl{.dx10_diamond_test_ena = true});
    set_all(PaScAaMask{0xffff, 0xffff});
    set_all(PaClClipCntl{.clip_disable = true, .dx_clip_space_def = true});
    set_all(PaClGbVertClipAdj{1});
    set_all(PaClGbVertDiscAdj{1});
    set_all(PaClGbHorzClipAdj{1});
    set_all(PaClGbHorzDiscAdj{1});
    set_all(PaSuScModeCntl{.face = true});
    set_all(PaSuVtxCntl{.pix_center = true, .round_mode = VertexRounding::round_to_even});
    set_all(SpiPsInControl{.num_interp = 2});
    set_all(DbStencilrefmask{.op_value = 1});
    set_all(CbTargetMask{~0U});
    set_all(CbShaderMask{~0U});
    // Mesa's source notes that CLEAR_STATE leaves these wrong.
    written_[slot(PaScGenericScissorTl::reg)] = written_[slot(PaScGenericScissorBr::reg)] = false;
}

}  // namespace tepui::sim::amd
