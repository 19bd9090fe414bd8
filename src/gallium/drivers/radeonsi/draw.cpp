// A draw: the registers that are stale, then one packet. With nothing stale, that is a few comparisons and six words.
#include <bit>

#include "gallium/drivers/radeonsi/context.h"
#include "gallium/drivers/radeonsi/keys.h"
#include "gallium/drivers/radeonsi/state.h"
#include "util/arithmetic.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;
using pipe::Dirty;
using pipe::QueryType;

// For Stream::rewrite_indexed.
constexpr uint32_t primitive_type_index = 1, index_type_index = 2, grouper_index = 4;

constexpr EnumArray<ir::Primitive, PrimitiveType> primitive_types = [] {
    using enum PrimitiveType;
    return EnumArray<ir::Primitive, PrimitiveType>{
        {point_list, line_list, line_loop, line_strip, triangle_list, triangle_strip, triangle_fan, line_list_adjacency,
         line_strip_adjacency, triangle_list_adjacency, triangle_strip_adjacency}};
}();

}  // namespace

[[gnu::flatten]] void Context::emit_draw(const pipe::DrawState& state, Dirty dirty, const pipe::Draw& draw) {
    open_stream();
    const Indices indices = draw.index_size ? prepare_indices(draw) : Indices{};
    const bool restart = draw.index_size && draw.restart && draw.restart_index <= low_bits(8 * draw.index_size);
    if (std::exchange(primitive_, draw.primitive) != draw.primitive) stale_ |= Stale::primitive;
    if (std::exchange(restart_, restart) != restart) stale_ |= Stale::primitive;
    if (const uint32_t stale = stale_ | dirty.bits) {
        update_state(state, stale);
        stale_ = 0;
    }
    if (restart) stream_.set(VgtMultiPrimIbResetIndx{draw.restart_index});
    barriers_.emit();
    if (gpu_.chip.scissor_bug && stream_.context_rolled) {
        emit_scissor(stream_, state, true);
        stream_.context_rolled = false;
    }

    if (draw.index_size) {
        constexpr IndexSize sizes[] = {IndexSize::u8, IndexSize::u16, IndexSize::u32};
        const RegisterValue type = value_of(VgtIndexType{sizes[draw.index_size / 2]});
        if (!stream_.holds(type)) stream_.rewrite_indexed(type, index_type_index);
    } else {
        stream_.forget(VgtIndexType::reg);  // such a draw overwrites it
    }
    if (draw.indirect) {
        emit_indirect(draw, indices);
    } else {
        emit_direct(draw, indices);
    }
    barriers_.note(draw_work_);
}

[[gnu::noinline]] void Context::update_state(const pipe::DrawState& state, uint32_t stale) {
    if (stale & Stale::targets) emit_framebuffer(stream_, batch(), framebuffer(), targets_);
    if (choose_variants(state, stale)) stale |= Stale::shaders;
    update_shaders(state, stale);
    if (!(stale & ~(Dirty::constants | Dirty::buffers | Dirty::textures | Dirty::attributes))) return;
    update_fixed_function(state, stale);
    update_counters(state, stale);
    if (stale & (Stale::primitive | Stale::shaders | Dirty::rasterizer)) update_grouper(state);
}

// Returns whether they are other ones.
bool Context::choose_variants(const pipe::DrawState& state, uint32_t stale) {
    constexpr uint32_t common_inputs = Dirty::program | Dirty::rasterizer | Stale::targets;
    const Program& program = own(*state.program);
    bool changed = stale & Dirty::program;
    if (stale & (common_inputs | Dirty::blend)) {
        const FragmentVariant* variant = &program.variant(device_, fragment_key(program, state, targets_));
        changed |= std::exchange(fragment_, variant) != variant;
    }
    if (stale & (Dirty::program | Dirty::attributes)) {
        const bool plain = has_plain_attributes(program, state);
        if (std::exchange(plain_attributes_, plain) && plain) stale &= ~Dirty::attributes;
    }
    const uint32_t vertex_inputs =
        common_inputs | Dirty::attributes | Dirty::feedback | (program.geometry() ? Stale::primitive : 0);
    if (changed || (stale & vertex_inputs)) {
        const VertexVariant* variant =
            &program.variant(device_, vertex_key(program, state, targets_, fragment_->interface, primitive_));
        changed |= std::exchange(vertex_, variant) != variant;
    }
    return changed;
}

void Context::update_shaders(const pipe::DrawState& state, uint32_t stale) {
    const bool changed = stale & Stale::shaders;
    if (changed) {
        binder_.bind_code(vertex_->shaders, fragment_->shaders);
        emit_varyings(stream_, vertex_->interface, fragment_->interface);
        vertex_user_data_ = user_data_registers[vertex_->shaders[0].stage];
    }
    const Inputs inputs{own(*state.program), &state, nullptr};
    for (const std::vector<Shader>* shaders : {&vertex_->shaders, &fragment_->shaders}) {
        for (const Shader& shader : *shaders) {
            if (stale & (Dirty::program | Dirty::constants)) binder_.bind_constants(shader, inputs);
            if (changed || (stale & shader.table_inputs))
                binder_.bind_table(shader, inputs, {changed ? Dirty::all : stale});
        }
    }
}

