// GFX9 runs a vertex shader and a geometry shader as one. A wave's first lanes run the vertex shader and leave its
// outputs in LDS. After a barrier its first lanes, now one for each primitive, run the geometry shader, which writes to
// the GSVS ring. The copy shader then reads each vertex from the ring and exports it.
#include <bit>

#include "compiler/aco/select/stages.h"
#include "compiler/aco/select/vertex.h"
#include "hw/amd/registers.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;

// What the hardware loads for a merged shader.
namespace sgpr {
constexpr unsigned ring_offset = 2, scratch_offset = 5, user_data = 8;
constexpr unsigned wave_info = 3;  // bytes: lanes with a vertex, lanes with a primitive, id for messages, index
}  // namespace sgpr
namespace vgpr {
constexpr unsigned vertex_pairs[] = {0, 1, 4}, primitive_id = 2, vertex_id = 5;
}

// Slots are stored without gaps.
uint32_t place_of(const Slots& slots, size_t slot) {
    return static_cast<uint32_t>((slots << (slots.size() - slot)).count());
}

void send(Builder& b, uint16_t message) {
    Instr& instr = b.add(s_sendmsg, {}, {Operand::physical(s1, special::m0), exec_mask()});
    instr.set(field::offset, message);
    instr.writes = memory::global;
}

class GeometryIo final : public StageIo {
public:
    GeometryIo(Selector& selector, const ir::Shader& shader, const VertexKey& key, const passes::Usage& usage)
        : s_(selector),
          b_(selector.b),
          key_(key),
          usage_(usage),
          vertices_in_(vertices_of(shader.input_primitive)),
          vertices_out_(std::max(shader.max_vertices, 1U)),
          info_(selector.out.binary.geometry) {
        info_.vgpr_components = vertices_in_ > 4 ? 3 : vertices_in_ > 2;
    }

private:
    Value primitive_id() {
        info_.vgpr_components = std::max<uint8_t>(info_.vgpr_components, 2);
        return s_.input(v1, vgpr::primitive_id);
    }

    Operand index_of(uint32_t vertex) {
        Operand pair = s_.input(v1, vgpr::vertex_pairs[vertex / 2]);
        if (key_.triangle_strip_adjacency && vertices_in_ == 6) {
            const Operand odd = b_.alu(I::ine, {b_.alu(I::iand, {primitive_id(), constant(1)}), constant(0)});
            pair = b_.alu(I::select, {odd, s_.input(v1, vgpr::vertex_pairs[(vertex / 2 + 2) % 3]), pair});
        }
        return b_.bits(pair, 16 * (vertex % 2), 16);
    }

    Value load_input(const Operand& vertex, size_t slot) {
        Operand index = index_of(vertex.is_constant() ? std::min(vertex.id, vertices_in_ - 1) : 0);
        for (uint32_t i = 1; !vertex.is_constant() && i < vertices_in_; ++i)
            index = b_.alu(I::select, {b_.to_mask(b_.alu(I::ieq, {vertex, constant(i)})), index_of(i), index});
        Instr& load = b_.emit(ds_read_b32, {b_(v_mul_u32_u24, {constant(4 * info_.input_words), index})});
        load.set(field::offset, 4 * place_of(usage_.inputs, slot));
        return load.defs[0].value();
    }

    // A lane has a record of its own, and the hardware interleaves the words of 16 lanes.
    Operand ring() {
        if (s_.flow.is_open(ring_.scope)) return ring_.operand;
        const auto view = amd::BufferDescriptor{.stride = 4 * info_.output_words * vertices_out_,
                                                .swizzle_enable = true,
                                                .num_records = 64,
                                                .index_stride = 1,
                                                .add_tid_enable = true}
                              .pack();
        constexpr uint32_t swizzle_and_number_format = 0x7fff;  // with ADD_TID, the data format extends the stride
        const std::span<const Def> whole = b_.split(s_.scalars.descriptor(Resource::geometry_ring, 0).value());
        const Operand high = b_.alu(I::ior, {whole[1].value(), constant(view[1])});
        const Operand formats = b_.alu(I::iand, {whole[3].value(), constant(swizzle_and_number_format)});
        const Operand last = b_.alu(I::ior, {formats, constant(view[3])});
        ring_ = {b_.collect(scalar_file, {whole[0].value(), high, constant(view[2]), last}), s_.flow.scope()};
        return ring_.operand;
    }

    void store_output(size_t slot, const Operand& word) {
        BufferAddress address{.descriptor = ring(),
                              .scalar_offset = s_.input(s1, sgpr::ring_offset),
                              .immediate = 4 * place_of(usage_.outputs, slot) * vertices_out_};
        if (vertex_.is_constant()) {
            address.immediate += 4 * vertex_.id;
        } else {
            address.offset = b_(v_lshlrev_b32, {constant(2), vertex_});
        }
        Instr& store = access_buffer(b_, buffer_store_dword, address, word);
        store.set(field::glc, 1);
        store.set(field::slc, 1);
    }

