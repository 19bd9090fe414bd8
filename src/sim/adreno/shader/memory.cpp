// Category 6: global, local and private memory, constants, buffers and images.
#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/adreno/shader/issue.h"
#include "sim/adreno/shader/numbers.h"

namespace tepui::sim::adreno {
namespace {

using hw::adreno::Atomic;
using hw::adreno::Form;
using hw::adreno::Instruction;
using hw::adreno::Operand;
using hw::adreno::Shuffle;
using hw::adreno::Type;
using Use = ShaderMemory::Use;

constexpr unsigned most_components = 8;
constexpr uint32_t vec4_bytes = 16;

class MemoryUnit {
public:
    explicit MemoryUnit(Issue& issue)
        : issue_(issue),
          wave_(issue.wave),
          memory_(issue.stage.memory),
          i_(issue.instruction),
          form_(info(i_.opcode).form),
          bytes_(i_.type >= Type::u8 ? 1
                 : is_half(i_.type)  ? 2
                                     : 4) {}

    void run() {
        if (i_.dst.value >= hw::adreno::no_register) return;  // only warms the descriptor cache
        issue_.begin(completion());
        if (i_.count > most_components && form_ != Form::load_uniform_constants && form_ != Form::load_global_constants)
            fault("it moves more than {} components", most_components);
        perform();
        issue_.hold_sources();
    }

private:
    Completion completion() const {
        switch (form_) {
        case Form::load_global:
        case Form::load_indexed:
        case Form::load_global_constants:
        case Form::load_private:
        case Form::load_uniform:
        case Form::load_uniform_constants:
        case Form::load_image:
        case Form::atomic_global:
        case Form::atomic_image: return Completion::sy;
        case Form::atomic_local: return Completion::local_atomic;
        default: return Completion::ss;
        }
    }

    void perform() {
        switch (form_) {
        case Form::load_global:
        case Form::load_indexed:
        case Form::load_local:
        case Form::load_private: return load();
        case Form::store_global:
        case Form::store_indexed:
        case Form::store_local:
        case Form::store_private: return store();
        case Form::atomic_local:
        case Form::atomic_global: return atomic();
        case Form::load_varying: return load_varying();
        case Form::store_constants: return store_constants();
        case Form::load_global_constants:
        case Form::load_uniform_constants: return load_constants();
        case Form::load_uniform: return load_uniform();
        case Form::image_info: return image_size();
        case Form::load_image: return load_image();
        case Form::store_image: return store_image();
        case Form::atomic_image: return atomic_image();
        case Form::shuffle: return shuffle();
        default: fault("the simulator does not have this instruction");
        }
    }

    void read_values(const Operand& operand, unsigned count, unsigned first = 0) {
        for (unsigned component = 0; component < count; ++component)
            values_[component] = issue_.read(operand, first + component);
    }

    void write_values(unsigned count) {
        for (unsigned component = 0; component < count; ++component)
            issue_.write(i_.dst, component, values_[component]);
    }

    void load_element(unsigned component, unsigned lane, const std::byte* from) {
        values_[component][lane] = 0;
        std::memcpy(&values_[component][lane], from, bytes_);
    }

    // Ends the reading of an address. Helpers may have an undefined one, and then they access nothing.
    LaneMask addressed_lanes() {
        issue_.require_defined(issue_.storing_lanes(), "the address");
        return issue_.lanes & issue_.defined();
    }

    // By address

    bool is_private() const { return form_ == Form::load_private || form_ == Form::store_private; }
    bool is_local() const {
        return form_ == Form::load_local || form_ == Form::store_local || form_ == Form::atomic_local;
    }

    LaneMask read_addresses() {
        const Lanes low = issue_.read(i_.src[0]);
        if (is_local() || is_private()) {
            for (unsigned lane = 0; lane < wave_lanes; ++lane) addresses_[lane] = uint32_t{low[lane] + i_.offset};
            return addressed_lanes();
        }
        const Lanes high = issue_.read(i_.src[0], 1);
        const bool indexed = form_ == Form::load_indexed || form_ == Form::store_indexed;
        const Lanes index = indexed ? issue_.read(i_.src[info(i_.opcode).sources - 1]) : Lanes{};
        for (unsigned lane = 0; lane < wave_lanes; ++lane) {
            const uint64_t offset = indexed ? ((uint64_t{index[lane]} << i_.shift) + i_.offset) * bytes_ : i_.offset;
            addresses_[lane] = (uint64_t{high[lane]} << 32 | low[lane]) + offset;
        }
        return addressed_lanes();
    }

