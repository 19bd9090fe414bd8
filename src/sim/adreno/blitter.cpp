// The 2D engine: fills a rectangle, or copies one with scaling, mirroring and conversion.
#include <cmath>

#include "sim/adreno/plane.h"
#include "sim/adreno/work.h"

namespace tepui::sim::adreno {
namespace {

// Depth and stencil are four bytes to it.
DataFormat as_color(DataFormat format) {
    return format == DataFormat::z24_unorm_s8_uint ? DataFormat::z24_unorm_s8_uint_as_r8g8b8a8 : format;
}

// A colour's registers hold what the engine works in, which is past the conversion to sRGB.
Texel solid_color(const StateRegisters& registers, BlitPrecision precision, const ElementFormat& format) {
    Texel color;
    for (uint32_t c = 0; c < 4; ++c) {
        const uint32_t word = registers.read(RbA2dClearColorDw0::reg + c);
        color[c] = format.is_integer() || precision == BlitPrecision::float32 ? word
                   : precision == BlitPrecision::float16                      ? as_bits(half_to_float(word))
                                                         : decode_channel(format.number(), 8, word & 0xff);
    }
    return color;
}

uint32_t written_components(const StateRegisters& registers) {
    const auto parts = registers.get<RbA2dPixelCntl>();
    const uint32_t kept = !parts.masked ? 0 : (parts.keep_depth ? 0b0111 : 0) | (parts.keep_stencil ? 0b1000 : 0);
    return registers.get<RbA2dBltCntl>().mask & ~kept;
}

// Where the centres of the destination's pixels fall in the source, along one axis.
struct Axis {
    // The source's ends are inclusive, and have 8 fractional bits.
    Axis(uint32_t first, uint32_t end, int32_t least, int32_t most, bool mirrored, uint32_t source_size)
        : step((most - least + 256) / 256.0 / (end - first) * (mirrored ? -1 : 1)),
          origin((mirrored ? most + 256 : least) / 256.0 + (0.5 - first) * step),
          size(source_size) {}

    double at(uint32_t pixel) const { return origin + pixel * step; }
    uint32_t texel(double position) const { return static_cast<uint32_t>(std::clamp(position, 0.0, size - 1.0)); }
    // The texels that the pixels of [first, end) read.
    std::pair<uint32_t, uint32_t> reach(uint32_t first, uint32_t end, bool filters) const {
        const auto [low, high] = std::minmax({at(first), at(end - 1)});
        return {texel(low - 0.5 * filters), texel(high + 0.5 * filters) + 1};
    }
    bool is_shift() const { return step == 1 && origin - std::floor(origin) == 0.5; }

    double step, origin;
    uint32_t size;
};

class Copy {
public:
    Copy(Machine& machine, const Rectangle& whole, Rotation rotation)
        : machine_(machine),
          registers_(machine.registers),
          info_(registers_.get<Tpl1A2dSrcTextureInfo>()),
          x_(whole.left, whole.right, registers_.get<GrasA2dSrcXmin>().value, registers_.get<GrasA2dSrcXmax>().value,
             rotation == Rotation::flip_x || rotation == Rotation::by_180,
             registers_.get<Tpl1A2dSrcTextureSize>().width),
          y_(whole.top, whole.bottom, registers_.get<GrasA2dSrcYmin>().value, registers_.get<GrasA2dSrcYmax>().value,
             rotation == Rotation::flip_y || rotation == Rotation::by_180,
             registers_.get<Tpl1A2dSrcTextureSize>().height) {
        if (rotation == Rotation::by_90 || rotation == Rotation::by_270) fault("quarter turns are not simulated");
        if (info_.flags) fault("UBWC compression is not simulated");
        if (x_.size == 0 || y_.size == 0) fault("the source is empty");
    }

