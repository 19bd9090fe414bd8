#include "gallium/auxiliary/copier.h"

#include <algorithm>

#include "compiler/ir/texture.h"
#include "compiler/passes/passes.h"
#include "gallium/auxiliary/blit_shaders.h"
#include "gallium/auxiliary/blitter.h"
#include "gallium/auxiliary/texel_code.h"
#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

using namespace ir;

struct Key {
    Format to, from;  // none for colours
    Dimension source;
    bool layered;

    bool operator==(const Key&) const = default;
};

Format unless_color(Format format) { return format_info(format).is_color() ? Format::none : format; }

// The constants are the distance from the destination to the source, and the source's first layer.
Results fetch(Builder& builder, const Key& key, uint8_t entry, ScalarKind kind) {
    const auto system = [&](SystemValue which) {
        return builder.emit(Op::load_system, {}, static_cast<uint64_t>(which))[0];
    };
    const Results distance = builder.emit(Op::load_constant, {builder.constant(0)}, 0, 3);
    const auto moved = [&](SystemValue axis, uint32_t i) {
        return truncate_to_int(Float(builder, system(axis))) + Int(builder, distance[i]);
    };
    const Value layer = key.layered ? builder.emit(Op::load_input, {}, slot::generic)[0] : builder.constant(0);
    const Int z = Int(builder, layer) + Int(builder, distance[2]);

    const TextureAccess access{entry, key.source, kind, key.source != Dimension::d3};
    TextureOperands operands{
        .coordinates = {moved(SystemValue::frag_x, 0), moved(SystemValue::frag_y, 1), Value::none},
        .level = key.source == Dimension::multisample ? system(SystemValue::sample_id) : builder.constant(0)};
    (access.array ? operands.layer : operands.coordinates[2]) = z;
    const std::vector<Value> packed = pack_operands(Op::fetch, access, operands);
    return builder.emit(Op::fetch, std::span<const Value>(packed), access.pack(), 4);
}

Words read_bits(Builder& builder, const Key& key) {
    Words words;
    if (key.from == Format::none) {
        const Results texel = fetch(builder, key, 0, ScalarKind::unsigned_integer);
        for (uint32_t i = 0; i < words.size(); ++i) words[i] = UInt(builder, texel[i]);
        return words;
    }
    words.fill(UInt(builder, 0U));
    const FormatInfo& format = format_info(key.from);
    if (format.depth) {
        const Float depth(builder, fetch(builder, key, 0, ScalarKind::floating)[0]);
        const auto one = static_cast<float>(low_bits(format.depth.bits));
        words[0] = format.depth.kind == ChannelKind::unorm ? round_to_int(depth * one).as<UInt>() : depth.as<UInt>();
    }
    if (format.stencil) {
        const UInt stencil(builder, fetch(builder, key, 1, ScalarKind::unsigned_integer)[0]);
        UInt& word = words[format.stencil.offset / 32];
        word = word | stencil << format.stencil.offset % 32U;
    }
    return words;
}

// n / (2^b - 1) is n / 2^b + n / 2^2b + ..., whose first terms are exact where a GPU's division is not.
Float unpack_depth(Channel channel, UInt word) {
    if (channel.kind != ChannelKind::unorm) return word.as<Float>();
    const float step = 1 / static_cast<float>(1U << channel.bits);
    const Float first = to_float(word & low_bits(channel.bits)) * step;
    return first + first * step;
}

void write_bits(Builder& builder, const Key& key, const Words& words) {
    if (key.to == Format::none) {
        for (uint32_t i = 0; i < words.size(); ++i) builder.emit(Op::store_output, {words[i]}, target::color + i);
        return;
    }
    const FormatInfo& format = format_info(key.to);
    if (format.depth) builder.emit(Op::store_output, {unpack_depth(format.depth, words[0])}, target::depth);
    if (format.stencil) {
        const UInt stencil = words[format.stencil.offset / 32] >> format.stencil.offset % 32U & 0xffU;
        builder.emit(Op::store_output, {stencil}, target::stencil);
    }
}

Program make_program(const Key& key) {
    Shader fragment{.stage = Stage::fragment, .per_sample = key.source == Dimension::multisample};
    fragment.inputs[slot::generic].interpolation = Interpolation::flat;
    {
        Builder builder(fragment.function);
        builder.exact = true;
        write_bits(builder, key, read_bits(builder, key));
    }
    passes::optimize(fragment.function);
    Program program;
    program.shaders[Stage::vertex] = make_cover_shader(key.layered);
    program.shaders[Stage::fragment] = std::move(fragment);
    return program;
}

