#include "gallium/drivers/cpu/recorder.h"

#include <algorithm>
#include <cmath>

#include "format/pack.h"
#include "gallium/drivers/cpu/deferred_clear.h"
#include "gallium/drivers/cpu/geometry/assembly.h"
#include "gallium/drivers/cpu/lower/color_output.h"
#include "gallium/drivers/cpu/lower/resources.h"
#include "gallium/drivers/cpu/lower/vertex_fetch.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

using ir::Stage;
using pipe::Dirty;

// The pixels of `within` whose centres lie in a rectangle.
Bounds intersect(const Bounds& within, double x, double y, double width, double height) {
    const auto edge = [](double at, int32_t low, int32_t high) {
        const double within_limits = std::min<double>(high + 1, std::max<double>(low, at - 0.5));  // NaN is `low`
        const auto whole = static_cast<int32_t>(within_limits);
        return whole + (whole < within_limits);
    };
    return {edge(x, within.left, within.right), edge(y, within.bottom, within.top),
            edge(x + width, within.left, within.right) - 1, edge(y + height, within.bottom, within.top) - 1};
}

Bounds intersect(const Target& target, const pipe::Rect& rect) {
    const Bounds whole{0, 0, static_cast<int32_t>(target.width) - 1, static_cast<int32_t>(target.height) - 1};
    return intersect(whole, rect.x, rect.y, rect.width, rect.height);
}

void set_channel(MaskedTexel& texel, Channel channel, uint32_t bits) {
    texel.value[channel.offset / 32] |= bits << channel.offset % 32;
    texel.mask[channel.offset / 32] |= low_bits(channel.bits) << channel.offset % 32;
}

// Depth also takes the bits that no channel has, so that clearing a whole texel can be recognised.
MaskedTexel depth_texel(const FormatInfo& format, float depth) {
    MaskedTexel texel{.mask = whole_texel(format.bytes)};
    if (format.stencil) texel.mask[format.stencil.offset / 32] &= ~(0xffU << format.stencil.offset % 32);
    // Rounded as the depth test rounds, so that a surface at the cleared depth compares equal.
    const float scaled = std::clamp(depth, 0.0F, 1.0F) * static_cast<float>(low_bits(format.depth.bits));
    set_channel(texel, format.depth,
                format.depth.kind == ChannelKind::floating ? std::bit_cast<uint32_t>(depth) : std::lrint(scaled));
    return texel;
}

MaskedTexel stencil_texel(const FormatInfo& format, uint8_t stencil, MaskedTexel texel = {}) {
    set_channel(texel, format.stencil, stencil);
    return texel;
}

template <class Index, class Add>
void split_at_restarts(const std::byte* indices, uint32_t first, uint32_t end, uint32_t restart, Add add) {
    for (uint32_t i = first; i < end; ++i) {
        Index index;
        std::memcpy(&index, indices + size_t{i} * sizeof(Index), sizeof(Index));
        if (index == restart) add(std::exchange(first, i + 1), i);
    }
    add(first, end);
}

}  // namespace

void Recorder::set_framebuffer(const pipe::Framebuffer& framebuffer) {
    framebuffer_ = framebuffer;
    Target& target = scene_.target = {.width = framebuffer.width,
                                      .height = framebuffer.height,
                                      .layers = framebuffer.layers,
                                      .samples = framebuffer.samples,
                                      .depth = format_info(framebuffer.depth.format).depth,
                                      .columns = divide_up(framebuffer.width, tile_size),
                                      .rows = divide_up(framebuffer.height, tile_size)};
    const auto attach = [&](uint32_t surface, const pipe::Attachment& attachment) {
        if (!attachment.texture) return;
        Texture& texture = own(*attachment.texture);
        const bool same_tiles = texture.desc().width == target.width && texture.desc().height == target.height;
        target.surfaces[surface] = {&texture, same_tiles ? texture.deferred_clear() : nullptr, attachment.level,
                                    attachment.first_layer, format_info(attachment.format).bytes};
    };
    for (uint32_t i = 0; i < ir::max_color_targets; ++i) attach(i, framebuffer.colors[i]);
    attach(depth_surface, framebuffer.depth);
    attach(stencil_surface_of(framebuffer), framebuffer.stencil);
    invalidate();
}