    void run(Plane& to, const Rectangle& area, uint32_t mask) const {
        const bool filters = info_.filter && !(x_.is_shift() && y_.is_shift());
        const auto [left, right] = x_.reach(area.left, area.right, filters);
        const auto [top, bottom] = y_.reach(area.top, area.bottom, filters);
        Plane from = source({left, top, right, bottom});
        const uint32_t samples = info_.samples_average ? from.samples() : 1;
        const bool raw = from.format() == to.format() && mask == 0xf && samples == 1 && !filters;
        if (raw && from.samples() == 1 && x_.is_shift() && y_.is_shift() && right - left == area.right - area.left &&
            bottom - top == area.bottom - area.top)
            return copy_pixels(to, area, from, left, top);

        for (uint32_t y = area.top; y < area.bottom; ++y) {
            for (uint32_t x = area.left; x < area.right; ++x) {
                const std::byte* const nearest = from.pixel(x_.texel(x_.at(x)), y_.texel(y_.at(y)));
                if (raw) {
                    std::memmove(to.pixel(x, y), nearest, to.pixel_bytes());
                } else {
                    to.format().store(filters ? filter(from, x, y) : resolve_samples(from.format(), nearest, samples),
                                      to.pixel(x, y), mask);
                }
            }
        }
    }

private:
    Plane source(const Rectangle& area) const {
        const SurfaceShape shape{.address = registers_.get<Tpl1A2dSrcTextureBase>().address,
                                 .tile_mode = info_.tile_mode,
                                 .pitch = registers_.get<Tpl1A2dSrcTexturePitch>().pitch,
                                 .samples = sample_count(info_.samples)};
        const auto window = info_.tile_mode == TileMode::gmem ? registers_.get<SpWindowOffset>() : SpWindowOffset{};
        return {machine_,
                Unit::texture,
                Plane::Access::read,
                shape,
                ElementFormat(as_color(info_.color_format), info_.color_swap, info_.srgb),
                area,
                machine_.addressing(window.x, window.y)};
    }

    Texel filter(Plane& from, uint32_t x, uint32_t y) const {
        const double u = x_.at(x) - 0.5, v = y_.at(y) - 0.5;
        const auto along = [](const Texel& a, const Texel& b, double position) {
            const auto weight = static_cast<float>(position - std::floor(position));
            Texel mixed;
            for (unsigned c = 0; c < 4; ++c) mixed[c] = as_bits(std::lerp(as_float(a[c]), as_float(b[c]), weight));
            return mixed;
        };
        const auto row = [&](uint32_t line) {
            return along(from.format().load(from.pixel(x_.texel(u), line)),
                         from.format().load(from.pixel(x_.texel(u + 1), line)), u);
        };
        return along(row(y_.texel(v)), row(y_.texel(v + 1)), v);
    }

    Machine& machine_;
    const StateRegisters& registers_;
    Tpl1A2dSrcTextureInfo info_;
    Axis x_, y_;
};

}  // namespace

void blit(Machine& machine) {
    const StateRegisters& registers = machine.registers;
    const auto control = registers.get<RbA2dBltCntl>();
    const auto info = registers.get<RbA2dDestBufferInfo>();
    if (control.pack() != registers.read(GrasA2dBltCntl::reg)) fault("GRAS_A2D_BLT_CNTL and RB_A2D_BLT_CNTL differ");
    if (info.flags) fault("UBWC compression is not simulated");
    if (info.samples != Samples::one) fault("the 2D engine writes only surfaces with one sample");
    registers.get<SpA2dOutputInfo>();
    registers.get<RbCcuCntl>();

    const Rectangle whole = Rectangle::of<GrasA2dDestTl, GrasA2dDestBr>(registers);
    const Rectangle area =
        control.scissor ? whole & Rectangle::of<GrasA2dScissorTl, GrasA2dScissorBr>(registers) : whole;
    if (area.is_empty()) return;
    const SurfaceShape shape{.address = registers.get<RbA2dDestBufferBase>().address,
                             .tile_mode = info.tile_mode,
                             .pitch = registers.get<RbA2dDestBufferPitch>().value};
    const ElementFormat format =
        target_format(as_color(info.color_format), info.tile_mode, info.color_swap, info.srgb && !control.solid_color);
    Plane to(machine, Unit::color, Plane::Access::write, shape, format, area, machine.addressing());

    if (control.solid_color) {
        std::array<std::byte, 16> value{};
        format.store(solid_color(registers, control.ifmt, format), value.data());
        fill(to, area, value, format.bits_of(written_components(registers)));
    } else {
        Copy(machine, whole, control.rotate).run(to, area, written_components(registers));
    }
    machine.caches.end_work();
}

}  // namespace tepui::sim::adreno
