// Image instructions: their addresses, and what they ask of the reference sampler.
#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/amd/shader/bit_operations.h"
#include "sim/amd/shader/image_view.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

// One value of an address: a register, or with a16 a half of one.
struct Term {
    explicit operator bool() const { return lanes != nullptr; }

    // An absent term is zero.
    uint32_t integer(unsigned lane) const { return lanes ? extract_field((*lanes)[lane], offset, width) : 0; }
    float real(unsigned lane) const { return width == 16 ? half_to_float(integer(lane)) : as_float(integer(lane)); }

    const Lanes* lanes = nullptr;
    uint8_t offset = 0, width = 32;
    uint64_t undefined = 0;
};

// The address registers, whose number and meaning follow from the opcode and the image's type together.
class Address {
public:
    Address(Wave& wave, const Step& step, const ImageView& image) : wave_(wave), next_(step.src[1]) {
        const OpcodeInfo& row = step.row;
        const bool a16 = step.mods.a16;
        if (row.has(property::with_offset)) offset = take(false);
        if (row.has(property::with_bias)) bias = take(a16);
        align();
        if (row.has(property::with_compare)) reference = take(false);
        for (unsigned direction = 0; direction < 2 && row.has(property::with_gradients); ++direction) {
            for (unsigned axis = 0; axis < image.dimensions; ++axis) gradients[direction][axis] = take(a16);
            align();
        }
        for (unsigned axis = 0; axis < image.dimensions; ++axis) position[axis] = take(a16);
        if (image.dimensions < 3 && (step.mods.da || image.cube)) layer = take(a16);
        if (image.multisampled) sample = take(a16);
        if (row.has(property::with_lod)) lod = take(a16);
        if (row.has(property::with_clamp)) lod_clamp = take(a16);
        align();
        wave.hazards.check_read({step.src[1], static_cast<uint16_t>(next_ - step.src[1])}, wave.exec(), step.footprint);
    }

    Vector3 vector(const std::array<Term, 3>& terms, unsigned lane) const {
        return {terms[0].real(lane), terms[1].real(lane), terms[2].real(lane)};
    }

    Term offset, bias, reference, layer, sample, lod, lod_clamp;
    std::array<Term, 3> position;
    std::array<std::array<Term, 3>, 2> gradients;
    uint64_t undefined = 0;

private:
    Term take(bool half) {
        if (next_ >= vgpr(wave_.group.launch.vgprs)) fault("the address reaches past the wave's VGPRs");
        const Term term{&wave_.lanes(next_), static_cast<uint8_t>(in_high_half_ ? 16 : 0),
                        static_cast<uint8_t>(half ? 16 : 32), wave_.undefined(next_)};
        undefined |= term.undefined;
        in_high_half_ = half && !in_high_half_;
        if (!in_high_half_) ++next_;
        return term;
    }

    void align() {
        if (in_high_half_) ++next_;
        in_high_half_ = false;
    }

    Wave& wave_;
    Reg next_;
    bool in_high_half_ = false;
};

// Toward zero, and within the count.
uint32_t to_index(float value, uint32_t count) {
    return value > 0 ? static_cast<uint32_t>(std::min(value, static_cast<float>(count - 1))) : 0;
}

