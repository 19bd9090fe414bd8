// Copies, dispatches and submission. What cannot run inside a pass cuts the pass in two.
#include "gallium/drivers/freedreno/context.h"

namespace tepui::freedreno {

using drm::Use;

Context::Context(Device& device)
    : drm::Context(device), device_(device), encoder_(device, batch()), pass_(encoder_), binder_(*this, encoder_) {}

Context::~Context() { flush_quietly(); }

std::span<const drm::Commands> Context::finish_commands() {
    pass_.render();
    return encoder_.finish();
}

void Context::emit_mark(uint64_t address, uint32_t value) {
    pass_.mark({.event = Event::rb_done_ts, .address = address, .value = value});
}

void Context::barrier() {
    pass_.render();
    encoder_.barrier();
}

// The main stream runs ahead of the open pass. A copy that the pass cannot notice goes there, and leaves it whole.
void Context::prepare_copy(const drm::MemoryRef& to, const drm::MemoryRef& from) {
    if (batch().use_of(*to) != Use::none || batch().use_of(*from) == Use::write || pass_.renders_to(*to) ||
        pass_.renders_to(*from))
        pass_.render();
    batch().use(to, Use::write);
    batch().use(from);
}

void Context::emit_copy(const drm::MemoryRef& to, uint64_t to_offset, const drm::MemoryRef& from, uint64_t from_offset,
                        uint64_t size) {
    prepare_copy(to, from);
    copy_bytes(encoder_, to->address + to_offset, from->address + from_offset, size);
}

void Context::copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from,
                   uint32_t from_level, const pipe::Box& from_box) {
    const pipe::TextureDesc& source = from.desc();
    if (source.samples > 1 || has_separate_stencil(source.format) || has_separate_stencil(to.desc().format))
        return drm::Context::copy(to, to_level, to_box, from, from_level, from_box);
    if (from_box.width == 0 || from_box.height == 0 || from_box.depth == 0) return;
    make_room();
    prepare_copy(own(to).memory, own(from).memory);
    copy_texels(encoder_, format_info(source.format).bytes, own(to).image(to_level, 0), to_box,
                own(from).image(from_level, 0), from_box);
}

const Pipeline& Context::use_pipeline(const Pipeline& pipeline) {
    batch().use(pipeline.memory);
    if (pipeline.private_memory.memory) batch().use(pipeline.private_memory.memory, Use::write);
    return pipeline;
}

void Context::emit_dispatch(const pipe::Program& linked, const pipe::Bindings& bindings,
                            const pipe::Dispatch& dispatch) {
    pass_.render();
    const Program& program = own(linked);
    const PipelineKey key{.fragment_clamps = find_clamps(bindings, program.info(Stage::compute).textures)};
    const Pipeline& pipeline = use_pipeline(program.pipeline(device_, key));
    const ir3::Binary& binary = *pipeline.binaries[Stage::compute];
    const BoundStages stages(pipeline, program, bindings);
    const Snippet state[] = {pipeline.state, binder_.constants(stages), binder_.uniform_buffers(stages),
                             binder_.textures(stages), binder_.storage(stages)};
    const uint64_t arguments = dispatch.indirect ? use(*dispatch.indirect) + dispatch.indirect_offset : 0;

    const bool copies_counts = dispatch.indirect && binary.constants.workgroup_count;
    if (copies_counts) encoder_.barrier();  // an earlier dispatch may be loading its own
    Writer& out = encoder_.begin_dispatch(0);
    out.emit(CpSetMarker{.mode = Marker::compute});
    // On a miss in the instruction cache, the hardware may check the address against the fragment shader's length.
    if (const uint32_t units = binary.code.size() / 16; units > encoder_.chip.instruction_cache) {
        out.set(SpPsInstrSize{units});
        out.event(Event::label);
    }
    for (const Snippet& snippet : state) out.call(snippet);

    const auto [x, y, z] = dispatch.groups;
    if (copies_counts) {
        // Constants load from multiples of 16 only.
        for (uint64_t offset = 0; offset < sizeof dispatch.groups; offset += sizeof(uint32_t)) {
            out.begin<CpMemToMem>(5);
            out.put(0);
            out.put_address(encoder_.scratch_address() + offset);
            out.put_address(arguments + offset);
        }
        encoder_.flush_caches(out);
        load_state(out, Stage::compute,
                   {binary.constants.first, StateType::constants_or_textures, StateSource::indirect,
                    StateBlock::cs_shader, 1, encoder_.scratch_address()});
    } else {
        load_constants(out, Stage::compute, binary.constants.first, binary.constants.workgroup_count, dispatch.groups);
    }

    const auto [width, height, depth] = program.source().shaders[Stage::compute]->workgroup_size;
    out.set(SpCsNdrange0{3, width - 1, height - 1, depth - 1}, SpCsNdrange1{x * width}, SpCsNdrange2{},
            SpCsNdrange3{y * height}, SpCsNdrange4{}, SpCsNdrange5{z * depth}, SpCsNdrange6{}, SpCsKernelGroupX{1},
            SpCsKernelGroupY{1}, SpCsKernelGroupZ{1});
    if (dispatch.indirect) {
        out.emit(CpExecCsIndirect{arguments, width - 1, height - 1, depth - 1});
    } else {
        out.emit(CpExecCs{x, y, z});
    }
}

}  // namespace tepui::freedreno
