#include "rig.h"

#include <gtest/gtest.h>

#include <utility>

#include "compiler/aco/assemble/assembler.h"

namespace tepui::sim::amd {
namespace {

constexpr uint64_t code_address = 0x10000, commands_address = 0x20000;

Words join(const std::vector<Words>& parts) {
    Words words;
    for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
    return words;
}

}  // namespace

Words set_register(uint32_t address, uint32_t value) {
    const uint32_t offset = address % register_space_size;
    if (address >= uconfig_registers) return packet(SetUconfigReg{offset}, value);
    return address >= context_registers ? packet(SetContextReg{offset}, value) : packet(SetShReg{offset}, value);
}

Rig::Rig() : code_(Buffer::create(page_size)), commands_(Buffer::create(page_size)), data_(Buffer::create(page_size)) {
    addresses_.map({code_address, page_size, code_});
    addresses_.map({commands_address, page_size, commands_});
    addresses_.map({data, page_size, data_});
    addresses_.map({unlisted, page_size, Buffer::create(page_size)});
}

uint64_t Rig::load(const std::string& assembly) {
    const Result<Words> code = aco::assemble(assembly + "\ns_endpgm");
    EXPECT_TRUE(code) << code.error().message;
    if (code) std::memcpy(code_->data() + code_size_, code->data(), 4 * code->size());
    return code_address + std::exchange(code_size_, code_size_ + 256);
}

Words Rig::dispatch(const std::string& assembly, uint64_t address) {
    std::vector<Words> parts{set(ComputePgmLo{load(assembly)}, ComputePgmHi{}, ComputePgmRsrc1{.vgprs = 3, .sgprs = 3},
                                 ComputePgmRsrc2{.user_sgpr = 4, .lds_size = 1}, ComputeStaticThreadMgmtSe0{0xffff})};
    const auto descriptor =
        BufferDescriptor{.base_address = address, .num_records = page_size, .data_format = DataFormat::d32}.pack();
    for (uint32_t i = 0; i < 4; ++i) parts.push_back(set_register(ComputeUserData::reg + i, descriptor[i]));
    for (uint32_t axis = 0; axis < 3; ++axis)
        parts.push_back(set_register(ComputeNumThread::reg + axis, axis ? 1 : 128));
    parts.push_back(packet(DispatchDirect{1, 1, 1, true, false, true}));
    return join(parts);
}

Words Rig::draw(const std::string& prologue) {
    const uint64_t vertex = load(prologue + R"(
                                    v_cmp_eq_u32 vcc, 1, v0
                                    v_mov_b32 v3, 0x42800000
                                    v_cndmask_b32 v1, 0, v3, vcc
                                    v_cmp_eq_u32 vcc, 2, v0
                                    v_mov_b32 v3, 1.0
                                    v_cndmask_b32 v2, 0, v3, vcc
                                    exp pos0 v1, v2, v3, v3 done)");
    const uint64_t pixel = load("v_mov_b32 v0, 1.0\n exp mrt0 v0, v0, v0, v0 done vm");
    return join(
        {packet(ClearState{}),
         set(SpiShaderPgmLoVs{vertex}, SpiShaderPgmHiVs{}, SpiShaderPgmRsrc1Vs{}, SpiShaderPgmRsrc2Vs{},
             SpiShaderPgmLoPs{pixel}, SpiShaderPgmHiPs{}, SpiShaderPgmRsrc1Ps{}, SpiShaderPgmRsrc2Ps{}),
         set(VgtPrimitiveType{PrimitiveType::rectangle_list}, VgtNumInstances{1}, IaMultiVgtParam{}, VgtIndxOffset{},
             VgtMinVtxIndx{}, VgtMaxVtxIndx{~0U}, VgtInstanceBaseId{},
             SpiShaderPosFormat{PositionFormat::four_components}, PaScGenericScissorTl{}, PaScGenericScissorBr{64, 1}),
         set(SpiPsInputEna{.persp_center_ena = true}, SpiPsInputAddr{.persp_center_ena = true}, SpiPsInControl{},
             SpiShaderColFormat{static_cast<uint32_t>(ExportFormat::abgr32)},
             CbColorControl{.mode = ColorMode::normal, .rop3 = Rop3::copy}, CbColorBase{data},
             CbColorInfo{.format = DataFormat::d8_8_8_8}, CbColorAttrib2{.mip0_width = 63}, CbMrtEpitch{63}),
         packet(DrawIndexAuto{3, IndexSource::auto_index})});
}

std::string Rig::run(const std::vector<Words>& stream) {
    Words words = join(stream);
    while (words.size() % 8 != 0)
        words.push_back(PacketHeader{.opcode = Nop::packet_opcode, .count = 0x3fff, .type = 3}.pack());
    std::memcpy(commands_->data(), words.data(), 4 * words.size());
    const BufferUse listed[] = {{code_.get()}, {commands_.get()}, {data_.get()}};
    const hw::CommandRange range{commands_address, words.size()};
    try {
        execute(*std::make_unique<Machine>(chips[0]), addresses_.view(listed), {{&range, 1}, false, true});
    } catch (const Fault& fault) {
        return fault.message;
    }
    return "";
}

uint32_t& Rig::word(size_t index) { return reinterpret_cast<uint32_t*>(data_->data())[index]; }

}  // namespace tepui::sim::amd