Vector3 difference(const Vector3& a, const Vector3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

// The point on a cube from -1 to 1: the inverse of v_cubesc and v_cubetc.
Vector3 direction_of(uint32_t face, const Vector3& position) {
    const float s = 2 * position[0] - 1, t = 2 * position[1] - 1;
    const Vector3 directions[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
    return directions[face];
}

// image_sample, image_gather4 and image_get_lod.
class Sampling {
public:
    Sampling(Wave& wave, const Step& step, const ImageView& image)
        : wave_(wave),
          step_(step),
          image_(image),
          address_(wave, step, image),
          sampler_(image.sampler_for(SamplerDescriptor::from(wave.require_descriptor(step.src[2], 4)))) {
        if (image.multisampled) fault("a multisampled image cannot be sampled");
        if (step.mods.unorm) sampler_.normalized = false;
        if (gathers_ && std::popcount(step.mods.dmask) != 1) fault("a gather takes one channel");
        if (gathers_ && (address_.lod || step.row.has(property::needs_quads)) && image.last_level > image.first_level)
            fault("a gather from any level but the first is not simulated");
    }

    // Returns the lanes whose result is undefined.
    uint64_t run() {
        const bool has_levels = sampler_.mip_filter != MipFilter::none && image_.last_level > image_.first_level;
        const bool lod_matters = has_levels || sampler_.min_filter != sampler_.mag_filter || queries_;
        uint64_t undefined = address_.undefined;
        std::array<float, 16> quad_lods{};
        if (lod_matters && step_.row.has(property::needs_quads)) {
            for (unsigned quad = 0; quad < 16; ++quad) {
                if (wave_.exec() >> 4 * quad & 15) quad_lods[quad] = implicit_lod(4 * quad);
            }
            const auto& [s, t, r] = address_.position;
            const uint64_t missing = s.undefined | t.undefined | r.undefined;
            undefined |= ((missing | missing >> 1 | missing >> 2) & first_of_quads) * 15;
        }

        const FormattedData data(wave_, step_, gathers_ ? 15 : step_.mods.dmask,
                                 queries_ ? NumberFormat::floating : image_.format.number());
        for (const unsigned lane : SetBits(wave_.exec() & ~address_.undefined)) {
            Lookup lookup = lookup_of(lane);
            if (lod_matters) lookup.lod = lod_of(lane, quad_lods[lane / 4]);
            data.write(lane, result_of(lookup));
        }
        return undefined;
    }

private:
    // On a cube, s and t run from 1 to 2, and the third coordinate is 8 times the cube plus the face.
    Lookup place_of(unsigned lane) const {
        Lookup lookup{.position = address_.vector(address_.position, lane)};
        if (!image_.cube) {
            lookup.layer = to_index(address_.layer.real(lane), image_.layers);
            return lookup;
        }
        const float third = address_.layer.real(lane), cube = std::floor(third / 8);
        lookup.layer = 6 * to_index(cube, divide_up(image_.layers, 6)) + to_index(third - 8 * cube, 6);
        lookup.position[0] -= 1;
        lookup.position[1] -= 1;
        return lookup;
    }

    Lookup lookup_of(unsigned lane) const {
        Lookup lookup = place_of(lane);
        for (unsigned axis = 0; axis < 3 && address_.offset; ++axis)
            lookup.offset[axis] = extract_field<int32_t>(address_.offset.integer(lane), 8 * axis, 6);
        if (address_.reference) {
            const float reference = address_.reference.real(lane);
            const bool fixed_point = image_.format.number() == NumberFormat::unorm;
            lookup.reference = fixed_point ? std::clamp(reference, 0.0F, 1.0F) : reference;
        }
        return lookup;
    }

    // The registers of a quad's lanes are read whether or not those lanes are on.
    float implicit_lod(unsigned first) const {
        const Lookup origin = place_of(first);
        const auto derivative = [&](unsigned lane) {
            const Lookup other = place_of(lane);
            if (!image_.cube || other.layer % 6 == origin.layer % 6) return difference(other.position, origin.position);
            const Vector3 direction = direction_of(origin.layer % 6, origin.position);
            return project_derivative(direction, difference(direction_of(other.layer % 6, other.position), direction));
        };
        return level_of_detail(image_, sampler_, derivative(first + 1), derivative(first + 2));
    }

    float lod_of(unsigned lane, float of_quad) const {
        float lod = of_quad + address_.lod.real(lane) + address_.bias.real(lane);
        if (const auto& [ddx, ddy] = address_.gradients; ddx[0])
            lod = level_of_detail(image_, sampler_, address_.vector(ddx, lane), address_.vector(ddy, lane));
        return address_.lod_clamp ? std::max(lod, address_.lod_clamp.real(lane) - sampler_.lod_bias) : lod;
    }

    Components result_of(const Lookup& lookup) const {
        if (queries_)
            return {as_bits(accessed_level(image_, sampler_, lookup.lod)), as_bits(lookup.lod + sampler_.lod_bias)};
        if (!gathers_) return image_.swizzle.to_registers(sample(image_, sampler_, lookup), image_.integer);
        const std::array<Texel, 4> texels = gather(image_, sampler_, lookup);
        Components result;
        for (unsigned i = 0; i < 4; ++i)
            result[i] = image_.swizzle.to_registers(texels[i], image_.integer)[std::countr_zero(step_.mods.dmask)];
        return result;
    }

    Wave& wave_;
    const Step& step_;
    const ImageView& image_;
    const Address address_;
    Sampler sampler_;
    const bool gathers_ = step_.row.has(property::gathers), queries_ = step_.opcode == Opcode::image_get_lod;
};

// Loads, stores and atomics. Returns the lanes whose result is undefined.
uint64_t access_elements(Wave& wave, const Step& step, const ImageView& image) {
    const Address address(wave, step, image);
    const FormattedData data(wave, step, step.mods.dmask, image.format.number());
    const bool atomic = step.row.has(property::atomic), stores = step.row.has(property::store);
    const unsigned atomic_dwords = src_dwords(step, 3) / (step.opcode == Opcode::image_atomic_cmpswap ? 2 : 1);
    if (const uint64_t bad = address.undefined & wave.exec(); bad && (atomic || stores))
        fault("the address in lane {} depends on a register that nothing has written", std::countr_zero(bad));
    if (stores) data.require_defined(image.swizzle.channels_stored(image.format.components()));
    if (atomic) {
        wave.require_lanes(step.src[3], src_dwords(step, 3), wave.exec(), "the data");
        if (image.format.bytes() != 4 * atomic_dwords || atomic_dwords > 2)
            fault("dmask does not fit the image's format");
    }

    for (const unsigned lane : SetBits(wave.exec() & ~address.undefined)) {
        const uint32_t x = address.position[0].integer(lane), y = address.position[1].integer(lane);
        const uint32_t z = image.layered ? address.layer.integer(lane) : address.position[2].integer(lane);
        uint8_t* memory = image.element(address.lod.integer(lane), x, y, z, address.sample.integer(lane));
        if (atomic) {
            run_memory_atomic(wave, step, atomic_dwords, lane, memory);
        } else if (!stores) {
            const Components texel = memory ? image.format.load(memory, x % 4, y % 4) : Components{};
            data.write(lane, image.swizzle.to_registers(texel, image.integer));
        } else if (memory) {
            image.format.store(image.swizzle.to_memory(data.read(lane)), memory);
        }
    }
    return address.undefined;
}

uint64_t query_size(Wave& wave, const Step& step, const ImageView& image) {
    const FormattedData data(wave, step, step.mods.dmask, NumberFormat::uint);
    const uint32_t levels = image.last_level - image.first_level + 1;
    for (const unsigned lane : SetBits(wave.exec())) {
        const uint32_t lod = extract_field(wave.lanes(step.src[1])[lane], 0, step.mods.a16 ? 16 : 32);
        Components result{0, 0, 0, levels};
        for (unsigned axis = 0; axis < 3 && lod < levels; ++axis) {
            const bool counts_layers = axis == image.dimensions && image.layered;
            result[axis] = counts_layers ? image.layers : minify(image.size[axis], image.first_level + lod);
        }
        data.write(lane, result);
    }
    return wave.undefined(step.src[1]);
}

uint64_t read_null_image(Wave& wave, const Step& step, const ImageView& image) {
    if (step.dst[0] == reg::none) return 0;
    const bool gathers = step.row.has(property::gathers);
    Components result = step.row.has(property::load) ? image.swizzle.to_registers({}, false) : Components{};
    if (gathers) result.fill(result[std::countr_zero(step.mods.dmask)]);
    const FormattedData data(wave, step, gathers ? 15 : step.mods.dmask, NumberFormat::floating);
    for (const unsigned lane : SetBits(wave.exec())) data.write(lane, result);
    return 0;
}

}  // namespace

void run_image(Wave& wave, const Step& step) {
    if (!wave.exec()) return;
    if (!step.mods.dmask) fault("dmask has no channel");
    const ImageView image(wave.group, wave.require_descriptor(step.src[0], 8), access_of(step));
    const uint64_t undefined = image.is_null()                            ? read_null_image(wave, step, image)
                               : step.opcode == Opcode::image_get_resinfo ? query_size(wave, step, image)
                               : step.src[2] != reg::none                 ? Sampling(wave, step, image).run()
                                                                          : access_elements(wave, step, image);
    wave.mark_written(step.dst[0], dst_dwords(step, 0), wave.exec(), undefined);
}

}  // namespace tepui::sim::amd
