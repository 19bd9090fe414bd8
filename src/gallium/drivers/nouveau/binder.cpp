#include "gallium/drivers/nouveau/binder.h"

#include "gallium/auxiliary/descriptor_values.h"
#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drivers/nouveau/formats.h"
#include "gallium/drivers/nouveau/preamble.h"

namespace tepui::nouveau {
namespace {

using drm::Use;
using ir::Stage;
using pipe::Dirty;

constexpr uint32_t largest_bank = 1 << 16, sampler_shift = 20;
constexpr uint64_t warp_lanes = 32, warps_per_multiprocessor = 64, local_granule = 0x8000;

nv::ShaderType type_of(Stage stage) {
    return stage == Stage::vertex     ? nv::ShaderType::vertex
           : stage == Stage::geometry ? nv::ShaderType::geometry
                                      : nv::ShaderType::pixel;
}

uint32_t bank_size(size_t bytes) { return align_up<size_t>(std::min<size_t>(bytes, largest_bank), 16); }

// Code is named by 32 bits, from the start of the 4 GiB that it lies in; or from its own, if it crosses into the next.
uint64_t region_of(const drm::Memory& code) {
    return code.address >> 32 == (code.address + code.size) >> 32 ? code.address >> 32 << 32 : code.address;
}

}  // namespace

void Binder::start() {
    drm::Batch& batch = context_.batch();
    if (!zeros_) zeros_ = device_.allocator().allocate(nv::gob_bytes, drm::Heap::commands, drm::Contents::zeros);
    batch.use(zeros_);
    headers_address_ = headers_.start(device_.allocator(), batch);
    samplers_address_ = samplers_.start(device_.allocator(), batch);
    attributes_ = ~0U;
    stream_.set(nv::TexHeaderPool{headers_address_, DescriptorPool::capacity - 1});
    stream_.set(nv::TexSamplerPool{samplers_address_, DescriptorPool::capacity - 1});
    stream_.set(nv::VertexStreamSubstitute{zeros_->address});
}

std::pair<uint64_t, uint64_t> Binder::local_memory(const Variant& variant) {
    uint64_t each_warp = 0;
    for (const Shader& shader : variant.shaders)
        each_warp = std::max(each_warp, align_up<uint64_t>(shader.local_bytes * warp_lanes + shader.stack_bytes, 512));
    if (each_warp == 0) return {};
    const uint64_t count = device_.gpu().multiprocessors;
    const uint64_t size = align_up(each_warp * warps_per_multiprocessor, local_granule) * count;
    if (!local_memory_ || local_memory_->size < size)
        local_memory_ = device_.allocator().allocate(size, drm::Heap::device);
    return {context_.batch().use(local_memory_, Use::write),
            local_memory_->size / count / local_granule * local_granule};
}

void Binder::bind_code(const Variant& variant) {
    const uint64_t address = context_.batch().use(variant.memory), region = region_of(*variant.memory);
    // Shaders that still run use both of these.
    const auto move = [&](const auto& value) {
        if (stream_.holds(value)) return;
        stream_.emit(nv::InvalidateShaderCaches{.instruction = true, .data = true});
        stream_.set(value);
    };
    move(nv::ProgramRegion{region});
    if (const auto [local, each] = local_memory(variant); local)
        move(nv::ShaderLocalMemory{local, each * device_.gpu().multiprocessors});

    constexpr auto geometry = static_cast<unsigned>(nv::ShaderType::geometry);
    if (variant.shaders.size() < 3) stream_.set(nv::PipelineShader{false, nv::ShaderType::geometry}, geometry);
    for (const Shader& shader : variant.shaders) {
        const auto index = static_cast<unsigned>(type_of(shader.stage));
        stream_.set(nv::PipelineShader{true, type_of(shader.stage)}, index);
        stream_.set(nv::PipelineProgram{static_cast<uint32_t>(address - region) + shader.offset}, index);
        stream_.set(nv::PipelineRegisterCount{shader.registers}, index);
    }
}

nv::LaunchBank Binder::upload_constants(std::span<const uint32_t> constants) {
    const uint32_t size = bank_size(constants.size_bytes());
    const drm::Upload upload =
        context_.batch().upload(std::max<size_t>({size, constants.size_bytes(), 16}), constant_alignment);
    std::ranges::copy(constants, upload.as<uint32_t>());
    return {upload.address, size};
}

nv::LaunchBank Binder::uniform_bank(const pipe::BufferRange& range) {
    const uint32_t size = aux::clamped_size(range);
    return size ? nv::LaunchBank{context_.use(*range.buffer) + range.offset, bank_size(size)}
                : nv::LaunchBank{zeros_->address, 16};
}

void Binder::bind_bank(Stage stage, uint32_t index, const nv::LaunchBank& bank) {
    // Maxwell keeps the old size of a bank that is bound again at the same address, unless it is idle (Mesa's
    // nvc0_screen.c).
    const nv::LaunchBank old = std::exchange(banks_[stage][index], bank);
    if (old.address == bank.address && old.size != bank.size) stream_.emit(nv::WaitForIdle{});
    stream_.set(nv::ConstantBufferSelector{bank.size, bank.address});
    stream_.emit(nv::BindGroupConstantBuffer{true, index}, bind_group_of(type_of(stage)));
}

void Binder::write_table(nv50::Table& table, const aux::StageInfo& info, Stage stage, const pipe::Bindings& bindings) {
    const Use access = info.writes_memory ? Use::write : Use::read;
    for (const unsigned i : SetBits(info.textures)) {
        const pipe::TextureView& view = bindings.textures[i];
        const aux::TextureShape shape = info.texture_shapes[i];
        table.textures[i] = headers_.index_of(texture_header(context_, view, shape, Use::read, zeros_->address)) |
                            samplers_.index_of(sampler_descriptor(bindings.samplers[i], view, shape)) << sampler_shift;
    }
    for (const unsigned i : SetBits(info.images)) {
        aux::TextureShape shape = info.image_shapes[i];
        if (shape.dimension == ir::Dimension::cube) shape = {.array = true};
        table.images[i] =
            headers_.index_of(texture_header(context_, bindings.images[i], shape, access, zeros_->address));
        table.image_slices[i] = bindings.images[i].first_layer;
    }
    const auto range_of = [&](const pipe::BufferRange& range, Use use) {
        const uint32_t size = aux::clamped_size(range);
        return nv50::BufferRange{size ? context_.use(*range.buffer, use) + range.offset : zeros_->address, size};
    };
    for (const unsigned i : SetBits(info.storage_buffers))
        table.storage_buffers[i] = range_of(bindings.storage_buffers[i], access);
    for (const unsigned i : SetBits(info.uniform_buffers & ~low_bits(nv50::uniform_banks(stage))))
        table.uniform_buffers[i] = range_of(bindings.uniform_buffers[i], Use::read);
    for (size_t i = 0; i < size_t{2} * sample_count && stage == Stage::fragment; ++i)
        table.sample_positions[i] = device_.limits().sample_positions[i / 2][i % 2];
}

void Binder::bind_stage(const Program& program, const Shader& shader, const pipe::Bindings& bindings, uint32_t stale) {
    const Stage stage = shader.stage;
    const aux::StageInfo& info = program.info(stage);
    if (info.reads_constants && stale & (Dirty::program | Dirty::constants))
        bind_bank(stage, nv50::bank::constants, upload_constants(bindings.constants));
    if (stale & (Dirty::program | Dirty::buffers))
        for (const unsigned i : SetBits(info.uniform_buffers & low_bits(nv50::uniform_banks(stage))))
            bind_bank(stage, nv50::bank::first_uniform + i, uniform_bank(bindings.uniform_buffers[i]));
    if (shader.table_bytes == 0 || !(stale & (Dirty::program | Dirty::buffers | Dirty::textures))) return;
    const drm::Upload upload = context_.batch().upload(sizeof(nv50::Table), constant_alignment);
    write_table(*upload.as<nv50::Table>(), info, stage, bindings);
    bind_bank(stage, nv50::bank::table, {upload.address, bank_size(sizeof(nv50::Table))});
}

// Attribute i has stream i. The fifth and later words of doubles are the attribute 16 further on.
void Binder::bind_attributes(uint32_t mask, std::span<const pipe::VertexAttribute> attributes) {
    uint32_t active = 0;
    for (const unsigned i : SetBits(mask)) {
        const pipe::VertexAttribute& from = attributes[i];
        const auto describe = [&](uint32_t index, pipe::VertexFormat format, uint32_t offset) {
            nv::VertexAttribute attribute = vertex_format(format);
            attribute.stream = i;
            attribute.offset = offset;
            stream_.set(attribute, index);
            active |= 1U << index;
        };
        const uint32_t size = aux::element_size(from.format);
        for (uint32_t done = 0; done < size && is_fetched_as_words(from.format); done += 16)
            describe(i + done,
                     {pipe::VertexType::u32, static_cast<uint8_t>(std::min(size - done, 16U) / 4),
                      pipe::VertexConversion::integer},
                     done);
        if (!is_fetched_as_words(from.format)) describe(i, from.format, 0);

        const bool present = from.buffer && from.offset < std::ssize(*from.buffer);
        const uint64_t start = present ? context_.use(*from.buffer) : zeros_->address;
        stream_.set(nv::VertexStreamFormat{present ? from.stride : 0, true}, i);
        stream_.set(nv::VertexStreamLocation{(start + (present ? from.offset : 0)) & hw::bit_mask(40)}, i);
        stream_.set(nv::VertexStreamLimit{start + (present ? from.buffer->size() : size) - 1}, i);
        stream_.set(nv::VertexStreamInstance{from.divisor != 0}, i);
        if (from.divisor) stream_.set(nv::VertexStreamFrequency{from.divisor}, i);
    }
    for (const unsigned i : SetBits(attributes_ & ~active)) {
        stream_.set(
            nv::VertexAttribute{.inactive = true, .widths = nv::VertexWidths::r32, .type = nv::VertexType::floating},
            i);
        stream_.set(nv::VertexStreamFormat{}, i);
    }
    attributes_ = active;
}

Binder::Banks Binder::bind_compute(const Program& program, const Variant& variant, const pipe::Bindings& bindings,
                                   const drm::Upload& table) {
    const aux::StageInfo& info = program.info(Stage::compute);
    Banks banks;
    if (info.reads_constants) banks[nv50::bank::constants] = upload_constants(bindings.constants);
    for (const unsigned i : SetBits(info.uniform_buffers & low_bits(nv50::uniform_banks(Stage::compute))))
        banks[nv50::bank::first_uniform + i] = uniform_bank(bindings.uniform_buffers[i]);
    write_table(*table.as<nv50::Table>(), info, Stage::compute, bindings);
    banks[nv50::bank::table] = {table.address, bank_size(sizeof(nv50::Table))};

    // A launch's offset then counts from the variant's memory.
    stream_.emit(nv::ComputeProgramRegion{context_.batch().use(variant.memory)});
    stream_.emit(nv::ComputeTexHeaderPool{headers_address_, DescriptorPool::capacity - 1});
    stream_.emit(nv::ComputeTexSamplerPool{samplers_address_, DescriptorPool::capacity - 1});
    if (const auto [local, each] = local_memory(variant); local) {
        stream_.emit(nv::ComputeLocalMemory{local});
        for (const unsigned i : {0, 1}) stream_.emit(nv::ComputeLocalMemoryPerSm{each, 0xff}, i);
    }
    return banks;
}

}  // namespace tepui::nouveau
