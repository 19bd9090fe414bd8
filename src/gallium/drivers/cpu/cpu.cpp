#include "gallium/drivers/cpu/cpu.h"

#include <fmt/core.h>

#include "compiler/llvm/jit.h"
#include "gallium/drivers/cpu/context.h"
#include "gallium/drivers/cpu/geometry/setup.h"
#include "util/thread_pool.h"

namespace tepui::cpu {
namespace {

constexpr pipe::Limits cpu_limits = [] {
    pipe::Limits limits{
        .shader = ir::generous_limits(),
        .texture_2d_size = 1U << (max_levels - 1),
        .texture_3d_size = 2048,
        .texture_cube_size = 1U << (max_levels - 1),
        .texture_layers = 2048,
        .texel_buffer_elements = 1U << 26,
        .buffer_size = Memory::max_size,
        .uniform_buffer_alignment = 16,
        .storage_buffer_alignment = 16,
        .texel_buffer_alignment = 16,
        .samples = sample_count,
        .subpixel_bits = subpixel_bits,
        .point_size = max_point_size,
        .line_width = max_line_width,
        .anisotropy = 16,
        .lod_bias = 16,
    };
    for (uint32_t i = 0; i < sample_count; ++i)
        for (uint32_t axis = 0; axis < 2; ++axis)
            limits.sample_positions[i][axis] = static_cast<float>(sample_positions[i][axis]) / subpixels;
    return limits;
}();

std::string machine() {
    return fmt::format("{}, {} thread{}", name_of(host_isa()), thread_count(), thread_count() == 1 ? "" : "s");
}

class Device final : public pipe::Device {
public:
    std::string name() const override { return fmt::format("tepui cpu ({})", machine()); }
    const pipe::Limits& limits() const override { return cpu_limits; }

    bool supports(Format format, pipe::Usage usage, uint32_t samples) const override {
        const FormatInfo& info = format_info(format);
        if (format == Format::none || info.is_compressed() || (samples > 1 && samples != sample_count)) return false;
        const bool whole_words = std::has_single_bit(info.bytes);
        switch (usage) {
        case pipe::Usage::sampled: return whole_words;
        case pipe::Usage::render_target: return whole_words && info.layout == Layout::plain;
        case pipe::Usage::storage_image: return whole_words && info.layout == Layout::plain && info.is_color();
        case pipe::Usage::texel_buffer: return info.is_color() && (whole_words || info.bytes == 12);
        }
        return false;
    }

    std::shared_ptr<pipe::Buffer> create_buffer(size_t size) override { return std::make_shared<Buffer>(size); }
    std::shared_ptr<pipe::Texture> create_texture(const pipe::TextureDesc& desc) override {
        return std::make_shared<Texture>(desc);
    }
    std::shared_ptr<pipe::Texture> wrap_texture(const pipe::TextureDesc& desc, const pipe::Pixels& pixels,
                                                std::shared_ptr<void> owner) override {
        if (desc.height < window_rows) return nullptr;
        return std::make_shared<Texture>(desc, pixels, std::move(owner));
    }
    std::shared_ptr<pipe::Program> create_program(ir::Program program) override {
        return std::make_shared<Program>(std::move(program));
    }
    std::unique_ptr<pipe::Context> create_context() override { return std::make_unique<Context>(changes_); }

    // A flush returns when its work is done.
    bool wait(pipe::Fence /*fence*/, uint64_t /*timeout_ns*/) override { return true; }
    uint64_t timestamp() override { return monotonic_time(); }

private:
    std::shared_ptr<std::atomic<uint64_t>> changes_ = std::make_shared<std::atomic<uint64_t>>();
};

std::string tiers() {
    if (jit::chosen_tier() == jit::Tier::interpret) return "interpreted only, as TEPUI_TIER asks";
    if (const Result<void> available = jit::check_available(); !available)
        return "interpreted only: " + available.error().message;
    return jit::chosen_tier() == jit::Tier::compile ? "compiled before they first run, as TEPUI_TIER asks"
                                                    : "interpreted at first, and compiled once they are hot";
}

}  // namespace

Result<std::shared_ptr<pipe::Device>> create_device() { return std::make_shared<Device>(); }

std::string describe() { return fmt::format("{}\nshaders are {}", machine(), tiers()); }

}  // namespace tepui::cpu
