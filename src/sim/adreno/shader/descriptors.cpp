#include "sim/adreno/shader/descriptors.h"

#include <algorithm>

#include "sim/adreno/shader/numbers.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

namespace regs = hw::adreno;

constexpr uint32_t bindless_stride = 64;
constexpr float lod_unit = 1.0F / 256;

Wrap wrap_of(regs::Wrap wrap) {
    switch (wrap) {
    case regs::Wrap::repeat: return Wrap::repeat;
    case regs::Wrap::clamp_to_edge: return Wrap::clamp_to_edge;
    case regs::Wrap::mirror_repeat: return Wrap::mirror;
    case regs::Wrap::clamp_to_border: return Wrap::clamp_to_border;
    case regs::Wrap::mirror_clamp: return Wrap::mirror_once_to_edge;
    }
    fault("the sampler has the unknown wrap mode {}", static_cast<unsigned>(wrap));
}

Filter filter_of(regs::Filter filter) {
    if (filter == regs::Filter::cubic) fault("the simulator does not have the cubic filter");
    return filter == regs::Filter::nearest ? Filter::nearest : Filter::linear;
}

// One component of a border colour, in the encoding that is nearest to the format's own.
uint32_t border_component(const regs::BorderColor& color, const ElementFormat& format, unsigned component) {
    const auto field = [component](uint64_t packed, unsigned bits) {
        return static_cast<uint32_t>(packed >> component * bits) & low_bits(bits);
    };
    const uint32_t bits = format.bits(0), half = field(color.half, 16);
    if (bits == 32)
        return static_cast<uint32_t>((component < 2 ? color.bits32_rg : color.bits32_ba) >> component % 2 * 32);
    if (format.is_integer()) return format.number() == Number::sint ? sign_extend(half, 16) : half;
    if (format.is_srgb()) return widen_half(field(color.srgb_half, 16));
    if (format.number() == Number::floating) return widen_half(half);
    if (format.number() == Number::snorm) {
        const bool narrow = bits == 8 && format.block_size() == 1;
        return decode_channel(Number::snorm, narrow ? 8 : 16,
                              narrow ? field(color.snorm8, 8) : field(color.snorm16, 16));
    }
    if (format.block_size() > 1 || bits == 16) return decode_channel(Number::unorm, 16, field(color.unorm16, 16));

    const uint64_t packed = bits == 24            ? color.z24
                            : bits == 10          ? color.rgb10a2
                            : bits == 4           ? color.rgba4
                            : bits != 5           ? color.unorm8
                            : format.bits(1) == 6 ? color.rgb565
                                                  : color.rgb5a1;
    unsigned low = 0;
    for (unsigned before = 0; before < component; ++before) low += bits ? format.bits(before) : 8;
    return decode_channel(Number::unorm, format.bits(component), packed >> low & low_bits(format.bits(component)));
}

}  // namespace

Resource::Resource(ShaderMemory& memory, const uint32_t* words, const AddressConfig& addressing)
    : memory_(memory), addressing_(addressing), descriptor_(regs::TextureDescriptor::from(words)) {
    if (is_empty()) {
        size = {0, 0, 0};
        return;
    }
    format_ = ElementFormat(descriptor_.format, descriptor_.swap, descriptor_.srgb);
    integer = format_.is_integer();
    swizzles_ = descriptor_.swizzle_x != regs::Swizzle::x || descriptor_.swizzle_y != regs::Swizzle::y ||
                descriptor_.swizzle_z != regs::Swizzle::z || descriptor_.swizzle_w != regs::Swizzle::w;
    if (is_buffer()) {
        const auto buffer = regs::BufferDescriptor::from(words);
        size = {buffer.elements, 1, 1};
        buffer_address_ = buffer.address + uint64_t{buffer.first_texel} * format_.bytes();
        return;
    }
    const bool volume = descriptor_.type == regs::TextureType::three_d;
    dimensions = volume ? 3 : descriptor_.type == regs::TextureType::one_d ? 1 : 2;
    size = {descriptor_.width, descriptor_.height, volume ? descriptor_.depth : 1};
    cube = descriptor_.type == regs::TextureType::cube;
    last_level = descriptor_.last_level;
}

