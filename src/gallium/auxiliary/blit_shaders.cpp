#include "gallium/auxiliary/blit_shaders.h"

#include "compiler/ir/expression.h"
#include "compiler/ir/texture.h"
#include "compiler/passes/passes.h"
#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

using namespace ir;
using Source = BlitShaderKey::Source;
using Texel = std::array<Value, 4>;

template <class E>
E system_value(Builder& builder, SystemValue which) {
    return E(builder, builder.emit(Op::load_system, {}, static_cast<uint64_t>(which))[0]);
}

Float constant_at(Builder& builder, size_t offset) {
    return {builder, builder.emit(Op::load_constant, {builder.constant(offset)})[0]};
}

void output(Builder& builder, uint32_t slot, Value value) { builder.emit(Op::store_output, {value}, slot); }

void build_vertex(Builder& builder, const BlitShaderKey& key) {
    const auto vertex = system_value<Int>(builder, SystemValue::vertex_id);
    output(builder, slot::position, to_float(((vertex & 1) << 2) - 1));
    output(builder, slot::position + 1, to_float(((vertex & 2) << 1) - 1));
    output(builder, slot::position + 2, Float(builder, 0.0F));
    output(builder, slot::position + 3, Float(builder, 1.0F));
    if (!key.layered) return;
    for (const uint32_t slot : {slot::layer, slot::generic})
        output(builder, slot, system_value<Int>(builder, SystemValue::instance_id));
}

Float coordinate(Builder& builder, SystemValue position, size_t axis) {
    // With a fragment for each sample, the position is the sample's.
    const Float center = floor(system_value<Float>(builder, position)) + 0.5F;
    const auto field = [&](size_t offset) { return constant_at(builder, axis + offset); };
    return fma(center - field(offsetof(BlitConstants::Axis, start)), field(offsetof(BlitConstants::Axis, step)),
               field(offsetof(BlitConstants::Axis, source)));
}

Texel access_texture(Builder& builder, Op op, const TextureAccess& access, const TextureOperands& operands) {
    const std::vector<Value> packed = pack_operands(op, access, operands);
    const Results texel = builder.emit(op, std::span<const Value>(packed), access.pack(), 4);
    return {texel[0], texel[1], texel[2], texel[3]};
}

Texel read_source(Builder& builder, const BlitShaderKey& key, uint8_t entry, ScalarKind kind) {
    const Float x = coordinate(builder, SystemValue::frag_x, offsetof(BlitConstants, x));
    const Float y = coordinate(builder, SystemValue::frag_y, offsetof(BlitConstants, y));
    if (key.source == Source::plane || key.source == Source::volume) {
        const bool volume = key.source == Source::volume;
        const Value z = volume ? constant_at(builder, offsetof(BlitConstants, z)).value : Value::none;
        return access_texture(builder, Op::sample_level, {entry, volume ? Dimension::d3 : Dimension::d2, kind},
                              {.coordinates = {x, y, z}, .level = Float(builder, 0.0F)});
    }

    const auto fetch = [&](Value sample) {
        return access_texture(builder, Op::fetch, {entry, Dimension::multisample, kind},
                              {.coordinates = {truncate_to_int(x), truncate_to_int(y), Value::none}, .level = sample});
    };
    if (key.source == Source::same_sample) return fetch(system_value<Int>(builder, SystemValue::sample_id));
    if (key.source == Source::first_sample) return fetch(builder.constant(0));
    // Summing in pairs keeps the mean of equal samples exact.
    std::vector<Texel> sums;
    for (uint32_t sample = 0; sample < key.samples; ++sample) sums.push_back(fetch(builder.constant(sample)));
    for (size_t half = sums.size() / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; ++i)
            for (size_t c = 0; c < 4; ++c) sums[i][c] = Float(builder, sums[i][c]) + Float(builder, sums[i + half][c]);
    for (Value& sum : sums[0]) sum = Float(builder, sum) * (1.0F / static_cast<float>(key.samples));
    return sums[0];
}

void build_fragment(Builder& builder, const BlitShaderKey& key) {
    for (const unsigned i : SetBits(key.colors)) {
        const Texel texel = key.source == Source::constants ? Texel{} : read_source(builder, key, 0, key.kind);
        for (uint32_t c = 0; c < 4; ++c) {
            const uint32_t word = 4 * i + c;
            output(builder, target::color + word,
                   key.source == Source::constants ? constant_at(builder, size_t{4} * word) : texel[c]);
        }
    }
    if (key.depth) output(builder, target::depth, read_source(builder, key, 0, ScalarKind::floating)[0]);
    if (key.stencil) output(builder, target::stencil, read_source(builder, key, 1, ScalarKind::unsigned_integer)[0]);
}

void build_yuv(Builder& builder, const BlitShaderKey& /*key*/) {
    const auto word = [&](size_t array, size_t index) { return constant_at(builder, array + sizeof(float) * index); };
    Texel yuva;
    for (uint8_t i = 0; i < 4; ++i) {
        const Float x = system_value<Float>(builder, SystemValue::frag_x) * word(offsetof(YuvConstants, scales), 2 * i);
        const Float y =
            system_value<Float>(builder, SystemValue::frag_y) * word(offsetof(YuvConstants, scales), 2 * i + 1);
        yuva[i] = access_texture(builder, Op::sample_level, {i, Dimension::d2, ScalarKind::floating},
                                 {.coordinates = {x, y, Value::none}, .level = Float(builder, 0.0F)})[0];
    }
    for (uint32_t c = 0; c < 3; ++c) {
        const auto factor = [&](size_t column) { return word(offsetof(YuvConstants, matrix), 4 * c + column); };
        const auto term = [&](size_t column, Float sum) {
            return fma(Float(builder, yuva[column]), factor(column), sum);
        };
        output(builder, target::color + c, term(0, term(1, term(2, factor(3)))));
    }
    output(builder, target::color + 3, yuva[3]);
}

Shader make_shader(Stage stage, const BlitShaderKey& key,
                   void (*fragment)(Builder&, const BlitShaderKey&) = build_fragment) {
    Shader shader{.stage = stage, .per_sample = stage == Stage::fragment && key.source == Source::same_sample};
    {
        Builder builder(shader.function);
        (stage == Stage::vertex ? build_vertex : fragment)(builder, key);
    }
    passes::optimize(shader.function);
    return shader;
}

}  // namespace

Shader make_cover_shader(bool layered) { return make_shader(Stage::vertex, {.layered = layered}); }

Program make_blit_program(const BlitShaderKey& key) {
    Program program;
    for (const Stage stage : {Stage::vertex, Stage::fragment}) program.shaders[stage] = make_shader(stage, key);
    return program;
}

Program make_yuv_program() {
    Program program;
    for (const Stage stage : {Stage::vertex, Stage::fragment})
        program.shaders[stage] = make_shader(stage, {}, build_yuv);
    return program;
}

}  // namespace tepui::aux
