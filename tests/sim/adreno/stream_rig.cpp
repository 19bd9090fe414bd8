#include "stream_rig.h"

#include <stdexcept>
#include <utility>

#include "compiler/ir3/assembler.h"
#include "hw/table.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint64_t upload_base = 0x200000000, upload_size = 1 << 20;
constexpr uint32_t none = unused_register, nowhere = unused_location;

}  // namespace

Words join(const std::vector<Words>& parts) {
    Words words;
    for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
    return words;
}

StreamRig::StreamRig() : images_(Buffer::create(unlisted - first)), uploads_(Buffer::create(upload_size)) {
    addresses_.map({first, images_->size(), images_});
    addresses_.map({unlisted, page_size, Buffer::create(page_size)});
    addresses_.map({upload_base, upload_size, uploads_});
    upload({0});  // for timestamps
}

uint64_t StreamRig::upload(const Words& words) {
    const uint64_t offset = std::exchange(uploaded_, align_up(uploaded_ + 4 * words.size(), 1024));
    std::memcpy(uploads_->data() + offset, words.data(), 4 * words.size());
    return upload_base + offset;
}

uint64_t StreamRig::load(const std::string& assembly) {
    const Result<ir3::Assembly> code = ir3::assemble(assembly, Generation::a6xx);
    if (!code) throw std::runtime_error(code.error().message);
    Words words(2 * code->words.size());
    std::memcpy(words.data(), code->words.data(), 4 * words.size());
    return upload(words);
}

Words StreamRig::event(Event which) const { return packet(CpEventWrite{.event = which, .address = upload_base}); }

Words StreamRig::set_up(uint32_t left_out) {
    Words zeros;
    for (const hw::Layout& layout : table().registers)
        for (uint32_t i = 0; i < layout.count * layout.dwords; ++i)
            if (const uint32_t reg = layout.number + i / layout.dwords * layout.stride + i % layout.dwords;
                reg >= VscBinSize::reg && reg != left_out)
                zeros.insert(zeros.end(), {type4_header(reg, 1), 0});
    return join({
        zeros,
        packet(CpSetMarker{.mode = Marker::direct_render}),
        packet(CpSetVisibilityOverride{.all_visible = true}),
        set(SpModeCntl{.constant_demotion_enable = true}, Tpl1ModeCntl{.isammode = IsamMode::gl}),
        set(VfdCntl0{1, 1}, VfdCntl1{none, none, none, none}, VfdDestCntl{0xf, 0}, VfdVertexBufferSize{32},
            VfdVertexBufferStride{16}, VfdFetchInstr{.format = DataFormat::float_32_32_32_32}),
        set(SpVsCntl0{.fullregfootprint = 1}, SpVsConfig{.enabled = true}, SpVsConstConfig{.enabled = true},
            SpVsBase{load("end")}, SpVsInstrSize{1}, SpVsOutputCntl{1}, SpVsOutputReg{0, 0xf}, VpcVsCntl{4, 0, nowhere},
            PcVsCntl{4}),
        set(GrasClCntl{.clip_disable = true, .vp_xform_disable = true}, GrasScScreenScissorCntl{true},
            GrasScViewportScissorBr{width - 1, height - 1}, GrasScWindowScissorBr{width - 1, height - 1}),
        set(SpPsCntl0{.fullregfootprint = 1}, SpPsConfig{.enabled = true}, SpPsConstConfig{.enabled = true},
            SpPsBase{load("(rpt3)mov.f32f32 r0.x, (1.0)\nend")}, SpPsInstrSize{1}, SpRegProgId0{none, none, none, none},
            SpRegProgId1{none, none, none, none}, SpRegProgId2{none, none, none, none}, SpPsOutputMask{0xf}),
        set(RbCntl{.buffers_location = BuffersLocation::sysmem}, RbPsMrtCntl{1}, RbPsOutputMask{0xf},
            RbBlendCntl{.sample_mask = 1}, RbMrtControl{.component_enable = 0xf},
            RbMrtBufInfo{DataFormat::unorm_8_8_8_8}, RbMrtPitch{pitch}, RbMrtBase{first}),
    });
}

Words StreamRig::draw(uint32_t right) {
    const uint32_t one = as_bits(1);
    const DrawInitiator initiator{hw::adreno::Primitive::rectangles, IndexSource::counter, true};
    return join(
        {set(VfdVertexBufferBase{upload({0, 0, 0, one, as_bits(static_cast<float>(right)), as_bits(height), 0, one})}),
         packet(CpDrawIndxOffset{initiator.pack(), 1, 2})});
}

Words StreamRig::dispatch(const std::string& assembly, uint64_t address) {
    const uint64_t constants = upload({static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32), 0, 0});
    return join({set(SpCsCntl0{.fullregfootprint = 2, .mergedregs = true}, SpCsConfig{.enabled = true},
                     SpCsConstConfig{4, true}, SpCsBase{load(assembly)}, SpCsInstrSize{1}, SpCsNdrange0{1, 63},
                     SpCsConstConfig0{none, none, none, 0}, SpCsWgeCntl{none}),
                 packet(CpLoadState6Frag{0, StateType::constants_or_textures, StateSource::indirect,
                                         StateBlock::cs_shader, 1, constants}),
                 packet(CpExecCs{1, 1, 1})});
}

Words StreamRig::copy(uint64_t to, uint64_t from) {
    constexpr DataFormat format = DataFormat::uint_32;
    return join(
        {set(GrasA2dBltCntl{.mask = 0xf}, RbA2dBltCntl{.mask = 0xf}, GrasA2dSrcXmax{(width - 1) << 8},
             GrasA2dSrcYmax{(height - 1) << 8}, GrasA2dDestBr{width - 1, height - 1}, Tpl1A2dSrcTextureInfo{format},
             Tpl1A2dSrcTextureSize{width, height}, Tpl1A2dSrcTextureBase{from}, Tpl1A2dSrcTexturePitch{pitch},
             RbA2dDestBufferInfo{format}, RbA2dDestBufferBase{to}, RbA2dDestBufferPitch{pitch}),
         packet(CpBlit{BlitOp::scale})});
}

std::string StreamRig::run(const std::vector<Words>& stream) {
    const Words words = join(stream);
    const hw::CommandRange commands[] = {{upload(words), words.size()}};
    const BufferUse list[] = {{images_.get()}, {uploads_.get()}};
    std::memset(images_->data(), 0, images_->size());
    try {
        execute(*std::make_unique<Machine>(chips[1]), addresses_.view(list), commands);
    } catch (const Fault& caught) {
        return caught.message;
    }
    return {};
}

uint32_t StreamRig::pixel(uint64_t image, uint32_t x, uint32_t y) const {
    return reinterpret_cast<const uint32_t*>(images_->data() + (image - first))[y * width + x];
}

}  // namespace tepui::sim::adreno
