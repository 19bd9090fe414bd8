// Category 5: textures, and what works across a quad.
#include <algorithm>
#include <bit>
#include <cmath>

#include "hw/adreno/statistics.h"
#include "sim/adreno/shader/issue.h"
#include "sim/adreno/shader/numbers.h"

namespace tepui::sim::adreno {
namespace {

using hw::adreno::Form;
using hw::adreno::Instruction;
using hw::adreno::Opcode;
using hw::adreno::Type;

constexpr LaneMask first_of_each_quad = 0x1111111111111111;

class TextureUnit {
public:
    explicit TextureUnit(Issue& issue) : issue_(issue), i_(issue.instruction), form_(info(i_.opcode).form) {}

    void run() {
        // The pair dsxpp.1 and dsxpp.1.p is one operation, whose result the second delivers.
        if (form_ == Form::texture_cache || (form_ == Form::quad_untyped && !i_.projected)) return;
        if (i_.dst.value >= hw::adreno::no_register) return;  // only warms the descriptor cache
        if (samples_one_of_quad()) issue_.lanes &= first_of_each_quad << (index_from(Opcode::samgp0));
        if (!issue_.lanes) return;

        issue_.begin(Completion::sy);
        read_sources();
        if (form_ == Form::sample || form_ == Form::fetch || form_ == Form::query)
            access_textures();
        else
            for (const unsigned lane : SetBits(issue_.lanes)) put(lane, across_lanes(lane));
        write_results();
        issue_.hold_sources();
    }

    // The instruction stands for a prefetch, whose coordinates are varyings.
    void prefetch(unsigned location) {
        const Launch& launch = issue_.wave.launch;
        issue_.begin(Completion::sy);
        for (unsigned axis = 0; axis < 2; ++axis)
            launch.varyings->interpolate(location + axis, *launch.prefetch_i, *launch.prefetch_j, first_[axis]);
        access_textures();
        write_results();
    }

private:
    unsigned index_from(Opcode first) const { return static_cast<unsigned>(i_.opcode) - static_cast<unsigned>(first); }
    bool samples_one_of_quad() const { return index_from(Opcode::samgp0) < 4; }
    bool gathers() const { return index_from(Opcode::gather4r) < 4; }
    bool fetches() const { return index_from(Opcode::isam) <= 2; }
    unsigned axes() const { return i_.is_3d ? 3 : 2; }

    void read_sources() {
        const bool shuffles = form_ == Form::broadcast || form_ == Form::quad_shuffle;
        const bool floats = !fetches() && form_ != Form::query && i_.opcode != Opcode::rgetpos;
        for (unsigned n = 0; n < 2; ++n) {
            for (unsigned component = 0; i_.src[n] && component < src_extent(i_, n); ++component) {
                Lanes& values = (n == 0 ? first_.data() : second_.data())[component];
                values = issue_.read(i_.src[n], component);
                if (!i_.src[n].half || shuffles) continue;
                const bool is_offset = n == 1 && i_.has_offsets && component < axes();
                for (uint32_t& value : values)
                    value = floats && !is_offset ? widen_half(value) : sign_extend(value, 16);
            }
        }
    }

    void put(unsigned lane, const Texel& texel) {
        for (unsigned component = 0; component < 4; ++component) results_[component][lane] = texel[component];
    }

    void write_results() {
        const bool narrows = i_.type == Type::f16 && form_ != Form::broadcast && form_ != Form::quad_shuffle;
        for (const unsigned component : SetBits(i_.write_mask)) {
            Lanes& values = results_[component];
            if (narrows)
                for (const unsigned lane : SetBits(issue_.lanes))
                    values[lane] = narrow_to_half(values[lane], hw::adreno::Rounding::even);
            issue_.write(i_.dst, component, values);
        }
    }

    // Without a texture

    Texel differences(unsigned from, unsigned to) const {
        Texel result{};
        for (const unsigned component : SetBits(i_.write_mask))
            result[component] = as_bits(as_float(first_[component][to]) - as_float(first_[component][from]));
        return result;
    }

    Texel across_lanes(unsigned lane) const {
        const unsigned quad = lane & ~3U;
        const ShaderState& state = issue_.stage.state;
        switch (i_.opcode) {
        case Opcode::dsx: return differences(quad, quad + 1);
        case Opcode::dsy: return differences(quad, quad + 2);
        case Opcode::dsxpp: return differences(lane & ~1U, lane | 1);
        case Opcode::dsypp: return differences(lane & ~2U, lane | 2);
        case Opcode::quad_shuffle_brcst: return {first_[0][quad + second_[0][lane] % 4]};
        case Opcode::quad_shuffle_horiz: return {first_[0][lane ^ 1]};
        case Opcode::quad_shuffle_vert: return {first_[0][lane ^ 2]};
        case Opcode::quad_shuffle_diag: return {first_[0][lane ^ 3]};
        case Opcode::rgetinfo: return {state.samples, state.samples, state.samples, state.samples};
        case Opcode::rgetpos: {
            // From the pixel's centre.
            const auto& position = state.sample_positions[first_[0][lane] % state.sample_positions.size()];
            return {as_bits(position[0] - 0.5F), as_bits(position[1] - 0.5F)};
        }
        default: fault("the simulator does not have this instruction");
        }
    }