uint32_t Recorder::surfaces_of(pipe::Aspects aspects) const {
    uint32_t kept = ~aspects.bits & pipe::Aspects::colors;
    const auto keep = [&](const pipe::Attachment& attachment, uint32_t surface, uint32_t aspect) {
        if (!attachment.texture) return;
        const FormatInfo& format = format_info(attachment.format);
        const bool hides_other = format.depth && format.stencil && framebuffer_.depth != framebuffer_.stencil;
        if (hides_other || !(aspects.bits & aspect)) kept |= 1U << surface;
    };
    keep(framebuffer_.depth, depth_surface, pipe::Aspects::depth);
    keep(framebuffer_.stencil, stencil_surface_of(framebuffer_), pipe::Aspects::stencil);
    return ~kept & low_bits(surface_count);
}

void Recorder::clear(pipe::Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) {
    const Target& target = scene_.target;
    Clear clear{.bounds = intersect(target, rect)};
    if (clear.bounds.empty()) return;
    for (const unsigned i : SetBits(aspects.bits & pipe::Aspects::colors)) {
        if (!framebuffer_.colors[i].texture) continue;
        const FormatInfo& format = format_info(framebuffer_.colors[i].format);
        pack_color(format, values.colors[i], reinterpret_cast<std::byte*>(clear.texels[i].value.data()));
        clear.texels[i].mask = whole_texel(format.bytes);
    }
    if ((aspects.bits & pipe::Aspects::depth) && framebuffer_.depth.texture)
        clear.texels[depth_surface] = depth_texel(format_info(framebuffer_.depth.format), values.depth);
    if ((aspects.bits & pipe::Aspects::stencil) && framebuffer_.stencil.texture) {
        MaskedTexel& texel = clear.texels[stencil_surface_of(framebuffer_)];
        texel = stencil_texel(format_info(framebuffer_.stencil.format), values.stencil, texel);
    }

    const bool may_defer = scene_.calls.empty() && clear.bounds.left == 0 && clear.bounds.bottom == 0 &&
                           clear.bounds.right + 1U == target.width && clear.bounds.top + 1U == target.height;
    bool any_left = false;
    for (uint32_t i = 0; i < surface_count; ++i) {
        MaskedTexel& texel = clear.texels[i];
        DeferredClear* const deferred = target.surfaces[i].deferred_clear;
        if (texel && deferred && may_defer && deferred->clear(texel)) texel = {};
        if (texel && deferred) deferred->spoil(texel.mask);
        any_left |= static_cast<bool>(texel);
    }
    if (any_left) scene_.calls.push_back({.clear = scene_.arena.make<Clear>(clear)});
    if (may_defer) invalidate();
}

void Recorder::draw(const pipe::DrawState& state, Dirty dirty, const pipe::Draw& draw, Counters* counters,
                    bool counts_samples) {
    stale_ |= std::exchange(last_state_, &state) == &state ? dirty.bits : Dirty::all;
    if (std::exchange(counts_samples_, counts_samples) != counts_samples) stale_ |= Dirty::blend;
    if (!find_elements(draw)) return;
    // Most of what follows depends on the program too.
    const bool clips = state.rasterizer.clip_distances != 0;
    if (stale_ & Dirty::program) stale_ |= Dirty::all & ~(clips ? 0U : Dirty::rasterizer | Dirty::viewport);
    update(state, {stale_});
    stale_ = 0;

    if (!call_.fragment_kernel && !call_.feedback && !counters && !call_.program->writes_memory) return;
    call_.first_instance = draw.first_instance;
    call_.counters = counters;
    scene_.ordered |= call_.feedback || state.rasterizer.line_stipple != 0xffff;
    scene_.calls.push_back(call_);
    if (scene_.calls.size() + 2 < scene_.calls.capacity()) claim(&scene_.calls.back() + 2, sizeof(Call));
    claim(static_cast<std::byte*>(scene_.arena.allocate(0, 1)) + 512, 384);
}

