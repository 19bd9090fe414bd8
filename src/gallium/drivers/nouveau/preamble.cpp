#include "gallium/drivers/nouveau/preamble.h"

#include "compiler/nv50/nv50.h"
#include "gallium/drivers/nouveau/stream.h"

namespace tepui::nouveau {
namespace {

using nv::MacroOp;
using nv::MacroUse;

// Register 0 is zero, and register 1 starts as the first parameter.
enum MacroRegister : uint32_t { zero, begin, count, instances, scratch };

class MacroCode {
public:
    void fetch(MacroRegister to) { add(to, zero, 0, MacroUse::fetch); }
    void add(MacroRegister to, MacroRegister from, int32_t value, MacroUse use = MacroUse::move) {
        emit({.op = MacroOp::add_immediate, .use = use, .result = to, .a = from, .immediate = value});
    }
    void call(uint32_t method, MacroRegister value) {
        add(zero, zero, static_cast<int32_t>(method), MacroUse::move_address);
        add(zero, value, 0, MacroUse::move_send);
    }
    void call_with_parameter(uint32_t method) {
        add(zero, zero, static_cast<int32_t>(method), MacroUse::move_address_send_parameter);
    }
    void branch_if_zero(MacroRegister value, int32_t distance) {
        emit({.op = MacroOp::branch, .no_delay_slot = true, .a = value, .immediate = distance});
    }
    void emit(const nv::MacroInstruction& instruction) { words.push_back(instruction.pack()); }