Resource::Level& Resource::level(uint32_t index) const {
    if (!levels_[index]) {
        const Surface surface = Surface::of(descriptor_, index, addressing_);
        levels_[index] = Level{surface, std::vector<const std::byte*>(surface.shape().depth)};
    }
    return *levels_[index];
}

std::optional<uint64_t> Resource::address_of_bytes(uint64_t offset, uint32_t bytes) const {
    if (!is_empty() && !is_buffer()) fault("an untyped access needs a buffer's descriptor");
    if (!range_fits(offset, bytes, uint64_t{size[0]} * format_.bytes())) return std::nullopt;
    return buffer_address_ + offset;
}

std::optional<uint64_t> Resource::address_of(const Position& at) const {
    if (is_empty() || at.level > last_level) return std::nullopt;
    if (is_buffer()) return address_of_bytes(uint64_t{at.x} * format_.bytes(), format_.bytes());
    const Surface& surface = level(at.level).surface;
    const SurfaceShape& shape = surface.shape();
    if (at.x >= shape.width || at.y >= shape.height || at.z >= shape.depth || at.sample >= shape.samples)
        return std::nullopt;
    return shape.address + surface.offset(at.x / format_.block_size(), at.y / format_.block_size(), at.z, at.sample);
}

Texel Resource::load(const Position& at) const {
    auto& [surface, layers] = level(at.level);
    const SurfaceShape& shape = surface.shape();
    if (!layers[at.z])
        layers[at.z] = memory_.read(shape.address + at.z * shape.layer_size,
                                    surface.size() - (shape.depth - 1) * shape.layer_size, ShaderMemory::Use::texture);
    const uint32_t shift = format_.block_size() > 1 ? 2 : 0, within = format_.block_size() - 1;
    return format_.load(layers[at.z] + surface.offset(at.x >> shift, at.y >> shift, 0, at.sample), at.x & within,
                        at.y & within);
}

Texel Resource::fetch(const Position& position) const {
    const std::optional<uint64_t> address = address_of(position);
    if (!address) return {};
    return is_buffer() ? format_.load(memory_.read(*address, format_.bytes(), ShaderMemory::Use::texture))
                       : load(position);
}

Texel Resource::texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const { return load({x, y, z, level}); }

Texel Resource::swizzled(const Texel& texel) const {
    if (!swizzles_) return texel;
    const uint32_t choices[8] = {texel[0], texel[1], texel[2], texel[3], 0, integer ? 1 : as_bits(1.0F)};
    const auto pick = [&](regs::Swizzle swizzle) { return choices[static_cast<unsigned>(swizzle)]; };
    return {pick(descriptor_.swizzle_x), pick(descriptor_.swizzle_y), pick(descriptor_.swizzle_z),
            pick(descriptor_.swizzle_w)};
}

uint64_t Descriptors::locate(Binding binding, const DescriptorTable& table, uint32_t words,
                             std::string_view kind) const {
    if (binding.bindless) {
        if (binding.set >= state_.bindless_bases.size()) fault("there is no bindless set {}", binding.set);
        return state_.bindless_bases[binding.set] + uint64_t{binding.index} * bindless_stride;
    }
    if (binding.index >= table.count) fault("it uses {} {}, and the stage has {}", kind, binding.index, table.count);
    return table.address + uint64_t{binding.index} * words * sizeof(uint32_t);
}

const uint32_t* Descriptors::words_at(uint64_t address, uint32_t count) const {
    return reinterpret_cast<const uint32_t*>(
        memory_.read(address, count * sizeof(uint32_t), ShaderMemory::Use::descriptors));
}

