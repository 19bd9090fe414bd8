#include "sim/nvidia/textures.h"

#include <algorithm>

#include "sim/nvidia/texture_view.h"

namespace tepui::sim::nvidia {
namespace {

constexpr unsigned sampler_shift = 20;
using Descriptor = std::array<uint32_t, 8>;

Wrap wrap_of(nv::Wrap wrap) {
    using enum Wrap;
    constexpr Wrap wraps[] = {repeat,
                              mirror,
                              clamp_to_edge,
                              clamp_to_border,
                              clamp_to_half_border,
                              mirror_once_to_edge,
                              mirror_once_to_border,
                              mirror_once_to_half_border};
    return wraps[static_cast<unsigned>(wrap)];
}

Filter filter_of(nv::Filter filter) {
    if (filter != nv::Filter::nearest && filter != nv::Filter::linear)
        fault("filter {} is not simulated", static_cast<unsigned>(filter));
    return filter == nv::Filter::linear ? Filter::linear : Filter::nearest;
}

// It is not swizzled: the driver has done that. Each channel keeps to the range of its source.
Texel border_of(const nv::TextureSampler& sampler, const TextureView& view) {
    Texel border{sampler.border_r, sampler.border_g, sampler.border_b, sampler.border_a};
    const std::array encoded{sampler.srgb_border_r, sampler.srgb_border_g, sampler.srgb_border_b};
    const Number number = view.format.texel.number;
    for (unsigned i = 0; i < 4 && !view.integer; ++i) {
        if (number == Number::srgb && i < 3 && view.sources[i] != nv::Source::a)
            border[i] = decode_channel(Number::srgb, 8, encoded[i]);
        else if (number != Number::floating)
            border[i] = as_bits(std::clamp(as_float(border[i]), number == Number::snorm ? -1.0F : 0.0F, 1.0F));
    }
    return border;
}

}  // namespace

TextureUnit::TextureUnit(Machine& machine, bool is_compute) : machine_(machine), is_compute_(is_compute) {}
TextureUnit::~TextureUnit() = default;

const TextureView* TextureUnit::view(uint32_t handle) {
    const uint32_t index = handle & low_bits(sampler_shift);
    const auto [entry, is_new] = views_.try_emplace(index);
    if (!is_new) return entry->second.get();

    const MethodState& methods = machine_.methods;
    if (!machine_.chip.is_second_generation() && !methods.enabled<nv::SelectMaxwellTextureHeaders>())
        fault("Kepler's texture headers are not simulated");
    const auto pool = is_compute_ ? nv::TexHeaderPool::unpack(methods.get<nv::ComputeTexHeaderPool>().pack())
                                  : methods.get<nv::TexHeaderPool>();
    if (index > pool.maximum_index) return nullptr;
    locate(
        [&] {
            const auto words =
                machine_.read<Descriptor>(Unit::texture_header, pool.address + sizeof(Descriptor) * index);
            const auto header = nv::TextureHeader::unpack(words);
            if (header.view_first_level <= header.view_last_level)
                entry->second = std::make_unique<TextureView>(machine_, header);
        },
        [&] { return fmt::format("texture header {}", index); });
    return entry->second.get();
}

Sampler TextureUnit::read_sampler(uint32_t index, const TextureView& view, bool& compares) const {
    const MethodState& methods = machine_.methods;
    if (!is_compute_ && methods.get<nv::SamplerBinding>().via_header) fault("linked samplers are not simulated");
    const auto pool = is_compute_ ? nv::TexSamplerPool::unpack(methods.get<nv::ComputeTexSamplerPool>().pack())
                                  : methods.get<nv::TexSamplerPool>();
    if (index > pool.maximum_index) fault("it lies beyond the pool");
    const auto from =
        nv::TextureSampler::unpack(machine_.read<Descriptor>(Unit::sampler, pool.address + sizeof(Descriptor) * index));
    if (from.mip_filter < nv::MipFilter::none) fault("it has no filter between levels");
    if (view.header.srgb && !from.srgb) fault("a sampler that does not convert from sRGB is not simulated");
    compares = from.compare;
    return {
        .min_filter = filter_of(from.min_filter),
        .mag_filter = filter_of(from.mag_filter),
        .mip_filter = static_cast<MipFilter>(static_cast<unsigned>(from.mip_filter) - 1),
        .wrap = {wrap_of(from.wrap_u), wrap_of(from.wrap_v), wrap_of(from.wrap_p)},
        // A texture with levels has no other coordinates.
        .normalized = (view.header.normalized && !from.unnormalized) || view.header.last_level > 0,
        .seamless_cube = from.cube_seams >= nv::CubeSeams::span,
        .min_lod = static_cast<float>(from.min_lod) / 256,
        .max_lod = static_cast<float>(from.max_lod) / 256,
        .lod_bias = static_cast<float>(from.lod_bias) / 256,
        .compare = static_cast<Compare>(from.compare_func),
        .border = border_of(from, view),
    };
}

const TextureUnit::Pair& TextureUnit::pair(uint32_t handle) {
    if (const auto known = pairs_.find(handle); known != pairs_.end()) return known->second;
    Pair made{view(handle)};
    if (!made.view) return pairs_[handle];
    made.sampler = locate([&] { return read_sampler(handle >> sampler_shift, *made.view, made.compares); },
                          [&] { return fmt::format("sampler {}", handle >> sampler_shift); });
    if (made.compares)
        made.sampler.border = {made.view->unswizzled(made.sampler.border)[made.view->format.depth_channel]};
    return pairs_[handle] = made;
}

Lookup TextureUnit::resolve(const Pair& pair, const TextureLookup& lookup) {
    const TextureView& view = *pair.view;
    Lookup result{lookup.position, std::min(lookup.layer, view.layers - 1), lookup.lod, lookup.offset};
    Vector3 ddx = lookup.ddx, ddy = lookup.ddy;
    if (view.cube) {
        const CubePoint point = project_onto_cube(lookup.position);
        result.position = {point.s, point.t, 0};
        result.layer = 6 * std::min(lookup.layer, view.layers / 6 - 1) + point.face;
        if (lookup.derivatives) {
            ddx = project_derivative(lookup.position, ddx);
            ddy = project_derivative(lookup.position, ddy);
        }
    }
    if (lookup.derivatives) result.lod += level_of_detail(view, pair.sampler, ddx, ddy);
    view.comparing = pair.compares;
    if (pair.compares) {
        const float reference = lookup.reference.value_or(0);
        const bool is_fixed = view.format.numbers[view.format.depth_channel] == Number::unorm;
        result.reference = is_fixed ? std::clamp(reference, 0.0F, 1.0F) : reference;
    }
    return result;
}

Channels TextureUnit::sample(const TextureLookup& lookup) {
    const Pair& bound = pair(lookup.handle);
    if (!bound.view) return {};
    const Texel result = sim::sample(*bound.view, bound.sampler, resolve(bound, lookup));
    return bound.compares ? bound.view->swizzled(result) : result;
}

Channels TextureUnit::gather(const TextureLookup& lookup, unsigned component) {
    const Pair& bound = pair(lookup.handle);
    if (!bound.view) return {};
    const auto texels = sim::gather(*bound.view, bound.sampler, resolve(bound, lookup));
    return {texels[0][component], texels[1][component], texels[2][component], texels[3][component]};
}

std::array<float, 2> TextureUnit::levels(const TextureLookup& lookup) {
    const Pair& bound = pair(lookup.handle);
    if (!bound.view) return {};
    const float lod = resolve(bound, lookup).lod;
    return {accessed_level(*bound.view, bound.sampler, lod), lod + bound.sampler.lod_bias};
}

Channels TextureUnit::fetch(const TexelAddress& address) {
    const TextureView* from = view(address.handle);
    const std::byte* data = from ? from->element(address, Unit::texture) : nullptr;
    return data ? from->load(data, address.position[0], address.position[1]) : Channels{};
}

Channels TextureUnit::query(uint32_t handle, hw::nvidia::Query query, uint32_t level) {
    const TextureView* from = view(handle);
    if (!from) return {};
    if (query == hw::nvidia::Query::texture_type) return {0, 0, SampleGrid(from->header.samples).count()};
    if (query != hw::nvidia::Query::dimension) fault("this query is not simulated");
    const auto size = [&](unsigned axis) { return minify(from->size[axis], from->first_level + level); };
    const uint32_t layers = from->cube ? from->layers / 6 : from->layers;
    return {size(0), from->dimensions == 1 ? layers : size(1), from->dimensions == 3 ? size(2) : layers,
            from->last_level - from->first_level + 1};
}

Channels TextureUnit::load(const TexelAddress& address) {
    const TextureView* from = view(address.handle);
    const std::byte* data = from ? from->element(address, Unit::shader_load) : nullptr;
    return data ? from->load(data, 0, 0) : Channels{};
}

void TextureUnit::store(const TexelAddress& address, const Channels& channels) {
    const TextureView* to = view(address.handle);
    if (std::byte* data = to ? to->element(address, Unit::shader_store) : nullptr) {
        if (to->format.is_mixed || to->format.texel.is_compressed()) fault("a shader cannot store this format");
        encode(to->format.texel, to->unswizzled(channels), data);
    }
}

std::byte* TextureUnit::element(const TexelAddress& address, unsigned size, bool write) {
    const TextureView* in = view(address.handle);
    if (!in) return nullptr;
    if (size != in->format.texel.bytes()) fault("it takes {} bytes of a texel of {}", size, in->format.texel.bytes());
    return in->element(address, write ? Unit::shader_store : Unit::shader_load);
}

}  // namespace tepui::sim::nvidia
