#include "rig.h"

#include <algorithm>

#include "hw/adreno/instruction.h"
#include "hw/adreno/registers.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr size_t local_bytes = size_t{32} * 1024;

template <class Words>
void append(std::vector<uint32_t>& to, const Words& words) {
    to.insert(to.end(), words.begin(), words.end());
}

}  // namespace

// Region n lies at (n + 1) << 32.
uint64_t Rig::map(std::span<uint32_t> words) {
    regions_.push_back(std::as_writable_bytes(words));
    return uint64_t{regions_.size()} << 32;
}

std::byte* Rig::write(uint64_t address, uint64_t size) {
    const uint64_t region = (address >> 32) - 1, offset = address & UINT32_MAX;
    if (region >= regions_.size() || !range_fits(offset, size, regions_[region].size()))
        fault("{:#x} is not mapped", address);
    return regions_[region].data() + offset;
}

void Rig::add_storage_buffer(std::span<uint32_t> words) {
    append(images_, hw::adreno::BufferDescriptor{.format = hw::adreno::DataFormat::uint_32,
                                                 .elements = static_cast<uint32_t>(words.size()),
                                                 .type = hw::adreno::TextureType::buffer,
                                                 .address = map(words)}
                        .pack());
}

void Rig::add_uniform_buffer(std::span<uint32_t> words) {
    append(uniform_buffers_,
           hw::adreno::UboDescriptor{.address = map(words), .size = static_cast<uint32_t>(words.size() / 4)}.pack());
}

std::string Rig::run(std::span<const uint64_t> code, unsigned invocations) {
    std::vector<uint32_t> words;
    for (const uint64_t word : code)
        append(words, std::array{static_cast<uint32_t>(word), static_cast<uint32_t>(word >> 32)});
    state.address = map(words);
    state.instructions = code.size();
    state.constants = constants;
    state.uniform_buffers = uniform_buffers_;
    state.images = {map(images_), static_cast<unsigned>(images_.size() / hw::adreno::BufferDescriptor::dwords)};
    std::vector<std::byte> local(local_bytes);
    launch.local = local;
    waves.resize(divide_up(invocations, wave_lanes));

    try {
        Shader shader(*this, state);
        for (unsigned first = 0; Wave & wave : waves) {
            const unsigned lanes = std::min(invocations - first, wave_lanes);
            launch.lanes = ~LaneMask{0} >> (wave_lanes - lanes);
            shader.start(wave, launch);
            for (unsigned lane = 0; lane < lanes; ++lane) {
                for (unsigned axis = 0; axis < 3; ++axis) {
                    wave.set(local_id + axis, lane, axis == 0 ? first + lane : 0);
                    wave.set(workgroup_id + axis, lane, 0);
                }
            }
            first += lanes;
        }
        shader.run(waves);
    } catch (const Fault& fault) {
        return fault.message;
    }
    return {};
}

}  // namespace tepui::sim::adreno