// The driver holds on to memory, not to textures, so a reference that owns nothing will do.
std::shared_ptr<pipe::Texture> borrow(pipe::Texture& texture) { return {std::shared_ptr<void>(), &texture}; }

pipe::Framebuffer framebuffer_for(pipe::Texture& texture, uint32_t level, uint32_t first_layer, uint32_t layers) {
    const pipe::TextureDesc& desc = texture.desc();
    const FormatInfo& format = format_info(desc.format);
    const pipe::Attachment image{borrow(texture), format.is_color() ? bits_format(desc.format) : desc.format,
                                 static_cast<uint8_t>(level), first_layer};
    pipe::Framebuffer framebuffer{.width = minify(desc.width, level),
                                  .height = minify(desc.height, level),
                                  .layers = layers,
                                  .samples = desc.samples};
    if (format.is_color()) framebuffer.colors[0] = image;
    if (format.depth) framebuffer.depth = image;
    if (format.stencil) framebuffer.stencil = image;
    return framebuffer;
}

}  // namespace

Format bits_format(Format format) {
    switch (format_info(format).bytes) {
    case 1: return Format::r8_uint;
    case 2: return Format::r16_uint;
    case 4: return Format::r32_uint;
    case 8: return Format::rg32_uint;
    default: return Format::rgba32_uint;
    }
}

struct Copier::State {
    pipe::DrawState draw{
        .depth_stencil = {.depth_test = true,
                          .depth_write = true,
                          .depth_compare = pipe::Compare::always,
                          .stencil_test = true,
                          .front = {.pass = pipe::StencilOp::replace},
                          .back = {.pass = pipe::StencilOp::replace}},
        .counted = false,
    };
    std::vector<std::pair<Key, std::shared_ptr<pipe::Program>>> programs;
};

Copier::Copier(pipe::Device& device, pipe::Context& context) : device_(device), context_(context) {}

Copier::~Copier() = default;

void Copier::copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from,
                  uint32_t from_level, const pipe::Box& from_box) {
    if (from_box.width == 0 || from_box.height == 0 || from_box.depth == 0) return;
    const pipe::TextureDesc& source = from.desc();
    const Key key{unless_color(to.desc().format), unless_color(source.format),
                  source.samples > 1                  ? Dimension::multisample
                  : source.dimension == Dimension::d3 ? Dimension::d3
                                                      : Dimension::d2,
                  from_box.depth > 1};
    if (!state_) state_ = std::make_unique<State>();
    auto& programs = state_->programs;
    auto found = std::ranges::find(programs, key, [](const auto& entry) { return entry.first; });
    if (found == programs.end()) found = programs.emplace(found, key, device_.create_program(make_program(key)));

    pipe::RenderPass pass{.framebuffer = framebuffer_for(to, to_level, to_box.z, from_box.depth)};
    const pipe::Framebuffer& framebuffer = pass.framebuffer;
    if (from_box.width == framebuffer.width && from_box.height == framebuffer.height)
        pass.discard = {pipe::Aspects::all};
    pipe::DrawState& state = state_->draw;
    state.program = found->second;
    state.viewport = {.width = static_cast<float>(framebuffer.width), .height = static_cast<float>(framebuffer.height)};
    state.scissor = std::bit_cast<pipe::Rect>(std::array{to_box.x, to_box.y, from_box.width, from_box.height});
    const uint32_t distance[] = {from_box.x - to_box.x, from_box.y - to_box.y, from_box.z};
    pipe::Bindings& bindings = state.bindings[Stage::fragment];
    bindings.constants = distance;
    for (const bool stencil : {false, true}) {
        bindings.textures[stencil] = {.texture = borrow(from),
                                      .format = key.from == Format::none ? bits_format(source.format) : source.format,
                                      .read_stencil = stencil,
                                      .first_level = static_cast<uint8_t>(from_level),
                                      .layers = source.depth};
    }
    draw_pass(context_, pass, [&] { context_.draw(state, {}, {.count = 3, .instances = from_box.depth}); });
}

}  // namespace tepui::aux