    // GLSL lets an index be out of bounds: outside local and private memory, loads give 0 and stores are dropped.
    std::byte* on_chip(unsigned lane, uint32_t size) const {
        if (is_local()) {
            if (wave_.launch.local.empty()) fault("the stage has no local memory");
            return range_fits(addresses_[lane], size, wave_.launch.local.size()) ? &wave_.launch.local[addresses_[lane]]
                                                                                 : nullptr;
        }
        const size_t each = issue_.stage.state.private_bytes;
        if (each == 0) fault("the stage has no private memory");
        wave_.private_memory.resize(each * wave_lanes);
        wave_.private_defined.resize(each * wave_lanes);
        return range_fits(addresses_[lane], size, each) ? &wave_.private_memory[lane * each + addresses_[lane]]
                                                        : nullptr;
    }

    auto private_defined(const std::byte* at) const {
        return wave_.private_defined.begin() + (at - wave_.private_memory.data());
    }

    void load() {
        const LaneMask lanes = read_addresses();
        std::array<LaneMask, most_components> unwritten{};
        for (const unsigned lane : SetBits(lanes)) {
            const uint32_t size = i_.count * bytes_;
            const std::byte* from =
                is_local() || is_private() ? on_chip(lane, size) : memory_.read(addresses_[lane], size, Use::storage);
            for (unsigned component = 0; from && component < i_.count; ++component, from += bytes_) {
                load_element(component, lane, from);
                if (is_private() && !*private_defined(from)) unwritten[component] |= LaneMask{1} << lane;
            }
        }
        for (unsigned component = 0; component < i_.count; ++component) {
            issue_.set_defined(lanes & ~unwritten[component]);
            issue_.write(i_.dst, component, values_[component]);
        }
    }

    // Undefined values may go to local memory, as a vertex shader's unwritten outputs do, and may be spilled.
    void store() {
        const LaneMask lanes = read_addresses() & (is_private() ? issue_.lanes : issue_.storing_lanes());
        for (unsigned component = 0; component < i_.count; ++component) {
            issue_.set_defined(~LaneMask{0});
            const Lanes values = issue_.read(i_.src[1], component);
            if (!is_local() && !is_private()) issue_.require_defined(lanes, "the stored value");
            for (const unsigned lane : SetBits(lanes)) {
                std::byte* to =
                    is_local() || is_private() ? on_chip(lane, bytes_) : memory_.write(addresses_[lane], bytes_);
                addresses_[lane] += bytes_;
                if (!to) continue;
                std::memcpy(to, &values[lane], bytes_);
                if (is_private()) std::fill_n(private_defined(to), bytes_, issue_.defined() >> lane & 1);
            }
        }
        wave_.local_store_pending |= is_local();
    }

    // Returns what was there.
    uint32_t exchange(std::byte* at, uint32_t operand, uint32_t compared) const {
        uint32_t old = 0;
        std::memcpy(&old, at, sizeof(old));
        const bool less = i_.type == Type::s32 ? as_int(operand) < as_int(old) : operand < old;
        const uint32_t value = [&] {
            switch (i_.atomic) {
            case Atomic::add: return old + operand;
            case Atomic::sub: return old - operand;
            case Atomic::xchg: return operand;
            case Atomic::inc: return old + 1;
            case Atomic::dec: return old - 1;
            case Atomic::cmpxchg: return old == compared ? operand : old;
            case Atomic::min: return less ? operand : old;
            case Atomic::max: return less ? old : operand;
            case Atomic::bit_and: return old & operand;
            case Atomic::bit_or: return old | operand;
            default: return old ^ operand;
            }
        }();
        std::memcpy(at, &value, sizeof(value));
        return old;
    }

    unsigned atomic_operands() const { return i_.atomic == Atomic::cmpxchg ? 2 : 1; }

    void atomic() {
        const LaneMask lanes = read_addresses() & issue_.storing_lanes();
        read_values(i_.src[1], atomic_operands());
        issue_.require_defined(lanes, "the operand");
        for (const unsigned lane : SetBits(lanes)) {
            std::byte* at = is_local() ? on_chip(lane, 4) : memory_.write(addresses_[lane], 4);
            values_[0][lane] = at ? exchange(at, values_[0][lane], values_[1][lane]) : 0;
        }
        write_values(1);
    }