    void select(const ir::Instr& instr) override {
        switch (instr.op) {
        case I::load_vertex_input: return s_.define(instr.result(), load_input(s_.operand(instr, 0), instr.immediate));
        case I::load_system: return s_.define(instr.result(), primitive_id());
        case I::emit_vertex: return send(b_, amd::message::gs | amd::message::gs_emit);
        case I::end_primitive: return send(b_, amd::message::gs | amd::message::gs_cut);
        default:
            if (instr.immediate != vertex_number_slot) return store_output(instr.immediate, s_.operand(instr, 0));
            vertex_ = s_.operand(instr, 0);
        }
    }

    Selector& s_;
    Builder& b_;
    const VertexKey& key_;
    const passes::Usage& usage_;
    const uint32_t vertices_in_, vertices_out_;
    GeometryInfo& info_;
    Scoped ring_;
    Operand vertex_;  // the number of the one that is being emitted
};

Compilation select_merged(const ir::Shader& vertex, const ir::Shader& geometry, const ir::Function& function,
                          const passes::Usage& usage, const VertexKey& key, const Options& options) {
    Compilation out;
    GeometryInfo& info = out.binary.geometry;
    out.binary.user_sgprs = user_data::geometry_constants + 4;
    out.input_sgprs = sgpr::user_data + out.binary.user_sgprs;
    out.scratch_address_sgpr += sgpr::user_data;
    out.scratch_offset_sgpr = sgpr::scratch_offset;
    info.input_words = static_cast<uint32_t>(usage.inputs.count()) | 1;  // an odd stride meets all banks of LDS
    info.output_words = std::max<uint32_t>(usage.outputs.count(), 1);

    Selector s(out, options);
    Builder& b = s.b;
    b.write(special::exec, s_mov_b64, {Operand::constant(~0U, 8)});
    b.add(logical_start, {});
    const Value wave_info = s.input(s1, sgpr::wave_info), lane = b.lane_index();

    s.flow.begin_if(b.alu(I::ult, {lane, b.bits(wave_info, 0, 8)}));
    const ir::Function first = prepare(vertex, usage.inputs);
    VertexIo vertex_io(s, key, sgpr::user_data, vgpr::vertex_id);
    vertex_io.run(first);
    const Operand index = b.multiply_add(b.bits(wave_info, 24, 4), 64, lane);
    const Value address = b(v_mul_u32_u24, {constant(4 * info.input_words), index});
    for (size_t slot = 0; slot < usage.inputs.size(); ++slot) {
        if (!usage.inputs[slot]) continue;
        const Operand& word = vertex_io.outputs[slot];
        b.emit(ds_write_b32, {address, word.is_undefined() ? constant(0) : word})
            .set(field::offset, 4 * place_of(usage.inputs, slot));
    }
    s.flow.end_if();
    wait_for_memory(b);
    b.add(s_barrier, {}).writes = memory::shared;

    // A wave without primitives must send no message.
    s.flow.begin_if(b.alu(I::ult, {lane, b.bits(wave_info, 8, 8)}));
    b.write(special::m0, s_bfe_u32, {wave_info, constant(16 | 8 << 16)});
    GeometryIo io(s, geometry, key, usage);
    s.run(ir::Stage::geometry, function, io, s.input(s2, sgpr::user_data + user_data::table),
          s.input(s4, sgpr::user_data + user_data::geometry_constants));
    wait_for_memory(b);
    send(b, amd::message::gs_done);
    s.flow.end_if();
    s.finish();
    out.input_vgprs = vgpr::vertex_id + out.binary.vgpr_components + 1;
    return out;
}

Compilation select_copy(const ir::Shader& geometry, const Slots& stored, const VertexKey& key, const Feedback& feedback,
                        const Options& options) {
    Compilation out;
    out.binary.user_sgprs = user_data::common_count;
    out.input_vgprs = 1;
    Selector s(out, options);
    s.scalars.begin(ir::Stage::geometry, s.input(s2, user_data::table), {});
    const Operand ring = s.scalars.descriptor(Resource::geometry_ring, 0);
    const Value offset = s.b(v_lshlrev_b32, {constant(2), s.input(v1, 0)});
    Outputs outputs;
    for (size_t slot = 0; slot < stored.size(); ++slot) {
        if (!stored[slot]) continue;
        const uint32_t start = 16 * 4 * place_of(stored, slot) * std::max(geometry.max_vertices, 1U);
        Instr& load = access_buffer(s.b, buffer_load_dword, {.descriptor = ring, .offset = offset, .immediate = start});
        load.set(field::glc, 1);
        load.set(field::slc, 1);
        outputs[slot] = load.defs[0].value();
    }
    export_vertex(s, outputs, key, feedback);
    return out;
}

}  // namespace

std::pair<Compilation, Compilation> select_geometry(const ir::Shader& vertex, const ir::Shader& geometry,
                                                    const VertexKey& key, const Feedback& feedback,
                                                    const Options& options) {
    const ir::Function function = prepare(geometry, exported_slots(key, feedback));
    const passes::Usage usage = passes::gather_usage(function);
    return {select_merged(vertex, geometry, function, usage, key, options),
            select_copy(geometry, usage.outputs, key, feedback, options)};
}

}  // namespace tepui::aco
