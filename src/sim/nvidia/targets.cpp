#include "sim/nvidia/targets.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/node/injection.h"

namespace tepui::sim::nvidia {
namespace {

using Bytes = std::array<std::byte, 16>;

TargetSurface::Shape depth_shape(const MethodState& methods, bool writes) {
    const auto target = methods.get<nv::Zt>();
    const auto size = methods.get<nv::ZtSize>();
    const uint32_t bytes = DepthLayout::of(target.format).bytes;
    return {target.address,
            target.array_pitch,
            {false, size.width * bytes, size.height, 1, target.block_height},
            bytes,
            methods.get<nv::ZtLayer>().offset,
            size.layers,
            false,
            writes};
}

// Each format has a kind of page, and four more for compression, by the number of samples.
bool select_depth(TargetSurface& surface, const DepthLayout& layout, uint32_t layer) {
    if (!surface.select(layer)) return false;
    if (surface.kind() != layout.kind && static_cast<unsigned>(surface.kind() - layout.first_compressed_kind) >= 4)
        fault("the depth target is in pages of kind {:#x}, and its format needs {:#x}", surface.kind(), layout.kind);
    return true;
}

BlendFactor factor_of(nv::BlendFactor factor) {
    using From = nv::BlendFactor;
    // Each pair is a factor and its complement.
    constexpr std::pair<From, BlendFactor> pairs[] = {
        {From::zero, BlendFactor::zero},
        {From::src_color, BlendFactor::src_color},
        {From::src_alpha, BlendFactor::src_alpha},
        {From::dst_alpha, BlendFactor::dst_alpha},
        {From::dst_color, BlendFactor::dst_color},
        {From::constant_color, BlendFactor::constant_color},
        {From::constant_alpha, BlendFactor::constant_alpha},
        {From::src1_color, BlendFactor::src1_color},
        {From::src1_alpha, BlendFactor::src1_alpha},
    };
    if (factor == From::src_alpha_saturate) return BlendFactor::src_alpha_saturate;
    for (const auto& [from, to] : pairs)
        if (const uint32_t beyond = static_cast<uint32_t>(factor) - static_cast<uint32_t>(from); beyond < 2)
            return static_cast<BlendFactor>(static_cast<uint32_t>(to) + beyond);
    fault("blend factor {:#x} is not simulated", static_cast<unsigned>(factor));
}

BlendOp op_of(nv::BlendOp op) {
    switch (op) {
    case nv::BlendOp::add: return BlendOp::add;
    case nv::BlendOp::subtract: return BlendOp::subtract;
    case nv::BlendOp::reverse_subtract: return BlendOp::reverse_subtract;
    case nv::BlendOp::min: return BlendOp::min;
    case nv::BlendOp::max: return BlendOp::max;
    }
    fault("blend operation {:#x} is not simulated", static_cast<unsigned>(op));
}

StencilOp op_of(nv::StencilOp op) {
    switch (op) {
    case nv::StencilOp::keep: return StencilOp::keep;
    case nv::StencilOp::zero: return StencilOp::zero;
    case nv::StencilOp::replace: return StencilOp::replace;
    case nv::StencilOp::increment: return StencilOp::increment;
    case nv::StencilOp::decrement: return StencilOp::decrement;
    case nv::StencilOp::invert: return StencilOp::invert;
    case nv::StencilOp::increment_wrap: return StencilOp::increment_wrap;
    case nv::StencilOp::decrement_wrap: return StencilOp::decrement_wrap;
    }
    fault("stencil operation {:#x} is not simulated", static_cast<unsigned>(op));
}

template <class Ops, class Reference, class Masks>
StencilFace read_face(const MethodState& methods) {
    const auto ops = methods.get<Ops>();
    const auto masks = methods.get<Masks>();
    return {compare_of(ops.func),
            op_of(ops.fail),
            op_of(ops.depth_fail),
            op_of(ops.pass),
            static_cast<uint8_t>(methods.get<Reference>().value),
            static_cast<uint8_t>(masks.compare),
            static_cast<uint8_t>(masks.write)};
}

std::optional<std::array<StencilFace, 2>> read_faces(const MethodState& methods, const DepthLayout& layout) {
    if (!layout.stencil_offset || !methods.enabled<nv::StencilTest>()) return std::nullopt;
    const StencilFace front = read_face<nv::StencilOps, nv::StencilFuncRef, nv::StencilMasks>(methods);
    if (!methods.enabled<nv::TwoSidedStencilTest>()) return {{front, front}};
    return {{read_face<nv::BackStencilOps, nv::BackStencilFuncRef, nv::BackStencilMasks>(methods), front}};
}

bool writes_stencil(const StencilFace& face) {
    return face.write_mask && std::max({face.fail, face.depth_fail, face.pass}) != StencilOp::keep;
}

// The bits of a texel that these channels have.
Bytes bits_of(const TargetFormat& format, unsigned channels) {
    Bytes mask{};
    TargetFormat{{format.texel.bits, Number::uint}, format.order}.store({~0U, ~0U, ~0U, ~0U}, mask.data(), channels);
    return mask;
}

}  // namespace

TargetSurface::Shape color_shape(const nv::ColorTarget& target) {
    const uint32_t bytes = TargetFormat::of(target.format).texel.bytes();
    // Mesa's nvk_cmd_draw.c has this rule.
    if (target.is_pitch && (target.address % 128 != 0 || target.width % 128 != 0))
        fault("a pitch target's address and pitch are multiples of 128");
    const uint32_t block_height = target.block_height - (injects(Injection::tiling) && target.block_height > 2);
    return {target.address,
            target.array_pitch,
            {target.is_pitch, target.is_pitch ? target.width : target.width * bytes, target.height,
             target.is_3d ? target.layers : 1, block_height, target.block_depth},
            bytes,
            target.first_layer,
            target.layers,
            target.is_3d};
}

Compare compare_of(nv::Comparison comparison) {
    const uint32_t number = static_cast<uint32_t>(comparison) - static_cast<uint32_t>(nv::Comparison::never);
    if (number >= 8) fault("comparison {:#x} is not simulated", static_cast<unsigned>(comparison));
    return static_cast<Compare>(number);
}

void Rectangle::narrow(uint32_t to_left, uint32_t to_top, uint32_t to_right, uint32_t to_bottom) {
    left = std::max<int32_t>(left, to_left);
    top = std::max<int32_t>(top, to_top);
    right = std::min<int32_t>(right, to_right);
    bottom = std::min<int32_t>(bottom, to_bottom);
}

Rectangle surface_clip(const MethodState& methods) {
    const auto clip = methods.get<nv::SurfaceClip>();
    Rectangle area{0, 0, INT32_MAX, INT32_MAX};
    area.narrow(clip.x, clip.y, clip.x + clip.width, clip.y + clip.height);
    return area;
}

TargetSurface::TargetSurface(Machine& machine, const Shape& shape)
    : machine_(machine), shape_(shape), grid_(machine.methods.get<nv::AntiAlias>().samples) {
    const Rectangle area = surface_clip(machine.methods);
    if ((static_cast<uint32_t>(area.right) << grid_.x_shift) * shape.bytes > shape.layout.row_bytes ||
        static_cast<uint32_t>(area.bottom) << grid_.y_shift > shape.layout.height)
        fault("SURFACE_CLIP reaches outside the target at {:#x}", shape.address);
}

bool TargetSurface::select(uint32_t layer) {
    layer += shape_.first_layer;
    if (layer >= shape_.layers) return false;
    slice_ = shape_.is_3d ? layer : 0;
    if (shape_.is_3d) layer = 0;
    if (!current_ || layer != layer_)
        current_.emplace(machine_, Unit::render_target, shape_.address + layer * shape_.layer_stride, shape_.layout,
                         shape_.writes);
    layer_ = layer;
    return true;
}

void TargetSurface::fill(const Rectangle& area, std::span<const std::byte, 16> value,
                         std::span<const std::byte, 16> mask) const {
    const uint32_t bytes = shape_.bytes, x = (area.left << grid_.x_shift) * bytes;
    const bool is_whole = std::ranges::count(mask.first(bytes), std::byte{0xff}) == bytes;
    std::vector<std::byte> row(((area.right - area.left) << grid_.x_shift) * size_t{bytes});
    for (int32_t first = area.top << grid_.y_shift, y = first; y < area.bottom << grid_.y_shift; ++y) {
        if (!is_whole) current_->read_row(x, y, slice_, row);
        for (size_t i = 0; i < row.size() && (!is_whole || y == first); ++i)
            row[i] = (row[i] & ~mask[i & (bytes - 1)]) | (value[i & (bytes - 1)] & mask[i & (bytes - 1)]);
        current_->write_row(x, y, slice_, row);
    }
}

unsigned ColorTarget::write_mask(const MethodState& methods, unsigned index) {
    if (methods.get<nv::ColorTarget>(index).format == nv::ColorFormat::disabled) return 0;
    const auto mask = methods.get<nv::CtWrite>(methods.enabled<nv::SingleCtWriteControl>() ? 0 : index);
    return mask.r | mask.g << 1 | mask.b << 2 | mask.a << 3;
}

ColorTarget::ColorTarget(Machine& machine, unsigned index, unsigned channels)
    : surface(machine, color_shape(machine.methods.get<nv::ColorTarget>(index))),
      format_(TargetFormat::of(machine.methods.get<nv::ColorTarget>(index).format)),
      channels_(channels) {
    const MethodState& methods = machine.methods;
    if (methods.get<nv::ColorTarget>(index).is_pitch && methods.enabled<nv::ZtSelect>())
        fault("a pitch colour target cannot be used with a depth target");
    if (methods.enabled<nv::LogicOp>() && format_.texel.number != Number::floating) {
        // OpenGL's numbers have the table's bits in reverse.
        const uint32_t func = methods.get<nv::LogicOpFunc>().func;
        logic_table_ = (func & 1) << 3 | (func & 2) << 1 | (func & 4) >> 1 | (func & 8) >> 3;
    } else if (!is_integer() && methods.enabled<nv::Blend>(methods.enabled<nv::SingleRopControl>() ? 0 : index)) {
        read_blend(methods, index);
    }
}

void ColorTarget::read_blend(const MethodState& methods, unsigned index) {
    const bool per_target = methods.enabled<nv::BlendStatePerTarget>();
    nv::BlendPerTarget func;
    if (per_target) {
        func = methods.get<nv::BlendPerTarget>(index);
    } else {
        const auto [color_op, color_source, color_destination, alpha_op, alpha_source] = methods.get<nv::BlendFunc>();
        func = {color_op, color_source, color_destination,
                alpha_op, alpha_source, methods.get<nv::BlendAlphaDestination>().factor};
    }
    Blend& blend = blend_.emplace();
    blend.rgb = blend.alpha = {op_of(func.color_op), factor_of(func.color_source), factor_of(func.color_destination)};
    if (per_target ? methods.enabled<nv::BlendPerTargetSeparateForAlpha>(index)
                   : methods.enabled<nv::BlendSeparateForAlpha>())
        blend.alpha = {op_of(func.alpha_op), factor_of(func.alpha_source), factor_of(func.alpha_destination)};
    for (const BlendFactor factor :
         {blend.rgb.source, blend.rgb.destination, blend.alpha.source, blend.alpha.destination}) {
        takes_second_source_ |= factor >= BlendFactor::src1_color && factor <= BlendFactor::one_minus_src1_alpha;
        if (factor >= BlendFactor::constant_color && factor <= BlendFactor::one_minus_constant_alpha)
            blend.constant = std::bit_cast<Color>(methods.get<nv::BlendConst>().pack());
    }
    const TexelFormat& texel = format_.texel;
    if (texel.number == Number::floating) return;
    blend.low = texel.number == Number::snorm ? -1 : 0;
    blend.high = 1;
    if ((texel.number == Number::snorm || texel.bits[0] == 16) &&
        !methods.get<nv::BlendPerFormatEnable>().snorm8_unorm16_snorm16)
        blend_.reset();
}

void ColorTarget::write(uint32_t x, uint32_t y, uint32_t coverage, const Texel& source,
                        const Texel& second_source) const {
    for (const unsigned sample : SetBits(coverage)) {
        std::byte* data = surface.at(x, y, sample);
        if (blend_) {
            const Color blended = (*blend_)(std::bit_cast<Color>(source), std::bit_cast<Color>(second_source),
                                            std::bit_cast<Color>(format_.load(data)));
            format_.store(std::bit_cast<Texel>(blended), data, channels_);
        } else if (logic_table_) {
            Bytes incoming{};
            format_.store(source, incoming.data());
            const Bytes mask = bits_of(format_, channels_);
            for (unsigned i = 0; i < format_.texel.bytes(); ++i) {
                const uint32_t result =
                    logic_op(*logic_table_, static_cast<uint32_t>(incoming[i]), static_cast<uint32_t>(data[i]));
                data[i] = (data[i] & ~mask[i]) | (static_cast<std::byte>(result) & mask[i]);
            }
        } else {
            format_.store(source, data, channels_);
        }
    }
}

DepthLayout DepthLayout::of(nv::DepthFormat format) {
    using enum nv::DepthFormat;
    switch (format) {
    case z16: return {2, 0, 16, {}, 0x01, 0x02};
    case z24_x8: return {4, 0, 24, {}, 0x11, 0x17};
    case z24_s8: return {4, 0, 24, 3, 0x11, 0x17};
    case s8_z24: return {4, 1, 24, 0, 0x46, 0x51};
    case z32_float: return {4, 0, 32, {}, 0x7b, 0x86};
    case z32_float_s8: return {8, 0, 32, 4, 0xc3, 0xce};
    }
    fault("depth format {:#x} is not simulated", static_cast<unsigned>(format));
}

uint32_t DepthLayout::quantize(float depth) const {
    if (depth_bits == 32) return as_bits(depth);
    return std::lrint((depth > 0 ? std::min(depth, 1.0F) : 0) * static_cast<double>(low_bits(depth_bits)));
}

bool DepthTarget::is_used(const MethodState& methods) {
    return methods.enabled<nv::ZtSelect>() && (methods.enabled<nv::DepthTest>() || methods.enabled<nv::StencilTest>() ||
                                               methods.enabled<nv::DepthBoundsTest>());
}

DepthTarget::DepthTarget(Machine& machine)
    : layout_(DepthLayout::of(machine.methods.get<nv::Zt>().format)),
      writes_depth_(machine.methods.enabled<nv::DepthTest>() && machine.methods.enabled<nv::DepthWrite>()),
      faces_(read_faces(machine.methods, layout_)),
      surface_(machine, depth_shape(machine.methods,
                                    writes_depth_ || (faces_ && std::ranges::any_of(*faces_, writes_stencil)))) {
    const MethodState& methods = machine.methods;
    if (methods.enabled<nv::DepthTest>()) compare_ = compare_of(methods.get<nv::DepthFunc>().func);
    if (methods.enabled<nv::DepthBoundsTest>())
        bounds_ = {methods.get<nv::DepthBounds>().min, methods.get<nv::DepthBounds>().max};
}

bool DepthTarget::select(uint32_t layer) { return select_depth(surface_, layout_, layer); }

bool DepthTarget::test(uint32_t x, uint32_t y, uint32_t sample, float depth, bool front_facing) const {
    std::byte* data = surface_.at(x, y, sample);
    uint32_t word = 0;
    layout_.bytes == 2 ? std::memcpy(&word, data, 2) : std::memcpy(&word, data, 4);
    const uint32_t shift = 8 * layout_.depth_offset, mask = low_bits(layout_.depth_bits);
    const uint32_t stored = word >> shift & mask, incoming = layout_.quantize(depth);
    const auto holds = [&](Compare compare, uint32_t a, uint32_t b) {
        return layout_.depth_bits == 32 ? passes(compare, as_float(a), as_float(b)) : passes(compare, a, b);
    };
    if (bounds_ && (holds(Compare::less, stored, layout_.quantize((*bounds_)[0])) ||
                    holds(Compare::greater, stored, layout_.quantize((*bounds_)[1]))))
        return false;

    bool passed = !compare_ || holds(*compare_, incoming, stored);
    uint8_t stencil = faces_ ? static_cast<uint8_t>(data[*layout_.stencil_offset]) : 0;
    if (faces_) passed = (*faces_)[front_facing].test(stencil, passed);
    if (passed && writes_depth_) {
        word = (word & ~(mask << shift)) | incoming << shift;
        layout_.bytes == 2 ? std::memcpy(data, &word, 2) : std::memcpy(data, &word, 4);
    }
    if (faces_) data[*layout_.stencil_offset] = std::byte{stencil};
    return passed;
}

void clear(Machine& machine, const nv::ClearSurface& what) {
    const MethodState& methods = machine.methods;
    const auto control = methods.get<nv::ClearSurfaceControl>();
    Rectangle area = surface_clip(methods);
    if (control.use_clear_rect) {
        const auto only = methods.get<nv::ClearRect>();
        area.narrow(only.left, only.top, only.right, only.bottom);
    }
    if (area.is_empty()) return;

    if (what.channels && what.target < methods.get<nv::CtSelect>().count) {
        const auto target = methods.get<nv::ColorTarget>(what.target % nv::ColorTarget::reg_count);
        if (target.format != nv::ColorFormat::disabled) {
            const TargetFormat format = TargetFormat::of(target.format);
            Texel color;
            for (unsigned i = 0; i < 4; ++i) color[i] = methods.get<nv::ColorClearValue>(i).value;
            Bytes value{};
            format.store(color, value.data());
            TargetSurface surface(machine, color_shape(target));
            if (surface.select(what.layer)) surface.fill(area, value, bits_of(format, what.channels));
        }
    }
    if (!(what.depth || what.stencil) || !methods.enabled<nv::ZtSelect>()) return;
    const DepthLayout layout = DepthLayout::of(methods.get<nv::Zt>().format);
    Bytes value{}, mask{};
    if (what.depth) {
        const uint32_t depth = layout.quantize(methods.get<nv::ZClearValue>().value);
        std::memcpy(&value[layout.depth_offset], &depth, layout.depth_bits / 8);
        std::fill_n(&mask[layout.depth_offset], layout.stencil_offset ? layout.depth_bits / 8 : layout.bytes,
                    std::byte{0xff});
    }
    if (what.stencil && layout.stencil_offset) {
        value[*layout.stencil_offset] = static_cast<std::byte>(methods.get<nv::StencilClearValue>().value);
        mask[*layout.stencil_offset] =
            static_cast<std::byte>(control.respect_stencil_mask ? methods.get<nv::StencilMasks>().write : 0xff);
    }
    TargetSurface surface(machine, depth_shape(methods, true));
    if (select_depth(surface, layout, what.layer)) surface.fill(area, value, mask);
}

}  // namespace tepui::sim::nvidia