// Whether there is any primitive.
bool Recorder::find_elements(const pipe::Draw& draw) {
    Elements& elements =
        call_.elements = {.primitive = draw.primitive, .base_vertex = draw.base_vertex, .instances = draw.instances};
    uint64_t end = uint64_t{draw.first} + draw.count;
    if (draw.indices) {
        const Buffer& buffer = own(*draw.indices);
        if (draw.index_offset >= buffer.size()) return false;
        scene_.retain(buffer.memory);
        elements.index_size = draw.index_size;
        elements.indices = buffer.memory->data() + draw.index_offset;
        end = std::min(end, (buffer.size() - draw.index_offset) / draw.index_size);
    }
    const auto last = static_cast<uint32_t>(std::clamp<uint64_t>(end, draw.first, UINT32_MAX));

    segments_.clear();
    const auto add = [&](uint32_t from, uint32_t to) {
        const uint32_t primitives = count_primitives(draw.primitive, to - from);
        if (primitives != 0) segments_.push_back({from, to - from, elements.primitives});
        elements.primitives += primitives;
    };
    switch (draw.restart ? elements.index_size : 0) {
    case 1: split_at_restarts<uint8_t>(elements.indices, draw.first, last, draw.restart_index, add); break;
    case 2: split_at_restarts<uint16_t>(elements.indices, draw.first, last, draw.restart_index, add); break;
    case 4: split_at_restarts<uint32_t>(elements.indices, draw.first, last, draw.restart_index, add); break;
    default: add(draw.first, last);
    }
    elements.segments = scene_.arena.copy(segments_);
    return call_.primitive_count() != 0;
}

void Recorder::update(const pipe::DrawState& state, Dirty dirty) {
    const auto& program = static_cast<const Program&>(*state.program);
    if (dirty.any(Dirty::program)) {
        scene_.retain(state.program);
        call_.program = &program;
        call_.geometry_kernel = nullptr;
    }
    // Whether the stage needs another kernel on account of its bindings.
    const auto rebind = [&](Stage stage, BindingKey& key, StageArguments& arguments) {
        bind(program.usage[stage], state.bindings[stage], dirty, key, arguments);
        const passes::Usage& usage = program.usage[stage];
        return dirty.any(Dirty::program) || (dirty.any(Dirty::textures) && (usage.textures | usage.images) != 0);
    };
    if (rebind(Stage::vertex, vertex_key_.bindings, call_.vertex_arguments) || dirty.any(Dirty::attributes)) {
        update_key(vertex_key_, program, state);
        call_.vertex_kernel = &program.vertex_kernel(vertex_key_);
    }
    if (program.has(Stage::geometry) && rebind(Stage::geometry, geometry_key_, call_.geometry_arguments))
        call_.geometry_kernel = &program.geometry_kernel(geometry_key_);
    if (dirty.any(Dirty::attributes)) update_attributes(state);
    if (dirty.any(Dirty::rasterizer | Dirty::viewport)) update_raster(state);
    if (rebind(Stage::fragment, fragment_key_.bindings, call_.fragment_arguments.stage) ||
        dirty.any(Dirty::rasterizer | Dirty::viewport | Dirty::depth_stencil | Dirty::blend))
        update_fragment(state);
    if (dirty.any(Dirty::feedback)) update_feedback(state.feedback);
}

void Recorder::retain(const pipe::BufferRange& range, bool for_writing) {
    if (!range.buffer) return;
    Buffer& buffer = own(*range.buffer);
    scene_.retain(buffer.memory);
    if (for_writing) buffer.defined_end = buffer.size();
}