const Resource& Descriptors::resource_at(uint64_t address) {
    if (const auto found = resources_.find(address); found != resources_.end()) return found->second;
    const uint32_t* words = words_at(address, regs::TextureDescriptor::dwords);
    return resources_.try_emplace(address, memory_, words, state_.addressing).first->second;
}

const Resource& Descriptors::texture(Binding binding) {
    return resource_at(locate(binding, state_.textures, regs::TextureDescriptor::dwords, "texture"));
}

const Resource& Descriptors::image(Binding binding) {
    return resource_at(locate(binding, state_.images, regs::TextureDescriptor::dwords, "image"));
}

Texel Descriptors::border(const regs::SamplerDescriptor& sampler, const ElementFormat& format) const {
    const uint32_t one = format.is_integer() ? 1 : as_bits(1.0F);
    std::optional<regs::BorderColor> color;
    if (!sampler.fast_border_enable) {
        const uint64_t offset = uint64_t{sampler.border_color} * regs::BorderColor::dwords * sizeof(uint32_t);
        color = regs::BorderColor::from(words_at(state_.border_colors + offset, regs::BorderColor::dwords));
    }
    const bool white = sampler.fast_border >= regs::FastBorder::transparent_white;
    const bool opaque =
        sampler.fast_border == regs::FastBorder::opaque_black || sampler.fast_border == regs::FastBorder::opaque_white;
    Texel result{0, 0, 0, one};
    for (unsigned component = 0; component < 4; ++component) {
        if (!format.bits(component)) continue;
        result[component] = color                              ? border_component(*color, format, component)
                            : (component < 3 ? white : opaque) ? one
                                                               : 0;
    }
    return result;
}

const Sampler& Descriptors::sampler(Binding binding, const Resource& texture) {
    const uint64_t address = locate(binding, state_.samplers, regs::SamplerDescriptor::dwords, "sampler");
    const ElementFormat& format = texture.format();
    const uint64_t key = address << 9 | static_cast<unsigned>(format.format()) << 1 | format.is_srgb();
    if (const auto found = samplers_.find(key); found != samplers_.end()) return found->second;

    const auto state = regs::SamplerDescriptor::from(words_at(address, regs::SamplerDescriptor::dwords));
    if (state.reduction != regs::Reduction::average) fault("the simulator does not have minimum and maximum filters");
    Sampler sampler{
        .min_filter = filter_of(state.min),
        .mag_filter = filter_of(state.mag),
        // Despite its name, Mesa sets the second bit alone to turn mipmapping off.
        .mip_filter = state.mip_linear_near  ? MipFilter::linear
                      : state.mip_linear_far ? MipFilter::none
                                             : MipFilter::nearest,
        .wrap = {wrap_of(state.wrap_s), wrap_of(state.wrap_t), wrap_of(state.wrap_r)},
        .normalized = !state.unnormalized,
        .seamless_cube = !state.not_seamless,
        .min_lod = static_cast<float>(state.min_lod) * lod_unit,
        .max_lod = static_cast<float>(state.max_lod) * lod_unit,
        .lod_bias = static_cast<float>(state.lod_bias) * lod_unit,
        .compare = static_cast<Compare>(state.compare),
    };
    if (std::count(sampler.wrap.begin(), sampler.wrap.end(), Wrap::clamp_to_border))
        sampler.border = border(state, format);
    return samplers_.emplace(key, sampler).first->second;
}

regs::UboDescriptor Descriptors::uniform_buffer(Binding binding) {
    constexpr uint32_t words = regs::UboDescriptor::dwords;
    if (binding.bindless) return regs::UboDescriptor::from(words_at(locate(binding, {}, words, {}), words));
    // GLSL lets an index into an array of blocks be out of bounds.
    if (binding.index >= state_.uniform_buffers.size() / words) return {};
    return regs::UboDescriptor::from(&state_.uniform_buffers[size_t{binding.index} * words]);
}

}  // namespace tepui::sim::adreno
