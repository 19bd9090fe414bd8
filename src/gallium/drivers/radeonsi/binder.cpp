#include "gallium/drivers/radeonsi/binder.h"

#include <algorithm>
#include <bit>

namespace tepui::radeonsi {
namespace {

using namespace amd;
using ir::Stage;

constexpr uint32_t wave_size = 64;
constexpr uint32_t scratch_waves_per_unit = 32, scratch_granule = 1024;
// Waves wait for their turn in a ring that would be larger, but a whole workgroup must fit.
constexpr uint32_t preferred_scratch_bytes = 64 << 20, least_scratch_waves = 16;
constexpr uint32_t ring_waves_per_engine = 64;

template <class T>
uint32_t* append(uint32_t* out, const T& words) {
    std::memcpy(out, &words, sizeof words);
    return out + sizeof words / 4;
}

}  // namespace

void Binder::bind_code(std::span<const Shader> shaders, std::span<const Shader> more) {
    for (const std::span<const Shader> part : {shaders, more})
        for (const Shader& shader : part)
            if (shader.scratch_bytes_per_wave) reserve_scratch(shader);
    for (const std::span<const Shader> part : {shaders, more}) {
        for (const Shader& shader : part) {
            context_.batch().use(shader.memory);
            for (const RegisterValue& write : shader.registers) stream_.set(write);
            if (shader.scratch_bytes_per_wave) bind_scratch(shader);
            if (shader.stage == HardwareStage::gs) bind_geometry_ring(shader);
        }
    }
}

// A wave's share cannot change while a ring is in use, so a larger one takes a new ring.
void Binder::reserve_scratch(const Shader& shader) {
    Scratch& scratch = shader.stage == HardwareStage::cs ? dispatch_scratch_ : draw_scratch_;
    const uint32_t bytes = shader.scratch_bytes_per_wave;
    if (bytes <= scratch.bytes_per_wave) return;
    const uint32_t waves =
        std::max(std::min(scratch_waves_per_unit * device_.gpu().compute_units, preferred_scratch_bytes / bytes),
                 least_scratch_waves);
    scratch = {device_.allocator().allocate(uint64_t{bytes} * waves, drm::Heap::device), bytes, waves};
}

void Binder::bind_scratch(const Shader& shader) {
    const bool compute = shader.stage == HardwareStage::cs;
    const Scratch& scratch = compute ? dispatch_scratch_ : draw_scratch_;
    const uint32_t size = SpiTmpringSize{scratch.waves, scratch.bytes_per_wave / scratch_granule}.pack();
    stream_.set(RegisterValue{compute ? ComputeTmpringSize::reg : SpiTmpringSize::reg, size});
    set_address(user_data_registers[shader.stage] + aco::user_data::scratch,
                context_.batch().use(scratch.memory, drm::Use::write));
}

void Binder::bind_geometry_ring(const Shader& shader) {
    const uint32_t words = std::ranges::find(shader.registers, VgtGsvsRingItemsize::reg, &RegisterValue::reg)->value;
    const uint32_t size =
        ring_waves_per_engine * device_.gpu().shader_engines * wave_size * 4 * std::bit_ceil(std::max(words, 1U));
    if (size > geometry_ring_size_) {
        geometry_ring_ = device_.allocator().allocate(size, drm::Heap::device);
        geometry_ring_size_ = size;
    }
    context_.batch().use(geometry_ring_, drm::Use::write);
    const RegisterValue ring_size = value_of(VgtGsvsRingSize{geometry_ring_size_});
    if (stream_.holds(ring_size)) return;
    // The grouper keeps positions in the ring, which it has to drop.
    stream_.event(Event::vs_partial_flush);
    stream_.event(Event::vgt_flush);
    stream_.rewrite(ring_size);
}

void Binder::bind_constants(const Shader& shader, const Inputs& inputs) {
    const uint32_t base = user_data_registers[shader.stage], own = base + aco::user_data::constants;
    switch (shader.stage) {
    case HardwareStage::gs:
        upload_constants(base + aco::user_data::geometry_constants, inputs, Stage::geometry);
        return upload_constants(own, inputs, Stage::vertex);
    case HardwareStage::vs:
        if (!inputs.program.geometry()) upload_constants(own, inputs, Stage::vertex);
        return;
    default: return upload_constants(own, inputs, shader.stage == HardwareStage::ps ? Stage::fragment : Stage::compute);
    }
}

void Binder::upload_constants(uint32_t reg, const Inputs& inputs, Stage stage) {
    if (!inputs.program.info(stage).reads_constants) return;
    const std::span<const uint32_t> constants = inputs.bindings(stage).constants;
    const drm::Upload upload = context_.batch().upload(constants.size_bytes());
    std::ranges::copy(constants, upload.as<uint32_t>());
    for (const uint32_t word : raw_descriptor(upload.address, constants.size_bytes()))
        stream_.set(RegisterValue{reg++, word});
}

void Binder::bind_table(const Shader& shader, const Inputs& inputs, pipe::Dirty dirty) {
    if (shader.table.empty()) return;
    std::vector<uint32_t>& table = tables_[shader.stage];
    table.resize(std::max<size_t>(table.size(), shader.table_words));
    uint32_t* out = table.data();
    for (const Binding binding : shader.table) {
        const bool stale = dirty.any(pipe::Dirty::program | dirtied_by(binding.resource));
        out = stale ? write_descriptor(out, binding, inputs) : out + aco::words_of(binding.resource);
    }
    const drm::Upload upload = context_.batch().upload(sizeof(uint32_t) * shader.table_words);
    std::copy(table.data(), out, upload.as<uint32_t>());
    set_address(user_data_registers[shader.stage] + aco::user_data::table, upload.address);
}

uint32_t* Binder::write_descriptor(uint32_t* out, Binding binding, const Inputs& inputs) {
    using enum aco::Resource;
    using drm::Use;
    const pipe::Bindings& bound = inputs.bindings(binding.stage);
    const aux::StageInfo& info = inputs.program.info(binding.stage);
    const Use access = info.writes_memory ? Use::write : Use::read;
    const size_t i = binding.index;
    switch (binding.resource) {
    case uniform_buffer: return append(out, buffer_descriptor(context_, bound.uniform_buffers[i], Use::read));
    case storage_buffer: return append(out, buffer_descriptor(context_, bound.storage_buffers[i], access));
    case feedback_buffer: return append(out, buffer_descriptor(context_, inputs.draw->feedback.buffers[i], Use::write));
    case geometry_ring: return append(out, raw_descriptor(geometry_ring_->address, geometry_ring_size_));
    case vertex_buffer: {
        const pipe::VertexAttribute& attribute = inputs.draw->attributes[i];
        if (fetches_[i].first != attribute.format) fetches_[i] = {attribute.format, vertex_fetch(attribute.format)};
        return append(out, vertex_descriptor(context_, attribute, fetches_[i].second));
    }
    case divisor: return append(out, inputs.draw->attributes[i].divisor);
    case texture: return append(out, texture_descriptor(context_, bound.textures[i], info.texture_shapes[i]));
    case sampler:
        return append(out, sampler_descriptor(bound.samplers[i], bound.textures[i], info.texture_shapes[i], borders_));
    case texture_buffer: return append(out, texel_buffer_descriptor(context_, bound.textures[i], Use::read));
    case image: return append(out, image_descriptor(context_, bound.images[i], info.image_shapes[i], access));
    case image_buffer: return append(out, texel_buffer_descriptor(context_, bound.images[i], access));
    case sample_positions:
        std::memcpy(out, device_.limits().sample_positions.data(), sizeof(float) * aco::words_of(sample_positions));
        break;
    }
    return out + aco::words_of(binding.resource);
}

void Binder::set_address(uint32_t reg, uint64_t address) {
    stream_.set(RegisterValue{reg, static_cast<uint32_t>(address)});
    stream_.set(RegisterValue{reg + 1, static_cast<uint32_t>(address >> 32)});
}

}  // namespace tepui::radeonsi