void Recorder::retain(const pipe::TextureView& view, bool for_writing) {
    retain(view.texels, for_writing);
    if (!view.texture) return;
    scene_.retain(view.texture);
    own(*view.texture).settle(for_writing);
    if (for_writing) scene_.images.push_back({&own(*view.texture), view.first_level, view.first_layer, view.layers});
}

void Recorder::bind(const passes::Usage& usage, const pipe::Bindings& bindings, Dirty dirty, BindingKey& key,
                    StageArguments& arguments) {
    arguments.endless = &endless_;
    if (dirty.any(Dirty::constants)) {
        const std::span copy = scene_.arena.array<uint32_t>(bindings.constants.size() + constants_padding / 4);
        std::ranges::copy(bindings.constants, copy.begin());
        scene_.held_bytes += copy.size_bytes();
        arguments.constants = copy.data();
        arguments.constants_size = static_cast<uint32_t>(bindings.constants.size_bytes());
    }
    if (!dirty.any(Dirty::buffers | Dirty::textures)) return;
    for (const unsigned i : SetBits(usage.uniform_buffers)) retain(bindings.uniform_buffers[i], false);
    for (const unsigned i : SetBits(usage.storage_buffers)) retain(bindings.storage_buffers[i], true);
    for (const unsigned i : SetBits(usage.textures)) retain(bindings.textures[i], false);
    for (const unsigned i : SetBits(usage.images)) retain(bindings.images[i], true);
    if (dirty.any(Dirty::textures)) key.update(usage, bindings);
    auto* const table = static_cast<std::byte*>(scene_.arena.allocate(key.table_size(), 16));
    key.fill_table(bindings, table);
    arguments.table = table;
}

void Recorder::update_attributes(const pipe::DrawState& state) {
    const uint32_t used = call_.program->attributes;
    const std::span descriptors = scene_.arena.array<VertexDescriptor>(std::bit_width(used));
    const std::span divisors = scene_.arena.array<uint32_t>(descriptors.size());
    for (const unsigned i : SetBits(used)) {
        const pipe::VertexAttribute& attribute = state.attributes[i];
        if (attribute.buffer) scene_.retain(own(*attribute.buffer).memory);
        descriptors[i] = describe_attribute(attribute);
        divisors[i] = attribute.divisor;
    }
    call_.attributes = descriptors.data();
    call_.divisors = divisors.data();
}

void Recorder::update_raster(const pipe::DrawState& state) {
    const pipe::Viewport& view = state.viewport;
    RasterState& raster = *scene_.arena.make<RasterState>();
    raster.state = state.rasterizer;
    raster.projection = {{view.width / 2, view.height / 2, (view.far - view.near) / 2},
                         {view.x + view.width / 2, view.y + view.height / 2, (view.far + view.near) / 2}};
    raster.scissor = intersect(scene_.target, state.scissor);
    raster.viewport = intersect(raster.scissor, view.x, view.y, view.width, view.height);
    const uint32_t planes = (raster.state.depth_clamp ? 0 : outcode::near_far) |
                            (raster.state.clip_distances & call_.program->clip_distances) << outcode::first_distance;
    raster.reject_codes = planes | outcode::sides;
    raster.clip_codes = planes | outcode::guard_band;
    raster.multisample = framebuffer_.samples > 1 && raster.state.multisample;
    // Two steps of the format, as rounding can swallow one.
    const Channel depth = scene_.target.depth;
    if (depth.kind == ChannelKind::unorm) raster.depth_resolution = 2 / static_cast<float>(low_bits(depth.bits));
    call_.raster = &raster;
}

