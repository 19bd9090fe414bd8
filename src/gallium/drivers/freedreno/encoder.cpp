#include "gallium/drivers/freedreno/encoder.h"

#include "compiler/ir3/ir3.h"

namespace tepui::freedreno {
namespace {

constexpr uint64_t max_submission_bytes = 4 << 20;
constexpr uint32_t ccu_size = 64 << 10;  // of each core's cache, for colour and again for depth

// None of these has a known meaning. They have the values that Mesa took from the vendor's driver.
void tune(Writer& out, const Chip& chip) {
    const Chip::Tuning& tuning = chip.tuning;
    out.set(UcheUnknown0e12{tuning.uche}, UcheClientPf{4}, GrasModeCntl{2}, GrasDbgEcoCntl{tuning.gras},
            RbModeCntl{0x10}, RbUnknown8818{}, RbUnknown8819{}, RbUnknown881a{}, RbUnknown881b{}, RbUnknown881c{},
            RbUnknown881d{}, RbUnknown881e{}, RbUnknown88f0{}, RbRbpCntl{tuning.rbp}, RbDbgEcoCntl{tuning.rb});
    out.set(VpcUnknown9210{}, VpcUnknown9211{}, VpcDbgEcoCntl{tuning.vpc}, VpcLbModeCntl{}, PcModeCntl{0x1f},
            PcPowerCntl{chip.cores - 1}, PcContextSwitchGfxPreemptionMode{}, VfdPowerCntl{chip.cores - 1});
    out.set(SpUnknownA9a8{}, SpDbgEcoCntl{tuning.sp}, SpChickenBits{tuning.sp_chicken}, SpPerfctrShaderMask{0x3f},
            Tpl1DbgEcoCntl{0x108000}, Tpl1UnknownB605{0x44}, SpLbParamLimit{7}, HlsqUnknownBe00{0x80},
            HlsqUnknownBe01{}, HlsqDbgEcoCntl{tuning.hlsq});
}

// What the driver never uses, and another process may have left on.
void switch_off_features(Writer& out) {
    out.set(GrasSuConservativeRasCntl{}, GrasScMsaaSamplePosCntl{}, GrasScScreenScissorCntl{}, GrasLrzCntl{},
            GrasLrzBufferBase{}, GrasLrzBufferPitch{}, GrasLrzFastClearBufferBase{}, RbMsaaSamplePosCntl{},
            RbDitherCntl{}, RbAlphaTestCntl{}, RbLrzCntl{});
    out.set(VpcUnknown9107{}, VpcReplaceModeCntl{}, VpcRotationCntl{}, VpcSoCntl{}, PcDgenSuConservativeRasCntl{},
            VpcRastStreamCntl{}, PcStereoRenderingCntl{}, VfdStereoRenderingCntl{});
    out.set(SpHsConfig{}, SpDsConfig{}, SpHsConstConfig{}, SpDsConstConfig{}, Tpl1PsRotationCntl{}, Tpl1PsSwizzleCntl{},
            Tpl1MsaaSamplePosCntl{}, HlsqSharedConsts{});
    constexpr uint32_t none = ir3::no_register;
    out.set(VfdCntl2{none, none}, VfdCntl3{none, none, none, none}, VfdCntl4{none}, SpRegProgId3{none, none});
    // The fetch unit reads ahead in buffers that no attribute names.
    for (uint32_t i = 0; i < VfdVertexBufferSize::reg_count; ++i) out.set_at(i, VfdVertexBufferSize{});
}

}  // namespace

void forget_draw_state(Writer& out) { out.emit(CpSetDrawState{.disable_all_groups = true}); }

Encoder::Encoder(Device& owner, drm::Batch& memory)
    : device(owner),
      chip(owner.chip()),
      batch(memory),
      draws(owner.allocator(), memory),
      snippets(owner.allocator(), memory),
      main_(owner.allocator(), memory),
      control_(owner.allocator().allocate(256, drm::Heap::device)) {}

void Encoder::set_up(Writer& out) const {
    out.emit(CpSetMode{});
    out.event(Event::ccu_invalidate_color);
    out.event(Event::ccu_invalidate_depth);
    out.event(Event::cache_invalidate);
    out.set(SpUpdateCntl::unpack(SpUpdateCntl::known_bits));
    out.begin<CpWaitForIdle>(0);
    tune(out, chip);
    switch_off_features(out);
    out.set(GrasScCntl{.ccusinglecachelinesize = 2}, VfdModeCntl{.vertex = true},
            SpModeCntl{.constant_demotion_enable = true, .isammode = IsamMode::gl}, SpNcModeCntl2{.f16_no_inf = true},
            Tpl1ModeCntl{.isammode = IsamMode::gl, .nearestmipsnap = true, .destdatatypeoverride = true},
            Tpl1CsBorderColorBase{control_->address}, Tpl1GfxBorderColorBase{control_->address});
    forget_draw_state(out);
    place_ccu(out, false);
}

Writer& Encoder::main(size_t extra) {
    if (main_.is_empty()) {
        batch.use(control_, drm::Use::write);
        set_up(main_.writer());
    }
    return main_.writer(extra);
}

Writer& Encoder::begin_work(size_t extra) {
    Writer& out = main(extra);
    if (std::exchange(unflushed_, true)) flush_caches(out);
    after_dispatch_ = false;
    return out;
}

Writer& Encoder::begin_dispatch(size_t extra) {
    Writer& out = after_dispatch_ ? main(extra) : begin_work(extra);
    after_dispatch_ = true;
    return out;
}

void Encoder::stamped_event(Writer& out, Event event) const {
    out.emit(CpEventWrite{.event = event, .address = control_->address});
}

// The CCU must be flushed before it is invalidated. The last wait holds back the command processor's prefetching half,
// which reads the arguments of indirect draws.
void Encoder::flush_caches(Writer& out) const {
    stamped_event(out, Event::ccu_flush_color_ts);
    stamped_event(out, Event::ccu_flush_depth_ts);
    out.event(Event::ccu_invalidate_color);
    out.event(Event::ccu_invalidate_depth);
    stamped_event(out, Event::cache_flush_ts);
    out.event(Event::cache_invalidate);
    out.begin<CpWaitMemWrites>(0);
    out.begin<CpWaitForIdle>(0);
    out.begin<CpWaitForMe>(0);
}

uint32_t Encoder::gmem_for_bins() const { return device.gmem_size() - chip.cores * ccu_size / 4; }

void Encoder::place_ccu(Writer& out, bool tiled) const {
    out.begin<CpWaitForIdle>(0);
    out.set(RbCcuCntl{.color_cache_size = tiled ? CcuSize::quarter : CcuSize::full,
                      .color_offset = tiled ? gmem_for_bins() : chip.cores * ccu_size});
}

bool Encoder::is_full() const {
    return main_.filled_bytes() + draws.filled_bytes() + snippets.filled_bytes() + uploaded_bytes_ >
           max_submission_bytes;
}

std::span<const drm::Commands> Encoder::finish() {
    if (main_.is_empty()) return {};
    flush_caches(main_.writer());
    for (Stream* const stream : {&main_, &draws, &snippets}) stream->submit();
    const std::span<const drm::Commands> runs = main_.runs();
    finished_.assign(runs.begin(), runs.end());
    main_.clear();
    snippets.clear();
    uploaded_bytes_ = 0;
    unflushed_ = after_dispatch_ = false;
    return finished_;
}

}  // namespace tepui::freedreno