void Context::update_fixed_function(const pipe::DrawState& state, uint32_t stale) {
    if (stale & (Dirty::rasterizer | Stale::targets)) emit_rasterizer(stream_, state.rasterizer, targets_, gpu_.chip);
    if (stale & (Dirty::viewport | Dirty::rasterizer)) {
        emit_viewport(stream_, state);
        emit_scissor(stream_, state, false);
    }
    if (stale & (Dirty::viewport | Dirty::rasterizer | Stale::primitive | Stale::shaders)) {
        const ir::Shader* geometry = own(*state.program).geometry();
        emit_primitive_state(stream_, state, geometry ? geometry->output_primitive : primitive_);
    }
    if (stale & (Dirty::depth_stencil | Stale::targets)) emit_depth_stencil(stream_, state.depth_stencil, targets_);
    if (stale & (Dirty::blend | Dirty::rasterizer | Stale::targets | Stale::shaders)) {
        emit_blend(stream_, state, targets_, fragment_->interface);
        emit_multisampling(stream_, state, targets_, fragment_->interface);
    }
}

void Context::update_counters(const pipe::DrawState& state, uint32_t stale) {
    if (stale & Dirty::feedback) {
        streamout_.stop();
        const ir::Program& program = own(*state.program).source();
        if (state.feedback.counter && !program.feedback.empty())
            streamout_.start(device_, batch(), state.feedback, program.feedback_strides);
    }
    if (!(stale & (Dirty::feedback | Stale::counters | Stale::targets))) return;
    // It is streamout that counts primitives, even without buffers.
    const bool streams = streamout_.buffers() || is_counting(QueryType::primitives_generated);
    stream_.set(VgtStrmoutConfig{.streamout_en = streams ? 1U : 0U});
    stream_.set(VgtStrmoutBufferConfig{streamout_.buffers()});
    stream_.set(is_counting(QueryType::samples_passed) ? DbCountControl{.perfect_zpass_counts = true,
                                                                        .sample_rate = targets_.samples_log2,
                                                                        .zpass_enable = 1,
                                                                        .slice_even_enable = 1,
                                                                        .slice_odd_enable = 1}
                                                       : DbCountControl{});
}

void Context::update_grouper(const pipe::DrawState& state) {
    const RegisterValue type = value_of(VgtPrimitiveType{primitive_types[primitive_]});
    // The work distributor need not split draws among one or two shader engines.
    const RegisterValue grouping =
        value_of(IaMultiVgtParam{.primgroup_size = (own(*state.program).geometry() ? 64U : 128U) - 1,
                                 .switch_on_eop = is_stippled(state.rasterizer),
                                 .wd_switch_on_eop = true,
                                 .en_inst_opt_basic = true,
                                 .en_inst_opt_adv = true});
    // GFX9 can hang unless the grouping is written again with each new type (Mesa's si_state_draw.cpp).
    if (!stream_.holds(type) || !stream_.holds(grouping)) {
        stream_.rewrite_indexed(grouping, grouper_index);
        stream_.rewrite_indexed(type, primitive_type_index);
    }
    stream_.set(VgtMultiPrimIbResetEn{.reset_en = restart_});
}

// All the indices from the draw's offset on.
Context::Indices Context::prepare_indices(const pipe::Draw& draw) {
    const size_t size = draw.indices->size(), offset = std::min(draw.index_offset, size);
    const auto count = static_cast<uint32_t>((size - offset) >> std::countr_zero(draw.index_size));
    if (offset % draw.index_size == 0) return {use(*draw.indices) + offset, count};
    // The hardware ignores the low bits of their address.
    const drm::MemoryRef aligned = device_.allocator().allocate(size - offset, drm::Heap::device);
    emit_copy(aligned, 0, drm::own(*draw.indices).memory, offset, size - offset);
    return {aligned->address, count};
}

void Context::emit_direct(const pipe::Draw& draw, Indices indices) {
    const uint32_t base_vertex = draw.index_size ? draw.base_vertex : draw.first;
    stream_.set(RegisterValue{vertex_user_data_ + aco::user_data::base_vertex, base_vertex});
    stream_.set(RegisterValue{vertex_user_data_ + aco::user_data::first_instance, draw.first_instance});
    if (std::exchange(instances_, draw.instances) != draw.instances) stream_.emit(NumInstances{draw.instances});
    if (!draw.index_size) {
        stream_.emit(DrawIndexAuto{.index_count = draw.count, .source_select = IndexSource::auto_index});
    } else if (draw.first < indices.count) {
        const uint32_t left = indices.count - draw.first;
        stream_.emit(DrawIndex2{.max_size = left,
                                .address = indices.address + uint64_t{draw.first} * draw.index_size,
                                .index_count = std::min(draw.count, left)});
    }
}

[[gnu::noinline]] void Context::emit_indirect(const pipe::Draw& draw, Indices indices) {
    const uint32_t base_vertex = vertex_user_data_ + aco::user_data::base_vertex;
    const uint32_t first_instance = vertex_user_data_ + aco::user_data::first_instance;
    const auto offset = static_cast<uint32_t>(draw.indirect_offset);
    stream_.emit(SetBase{.base_index = indirect_arguments, .address = use(*draw.indirect)});
    if (draw.index_size) {
        stream_.emit(IndexBase{indices.address});
        stream_.emit(IndexBufferSize{indices.count});
        stream_.emit(DrawIndexIndirect{offset, Stream::offset_of(base_vertex), Stream::offset_of(first_instance),
                                       IndexSource::dma});
    } else {
        stream_.emit(DrawIndirect{offset, Stream::offset_of(base_vertex), Stream::offset_of(first_instance),
                                  IndexSource::auto_index});
    }
    stream_.forget(base_vertex);
    stream_.forget(first_instance);
    instances_.reset();
}

}  // namespace tepui::radeonsi