void Recorder::update_fragment(const pipe::DrawState& state) {
    const Program& program = *call_.program;
    update_key(fragment_key_, program, state, framebuffer_, counts_samples_);
    const FragmentKey& key = fragment_key_;
    update_surface_masks(key);
    const bool visible = call_.writes != 0 || counts_samples_ || program.usage[Stage::fragment].writes_memory;
    const bool rasterized = !state.rasterizer.discard && !call_.raster->scissor.empty();
    call_.fragment_kernel = visible && rasterized ? &program.fragment_kernel(key) : nullptr;
    call_.per_sample = key.per_sample;
    const DepthStencilKey& tests = key.depth_stencil;
    const passes::Usage& usage = program.usage[Stage::fragment];
    call_.keeps_nearer = tests.depth_compare <= pipe::Compare::less_equal;
    call_.skips_if_hidden =
        call_.keeps_nearer && !tests.writes_on_failure() && !usage.writes_memory && !usage.outputs[ir::target::depth];

    FragmentArguments& arguments = call_.fragment_arguments;
    const auto values_of = [](const pipe::StencilFace& face) {
        return StencilValues{face.reference, face.compare_mask, face.write_mask};
    };
    arguments.blend_constant = state.blend.constant;
    arguments.stencil = {values_of(state.depth_stencil.front), values_of(state.depth_stencil.back)};
    arguments.min_depth = state.rasterizer.depth_clamp ? std::min(state.viewport.near, state.viewport.far) : 0;
    arguments.max_depth = state.rasterizer.depth_clamp ? std::max(state.viewport.near, state.viewport.far) : 1;
    arguments.sample_mask = state.blend.sample_mask;
}

void Recorder::update_surface_masks(const FragmentKey& key) {
    call_.uses = call_.writes = call_.replaces = 0;
    const auto use = [&](uint32_t surface, bool writes, const TexelBits& bits) {
        call_.uses |= 1U << surface;
        if (!writes) return;
        call_.writes |= 1U << surface;
        if (DeferredClear* deferred = scene_.target.surfaces[surface].deferred_clear) deferred->spoil(bits);
    };
    const DepthStencilKey& tests = key.depth_stencil;
    if (tests.depth_format != Format::none)
        use(depth_surface, tests.depth_write, depth_texel(format_info(tests.depth_format), 0).mask);
    if (tests.stencil_format != Format::none)
        use(tests.stencil_surface, tests.writes_stencil(), stencil_texel(format_info(tests.stencil_format), 0).mask);

    const passes::Usage& usage = call_.program->usage[Stage::fragment];
    const bool keeps_every_sample = !tests.tests() && !usage.discards && !usage.outputs[ir::target::sample_mask] &&
                                    !key.alpha_to_coverage && !key.masks_samples;
    for (const unsigned i : SetBits(call_.program->color_outputs)) {
        if (key.formats[i] == Format::none) continue;
        use(i, true, whole_texel(sizeof(TexelBits)));
        if (keeps_every_sample && !reads_destination(key.formats[i], key.blends[i])) call_.replaces |= 1U << i;
    }
}

void Recorder::update_feedback(const pipe::Feedback& feedback) {
    call_.feedback = nullptr;
    if (!feedback.counter) return;
    retain(pipe::BufferRange{feedback.counter}, true);
    FeedbackTarget& target = *scene_.arena.make<FeedbackTarget>();
    target.vertices_written = reinterpret_cast<uint32_t*>(own(*feedback.counter).memory->data());
    target.capacity = UINT32_MAX;
    for (uint32_t i = 0; i < ir::max_feedback_buffers; ++i) {
        const uint32_t stride = call_.program->source.feedback_strides[i];
        if (stride == 0) continue;
        const pipe::BufferRange& range = feedback.buffers[i];
        retain(range, true);
        const bool usable = range.buffer && range.offset <= range.buffer->size();
        const size_t size = usable ? std::min(range.size, range.buffer->size() - range.offset) : 0;
        if (usable) target.buffers[i] = own(*range.buffer).memory->data() + range.offset;
        target.capacity = std::min(target.capacity, static_cast<uint32_t>(size / stride));
    }
    call_.feedback = &target;
}

}  // namespace tepui::cpu