    std::vector<uint32_t> words;
};

std::vector<uint32_t> draw_macro(bool indexed) {
    const uint32_t range = indexed ? nv::DrawIndexBuffer::reg : nv::DrawVertexArray::reg;
    MacroCode code;
    code.fetch(count);
    code.fetch(instances);
    code.call_with_parameter(range);
    if (indexed) {
        code.fetch(scratch);
        code.call(nv::GlobalBaseVertexIndex::reg, scratch);
        code.call(nv::VertexIdBase::reg, scratch);
    }
    code.call_with_parameter(nv::GlobalBaseInstanceIndex::reg);
    code.add(scratch, zero, static_cast<int32_t>(nv::Instance::next));

    MacroCode body;
    body.call(nv::Begin::reg, begin);
    body.call(range + 1, count);
    body.call(nv::End::reg, zero);
    body.emit({.op = MacroOp::merge,
               .use = MacroUse::move,
               .result = begin,
               .a = begin,
               .b = scratch,
               .bits = 2,
               .to_bit = std::countr_zero(nv::Begin{.instance = nv::Instance::next}.pack())});
    body.add(instances, instances, -1);
    const auto length = static_cast<int32_t>(body.words.size());
    code.branch_if_zero(instances, length + 2);
    code.words.insert(code.words.end(), body.words.begin(), body.words.end());
    code.branch_if_zero(zero, -length - 1);

    code.emit({.op = MacroOp::add_immediate, .use = MacroUse::move, .exit = true});
    code.add(zero, zero, 0);  // the delay slot
    return code.words;
}

void load_macros(Stream& stream) {
    uint32_t start = 0;
    for (const Macro macro : {Macro::draw_arrays, Macro::draw_indices}) {
        const std::vector<uint32_t> code = draw_macro(macro == Macro::draw_indices);
        stream.emit(nv::MacroStartPointer{static_cast<uint32_t>(macro)});
        stream.emit(nv::MacroStart{start});
        stream.emit(nv::MacroCodePointer{start});
        stream.emit(nv::MacroCode::reg, code, nv::PushMode::repeat);
        start += code.size();
    }
}

// Generic addresses in these windows reach local and shared memory. The compiler uses none.
constexpr uint32_t local_window = 0xff000000, shared_window = 0xfe000000;

void set_up_graphics(Stream& stream, const Chip& chip) {
    const auto emit = [&](const auto&... values) { (stream.emit(values), ...); };
    const auto fill = [&]<class Register>(const Register& value) {
        for (unsigned i = 0; i < Register::reg_count; ++i) stream.emit(value, i);
    };
    // These have no effect on the picture. The values are those of Mesa 25.0.
    emit(nv::CheckSphVersion{3, 3}, nv::CheckAamVersion{2, 2}, nv::AlphaFraction{0x3f}, nv::L1Configuration{3},
         nv::PrimCircularBufferThrottle{0x3fffff}, nv::ApiVisibleCallLimit{8}, nv::BlendOptControl{true},
         nv::SmTimeoutInterval{0x17}, nv::ActiveZcullRegion{0x3f}, nv::ZCompression{},
         nv::SubtilingPerfKnob{0x20164010});
    stream.emit(nv::SubtilingPerfKnob{0x20}, 1);
    fill(nv::ColorCompression{});

    emit(nv::RenderEnable{nv::RenderMode::always}, nv::RenderEnableControl{}, nv::ShaderLocalMemoryWindow{local_window},
         nv::BindlessTexture{nv50::bank::table}, nv::SamplerBinding{}, nv::AttributeDefault{false, true, true, true},
         nv::DaOutput{true}, nv::VertexIdCopy{}, nv::DaPrimitiveRestartVertexArray{}, nv::EdgeFlag{true});
    for (uint32_t i = 0; i < nv::PipelineShader::reg_count; ++i) {
        const auto stage = static_cast<nv::ShaderType>(i);
        stream.emit(nv::PipelineShader{.type = stage}, i);
        if (i > 0) stream.emit(nv::PipelineBinding{bind_group_of(stage)}, i);
    }

    emit(nv::ViewportScaleOffset{true}, nv::ViewportZClip{}, nv::ViewportPixel{}, nv::UserClipOp{},
         nv::ScissorEnable{true}, nv::WindowClipEnable{}, nv::WindowOffset{}, nv::WindowOrigin{}, nv::ClipIdTest{},
         nv::ShadeMode{nv::Shading::smooth}, nv::TwoSidedLight{}, nv::ColorClamp{}, nv::PolySmooth{},
         nv::DepthBiasClamp{}, nv::PolygonStipple{}, nv::AliasedLineWidthEnable{true}, nv::AntiAliasedLine{},
         nv::PointSprite{true}, nv::PointCenterMode{}, nv::AntiAliasedPoint{});
    emit(nv::PsOutputSampleMaskUsage{true, true}, nv::CoverageSamples{}, nv::DepthBoundsTest{},
         nv::TwoSidedStencilTest{true}, nv::CtMrtEnable{true}, nv::SingleCtWriteControl{}, nv::PsSaturate{},
         nv::AlphaTest{}, nv::SingleRopControl{}, nv::BlendStatePerTarget{true}, nv::BlendPerFormatEnable{true},
         nv::BlendFloatOption{true}, nv::ClearSurfaceControl{.use_clear_rect = true});
    fill(nv::BlendPerTargetSeparateForAlpha{true});

    if (!chip.is_second_generation()) return emit(nv::SelectMaxwellTextureHeaders{true});
    emit(nv::ViewportSwizzle{0, 2, 4, 6}, nv::FillViaTriangle{}, nv::ConservativeRaster{},
         nv::OffsetRenderTargetIndex{}, nv::PostZPsImask{});
}

void set_up_compute(Stream& stream) {
    stream.emit(nv::ComputeLocalMemoryWindow{local_window});
    stream.emit(nv::ComputeSharedMemoryWindow{shared_window});
    stream.emit(nv::ComputeSpaVersion{.major = 4});
    stream.emit(nv::ComputeBindlessTexture{nv50::bank::table});
    stream.emit(nv::ComputeRenderEnable{nv::RenderMode::always});
    for (uint32_t i = 64; i-- > 0;) stream.emit(nv::ComputeCwdRefCounter{i, 0x380});
    stream.emit(nv::on(nv::Subchannel::compute, nv::WaitForIdle::reg), std::array{0U});
}

}  // namespace

std::vector<uint32_t> make_preamble(const Gpu& gpu) {
    Stream stream;
    for (const nv::Subchannel subchannel : used_subchannels)
        stream.emit(nv::on(subchannel, nv::SetObject::reg),
                    std::array{gpu.chip.classes[static_cast<size_t>(subchannel)]});
    load_macros(stream);
    set_up_graphics(stream, gpu.chip);
    set_up_compute(stream);
    return {stream.words().begin(), stream.words().end()};
}

}  // namespace tepui::nouveau