    // With one

    // Lanes that name the same descriptors go together.
    void access_textures() {
        std::array<Lanes, 2> indices;
        indices[0].fill(i_.texture);
        indices[1].fill(i_.sampler);
        uint32_t sampler_set = i_.base;
        if (i_.uses_a1) {
            const uint32_t a1 = issue_.read_uniform(hw::adreno::gpr(hw::adreno::a1, true), "the descriptor");
            indices[0].fill(a1 >> 3);
            sampler_set = a1 & 7;
        }
        LaneMask left = issue_.lanes;
        if (i_.src[2]) {
            const LaneMask coordinates_defined = issue_.defined();
            issue_.set_defined(~LaneMask{0});
            indices = {issue_.read(i_.src[2], 0), issue_.read(i_.src[2], 1)};
            issue_.require_defined(issue_.storing_lanes(), "the descriptor");
            left &= issue_.defined();
            issue_.set_defined(issue_.defined() & coordinates_defined);
        }
        while (left) {
            const unsigned first = std::countr_zero(left);
            LaneMask alike = left;
            if (i_.nonuniform)
                for (const unsigned lane : SetBits(left))
                    if (indices[0][lane] != indices[0][first] || indices[1][lane] != indices[1][first])
                        alike &= ~(LaneMask{1} << lane);
            access({indices[0][first], i_.bindless, i_.base}, {indices[1][first], i_.bindless, sampler_set}, alike);
            left &= ~alike;
        }
    }

    void access(Binding texture_binding, Binding sampler_binding, LaneMask lanes) {
        texture_ = &issue_.stage.descriptors.texture(texture_binding);
        if (form_ == Form::query) {
            for (const unsigned lane : SetBits(lanes)) put(lane, query(lane));
        } else if (fetches() || texture_->is_empty()) {
            for (const unsigned lane : SetBits(lanes)) put(lane, fetch(lane));
        } else {
            if (texture_->is_buffer()) fault("a buffer cannot be filtered");
            sampler_ = &issue_.stage.descriptors.sampler(sampler_binding, *texture_);
            lod_quad_ = wave_lanes;
            for (const unsigned lane : SetBits(lanes)) put(lane, filter(lane));
        }
    }

    Texel query(unsigned lane) const {
        const Resource& texture = *texture_;
        if (texture.is_empty()) return {};
        switch (i_.opcode) {
        case Opcode::getbuf: return {texture.size[0]};
        case Opcode::getinfo: return {0, 0, texture.last_level + 1, texture.samples()};
        case Opcode::getsize: {
            const uint32_t level = first_[0][lane], depth = texture.descriptor().depth;
            return {minify(texture.size[0], level), minify(texture.size[1], level), minify(depth, level), depth};
        }
        default: fault("the simulator does not have this instruction");
        }
    }

    std::array<int32_t, 3> offsets(unsigned lane) const {
        std::array<int32_t, 3> result{};
        for (unsigned axis = 0; i_.has_offsets && axis < axes(); ++axis) result[axis] = as_int(second_[axis][lane]);
        return result;
    }

    uint32_t lod_operand(unsigned lane) const { return second_[i_.has_offsets ? axes() : 0][lane]; }

    Texel fetch(unsigned lane) const {
        if (texture_->is_empty()) return {};
        if (i_.is_vector) fault("the a630 does not have isam.v");
        const std::array<int32_t, 3> offset = offsets(lane);
        Resource::Position at{first_[0][lane] + offset[0], first_[1][lane] + offset[1]};
        if (i_.is_3d || i_.is_array) at.z = first_[2][lane] + offset[2];
        if (i_.opcode == Opcode::isaml) at.level = lod_operand(lane);
        if (i_.opcode == Opcode::isamm) at.sample = first_[axes() + i_.is_array][lane];
        return texture_->swizzled(texture_->fetch(at));
    }

    // The first source is: coordinates, reference, layer, divisor; then, from the fifth component on, gradients.
    float divisor(unsigned lane) const {
        return i_.projected ? as_float(first_[axes() + i_.is_shadow + i_.is_array][lane]) : 1;
    }

