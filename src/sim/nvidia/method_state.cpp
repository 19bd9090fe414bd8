#include "sim/nvidia/method_state.h"

#include <bit>

#include "hw/table.h"
#include "sim/node/fault.h"

namespace tepui::sim::nvidia {

MethodState::MethodState(const Chip& chip) {
    for (const hw::Layout& layout : nv::table().registers)
        for (uint32_t i = 0; i < layout.count; ++i)
            for (const hw::Field& field : layout.fields)
                hw::put_bits(&known_bits_[slot(layout.number + i * layout.stride)], field.low, field.bits, ~0ULL);

    const auto forget = [&]<class Register>(const Register&) {
        for (unsigned i = 0; i < Register::reg_count; ++i)
            known_bits_[slot(Register::reg + i * Register::reg_stride)] = 0;
    };
    // The kernel's context image gives every method a value. These are the ones that Mesa relies on.
    const auto preset = [&]<class Register>(const Register& value) {
        const auto words = std::bit_cast<std::array<uint32_t, Register::dwords>>(value.pack());
        for (unsigned i = 0; i < Register::reg_count * words.size(); ++i)
            write(Register::reg + i / words.size() * Register::reg_stride + i % words.size(), words[i % words.size()]);
    };
    preset(nv::CtWrite{true, true, true, true});
    preset(nv::SampleMask{0xffff});
    preset(nv::BlendPerTargetSeparateForAlpha{true});
    preset(nv::FrontFace{nv::Winding::counterclockwise});
    preset(nv::HybridAntiAliasControl{1});
    preset(nv::PointSize{1});
    preset(nv::AliasedLineWidth{1});
    preset(nv::ViewportSwizzle{0, 2, 4, 6});
    const auto zero = [&](auto... registers) { (preset(registers), ...); };
    zero(nv::ApiMandatedEarlyZ{}, nv::DaPrimitiveRestart{}, nv::GlobalBaseVertexIndex{}, nv::GlobalBaseInstanceIndex{},
         nv::VertexIdBase{}, nv::VertexIdCopy{}, nv::VertexStreamInstance{}, nv::UserClipEnable{}, nv::UserClipOp{},
         nv::ZpassPixelCount{}, nv::StencilFuncRef{}, nv::BackStencilFuncRef{}, nv::BlendConst{}, nv::StreamOutput{},
         nv::StreamOutBufferEnable{});
    // Its first draw may be a blit, which sets none of these.
    zero(nv::ProvokingVertex{}, nv::TwoSidedLight{}, nv::ColorClamp{}, nv::AntiAliasedLine{}, nv::LineStipple{},
         nv::AttributePointSize{}, nv::PointSprite{}, nv::AntiAliasedPoint{}, nv::ViewportZClip{}, nv::ViewportPixel{},
         nv::SingleCtWriteControl{}, nv::FillViaTriangle{}, nv::ConservativeRaster{}, nv::OffsetRenderTargetIndex{});
    preset(nv::ComputeRenderEnable{nv::RenderMode::always});
    for (uint32_t i = 1; i < nv::PipelineBinding::reg_count; ++i)
        write(nv::PipelineBinding::reg + i * nv::PipelineBinding::reg_stride, i - 1);

    if (chip.is_second_generation()) {
        forget(nv::SelectMaxwellTextureHeaders{});
        return;
    }
    forget(nv::ViewportSwizzle{});
    forget(nv::AntiAliasSamplePositions{});
    forget(nv::FillViaTriangle{});
    forget(nv::ConservativeRaster{});
    forget(nv::OffsetRenderTargetIndex{});
}

void MethodState::write(uint32_t address, uint32_t value) {
    const uint32_t known = slot(address) < slots ? known_bits_[slot(address)] : 0;
    if (!known) fault("the method is unknown");
    if (value & ~known) fault("bits {:#x} of its value are unknown", value & ~known);
    values_[slot(address)] = value;
    written_[slot(address)] = true;
}

void MethodState::never_written(uint32_t address) {
    fault("the result depends on {}, which the channel has not written", nv::table().register_name(address));
}

}  // namespace tepui::sim::nvidia