    void load_varying() {
        if (!wave_.launch.varyings) fault("only a fragment shader has varyings");
        if (wave_.varyings_released) fault("it reads a varying after (ei) has released them");
        for (unsigned component = 0; component < i_.count; ++component)
            wave_.launch.varyings->flat(i_.offset + component, values_[component]);
        wave_.varying_load_pending = true;
        write_values(i_.count);
    }

    void shuffle() {
        const Lanes values = issue_.read(i_.src[0]);
        const uint32_t distance = issue_.read(i_.src[1])[std::countr_zero(issue_.lanes)];
        for (unsigned lane = 0; lane < wave_lanes; ++lane) {
            const bool up = i_.shuffle == Shuffle::up || i_.shuffle == Shuffle::rotate_up;
            const uint32_t from = i_.shuffle == Shuffle::butterfly ? lane ^ distance
                                  : up                             ? lane - distance
                                                                   : lane + distance;
            values_[0][lane] = values[from % wave_lanes];
        }
        write_values(1);
    }

    // Constants

    uint32_t first_constant() {
        if (!i_.uses_a1 && form_ != Form::load_uniform_constants) return i_.constant;
        return i_.constant + issue_.read_uniform(hw::adreno::gpr(hw::adreno::a1, true), "the constant");
    }

    void store_constants() {
        const uint32_t first = first_constant();
        std::array<uint32_t, most_components> words{};
        for (unsigned component = 0; component < i_.count; ++component)
            words[component] = issue_.read(i_.src[0], component)[std::countr_zero(issue_.lanes)];
        issue_.write_constants(first, std::span(words).first(i_.count));
    }

    Binding binding(uint32_t index) const { return {index, i_.bindless, i_.base}; }

    // What lies past the buffer's end is 0.
    void read_uniform_buffer(uint32_t index, uint64_t offset, std::span<uint32_t> words) const {
        const hw::adreno::UboDescriptor buffer = issue_.stage.descriptors.uniform_buffer(binding(index));
        const uint64_t end = uint64_t{buffer.size} * vec4_bytes;
        std::fill(words.begin(), words.end(), 0);
        if (offset >= end) return;
        const uint64_t size = std::min<uint64_t>(words.size_bytes(), end - offset);
        std::memcpy(words.data(), memory_.read(buffer.address + offset, size, Use::constants), size);
    }

    void load_constants() {
        const uint32_t first = first_constant();
        std::vector<uint32_t> words(size_t{i_.count} * 4);
        if (form_ == Form::load_uniform_constants) {
            const uint32_t index = issue_.read_uniform(i_.src[0], "the buffer");
            read_uniform_buffer(index, uint64_t{issue_.read_uniform(i_.src[1], "the address")} * vec4_bytes, words);
        } else {
            read_addresses();
            const size_t size = words.size() * sizeof(uint32_t);
            std::memcpy(words.data(), memory_.read(addresses_[std::countr_zero(issue_.lanes)], size, Use::constants),
                        size);
        }
        issue_.write_constants(first, words);
    }

    // Unless the instruction says .nonuniform, the first lane chooses the descriptor for all.
    Lanes descriptor_indices() {
        Lanes indices = issue_.read(i_.src[0]);
        issue_.require_defined(issue_.storing_lanes(), "the descriptor");
        const LaneMask candidates = issue_.lanes & issue_.defined();
        if (!i_.nonuniform && candidates) indices.fill(uint32_t{indices[std::countr_zero(candidates)]});
        return indices;
    }

    void load_uniform() {
        const Lanes indices = descriptor_indices(), vectors = issue_.read(i_.src[1]);
        std::array<uint32_t, 4> words{};
        std::optional<unsigned> last;
        for (const unsigned lane : SetBits(issue_.lanes & issue_.defined())) {
            if (!last || indices[lane] != indices[*last] || vectors[lane] != vectors[*last])
                read_uniform_buffer(indices[lane], uint64_t{vectors[lane]} * vec4_bytes + i_.offset * sizeof(uint32_t),
                                    std::span(words).first(i_.count));
            last = lane;
            for (unsigned component = 0; component < i_.count; ++component) values_[component][lane] = words[component];
        }
        write_values(i_.count);
    }