    Vector3 vector_at(unsigned component, unsigned lane) const {
        Vector3 result{};
        for (unsigned axis = 0; axis < axes(); ++axis) result[axis] = as_float(first_[component + axis][lane]);
        return result;
    }

    Vector3 position(unsigned lane) const {
        Vector3 result = vector_at(0, lane);
        if (i_.projected)
            for (float& coordinate : result) coordinate /= divisor(lane);
        return result;
    }

    float lod_from(const Vector3& at, const Vector3& ddx, const Vector3& ddy) const {
        if (!texture_->cube) return level_of_detail(*texture_, *sampler_, ddx, ddy);
        return level_of_detail(*texture_, *sampler_, project_derivative(at, ddx), project_derivative(at, ddy));
    }

    float quad_lod(unsigned lane) {
        const unsigned quad = lane & ~3U;
        if (std::exchange(lod_quad_, quad) == quad) return lod_;
        const Vector3 corner = position(quad);
        Vector3 ddx = position(quad + 1), ddy = position(quad + 2);
        for (unsigned axis = 0; axis < 3; ++axis) {
            ddx[axis] -= corner[axis];
            ddy[axis] -= corner[axis];
        }
        return lod_ = lod_from(corner, ddx, ddy);
    }

    float lod(unsigned lane) {
        if (gathers()) return 0;
        if (i_.opcode == Opcode::samgq || samples_one_of_quad()) {
            const unsigned first = src_extent(i_, 0) - 2 * axes();
            return lod_from(position(lane), vector_at(first, lane), vector_at(first + axes(), lane));
        }
        switch (i_.opcode) {
        case Opcode::sam:
        case Opcode::getlod: return quad_lod(lane);
        case Opcode::samb: return quad_lod(lane) + as_float(lod_operand(lane));
        case Opcode::saml: return as_float(lod_operand(lane));
        default: fault("the simulator does not have this instruction");
        }
    }

    Lookup lookup(unsigned lane) {
        Lookup result{.position = position(lane), .lod = lod(lane), .offset = offsets(lane)};
        if (i_.is_shadow) {
            const float reference = as_float(first_[axes()][lane]) / divisor(lane);
            result.reference = texture_->format().number() == Number::unorm ? saturate(reference) : reference;
        }
        // The layer is truncated: compilers add the half.
        if (i_.is_array && texture_->dimensions < 3) {
            const uint32_t layer = convert(first_[axes() + i_.is_shadow][lane], Type::f32, Type::u32, {});
            result.layer = std::min(layer, std::max(texture_->descriptor().depth, 1U) - 1);
        }
        if (texture_->cube) {
            const CubePoint point = project_onto_cube(result.position);
            result.position = {point.s, point.t, 0};
            result.layer = result.layer * 6 + point.face;
        }
        return result;
    }

    Texel filter(unsigned lane) {
        if (i_.opcode == Opcode::getlod) {
            const auto fixed = [](float value) {
                return convert(as_bits(value * 256), Type::f32, Type::s32, hw::adreno::Rounding::even);
            };
            const float computed = lod(lane);
            return {fixed(accessed_level(*texture_, *sampler_, computed)), fixed(computed + sampler_->lod_bias)};
        }
        if (!gathers()) return texture_->swizzled(sample(*texture_, *sampler_, lookup(lane)));
        Texel result{};
        for (unsigned corner = 0; const Texel& texel : gather(*texture_, *sampler_, lookup(lane)))
            result[corner++] = texture_->swizzled(texel)[index_from(Opcode::gather4r)];
        return result;
    }

    Issue& issue_;
    const Instruction& i_;
    Form form_;
    std::array<Lanes, 12> first_;
    std::array<Lanes, 4> second_;
    std::array<Lanes, 4> results_{};
    const Resource* texture_ = nullptr;
    const Sampler* sampler_ = nullptr;
    unsigned lod_quad_ = wave_lanes;
    float lod_ = 0;
};

}  // namespace

void run_texture(Issue& issue) { TextureUnit(issue).run(); }

void run_prefetches(Stage& stage, WaveState& wave) {
    for (const TexturePrefetch& prefetch : stage.state.prefetches) {
        const Instruction sample{.opcode = Opcode::sam,
                                 .dst = hw::adreno::gpr(static_cast<int>(prefetch.dst), prefetch.half),
                                 .type = prefetch.half ? Type::f16 : Type::f32,
                                 .write_mask = static_cast<uint8_t>(prefetch.write_mask),
                                 .sampler = static_cast<uint8_t>(prefetch.sampler),
                                 .texture = static_cast<uint8_t>(prefetch.texture),
                                 .bindless = prefetch.bindless};
        Issue issue(stage, wave, sample);
        TextureUnit(issue).prefetch(prefetch.location);
    }
}

}  // namespace tepui::sim::adreno