    // Images and storage buffers

    LaneMask read_image_operands() {
        indices_ = descriptor_indices();
        for (unsigned axis = 0; axis < std::min<unsigned>(i_.dimensions, 3); ++axis)
            coordinates_[axis] = issue_.read(i_.src[1], axis);
        return form_ == Form::load_image ? issue_.lanes & issue_.defined() : addressed_lanes() & issue_.storing_lanes();
    }

    const Resource& image(unsigned lane) const { return issue_.stage.descriptors.image(binding(indices_[lane])); }

    // Of a texel, or of one component of an untyped access.
    std::optional<uint64_t> element(const Resource& resource, unsigned lane, unsigned component = 0) const {
        const uint32_t x = coordinates_[0][lane], y = coordinates_[1][lane];
        if (!i_.typed) return resource.address_of_bytes((uint64_t{x} + i_.offset + component) * bytes_, bytes_);
        if (resource.dimensions == 1) return resource.address_of({x, 0, y});
        return resource.address_of({x, y, coordinates_[2][lane]});
    }

    void image_size() {
        indices_ = descriptor_indices();
        for (const unsigned lane : SetBits(issue_.lanes & issue_.defined())) {
            const Resource& resource = image(lane);
            values_[0][lane] = resource.size[0];
            values_[1][lane] = resource.dimensions == 1 ? resource.layers() : resource.size[1];
            values_[2][lane] = resource.layers();
        }
        write_values(3);
    }

    void load_image() {
        for (const unsigned lane : SetBits(read_image_operands())) {
            const Resource& resource = image(lane);
            if (!i_.typed) {
                for (unsigned component = 0; component < i_.count; ++component)
                    if (const auto at = element(resource, lane, component))
                        load_element(component, lane, memory_.read(*at, bytes_, Use::storage));
            } else if (const auto at = element(resource, lane)) {
                const Texel texel = resource.format().load(memory_.read(*at, resource.format().bytes(), Use::storage));
                for (unsigned component = 0; component < i_.count; ++component)
                    values_[component][lane] = i_.type == Type::f16
                                                   ? narrow_to_half(texel[component], hw::adreno::Rounding::even)
                                                   : texel[component];
            }
        }
        write_values(i_.count);
    }

    uint32_t widened(uint32_t value) const {
        return i_.type == Type::f16 ? widen_half(value) : i_.type == Type::s16 ? sign_extend(value, 16) : value;
    }

    void store_image() {
        const LaneMask lanes = read_image_operands();
        read_values(i_.src[2], i_.count);
        issue_.require_defined(lanes, "the stored value");
        for (const unsigned lane : SetBits(lanes)) {
            const Resource& resource = image(lane);
            if (!i_.typed) {
                for (unsigned component = 0; component < i_.count; ++component)
                    if (const auto at = element(resource, lane, component))
                        std::memcpy(memory_.write(*at, bytes_), &values_[component][lane], bytes_);
            } else if (const auto at = element(resource, lane)) {
                Texel texel{};
                for (unsigned component = 0; component < i_.count; ++component)
                    texel[component] = widened(values_[component][lane]);
                resource.format().store(texel, memory_.write(*at, resource.format().bytes()));
            }
        }
    }

    void atomic_image() {
        const LaneMask lanes = read_image_operands();
        read_values(i_.src[2], atomic_operands(), 1);
        issue_.require_defined(lanes, "the operand");
        Lanes results{};
        for (const unsigned lane : SetBits(lanes))
            if (const auto at = element(image(lane), lane))
                results[lane] = exchange(memory_.write(*at, 4), values_[0][lane], values_[1][lane]);
        issue_.write(i_.src[2], 0, results);
    }

    Issue& issue_;
    WaveState& wave_;
    ShaderMemory& memory_;
    const Instruction& i_;
    Form form_;
    uint32_t bytes_;  // of a component
    std::array<uint64_t, wave_lanes> addresses_;
    Lanes indices_;
    std::array<Lanes, 3> coordinates_{};
    std::array<Lanes, most_components> values_{};
};

}  // namespace

void run_memory(Issue& issue) { MemoryUnit(issue).run(); }

}  // namespace tepui::sim::adreno
