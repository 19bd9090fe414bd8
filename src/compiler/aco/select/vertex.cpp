#include "compiler/aco/select/vertex.h"

#include <bit>

#include "compiler/aco/select/stages.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;
namespace slot = ir::slot;

uint32_t attribute_of(const ir::Instr& load) { return static_cast<uint32_t>(load.immediate % high_words / 4); }
uint32_t word_of(const ir::Instr& load) {
    return static_cast<uint32_t>(load.immediate % 4 + load.immediate / high_words * 4);
}

// As lower_for_gpu() divides, which cannot see the divisor.
Operand divide(Builder& b, const Operand& dividend, const Operand& divisor) {
    const Value estimate = b(v_mul_f32, {real(0x1.fffffcp31F), b(v_rcp_f32, {b(v_cvt_f32_u32, {divisor})})});
    const Value rough = b(v_cvt_u32_f32, {estimate});
    const Value error = b(v_mul_lo_u32, {b.alu(I::isub, {constant(0), divisor}), rough});
    Value quotient = b(v_mul_hi_u32, {dividend, b(v_add_u32, {rough, b(v_mul_hi_u32, {rough, error})})});
    for (int step = 0; step < 2; ++step) {
        const Value remainder = b(v_sub_u32, {dividend, b(v_mul_lo_u32, {quotient, divisor})});
        quotient = b(v_addc_co_u32, {constant(0), quotient, b(v_cmp_ge_u32, {remainder, divisor})});
    }
    return quotient;
}

Operand or_zero(const Operand& output) { return output.is_undefined() ? constant(0) : output; }

// After the user data come the configuration, the index of the wave's first vertex, and each buffer's offset in words.
unsigned capture(Selector& s, const Outputs& outputs, const Feedback& feedback) {
    Builder& b = s.b;
    unsigned sgpr = s.out.binary.user_sgprs;
    const Operand count = b.bits(s.input(s1, sgpr++), 16, 7), lane = b.lane_index();
    s.flow.begin_if(b.alu(I::ult, {lane, count}));
    const Operand vertex = b.alu(I::iadd, {s.input(s1, sgpr++), lane});

    std::vector<ir::FeedbackWord> words(feedback.words.begin(), feedback.words.end());
    std::ranges::sort(words, {}, &ir::FeedbackWord::offset);
    for (uint32_t buffer = 0; buffer < ir::max_feedback_buffers; ++buffer) {
        if (feedback.strides[buffer] == 0) continue;
        s.out.binary.exports.feedback_buffers |= 1 << buffer;
        const Operand first = b.alu(I::ishl, {s.input(s1, sgpr++), constant(2)});
        BufferAddress address{.descriptor = s.scalars.descriptor(Resource::feedback_buffer, buffer),
                              .offset = b.multiply_add(vertex, feedback.strides[buffer], first)};
        std::vector<Operand> run;
        const auto flush = [&] {
            if (run.empty()) return;
            access_buffer(b, widened(buffer_store_dword, run.size()), address, b.collect(vector_file, run))
                .set(field::slc, 1);
            run.clear();
        };
        for (const ir::FeedbackWord& word : words) {
            if (word.buffer != buffer) continue;
            if (run.size() == 4 || word.offset != address.immediate + 4 * run.size()) flush();
            if (run.empty()) address.immediate = word.offset;
            run.push_back(or_zero(outputs[word.slot]));
        }
        flush();
    }
    s.flow.end_if();
    return sgpr;
}

// Leaves out the channels that are undefined.
Instr& export_words(Builder& b, unsigned target, const std::array<Operand, 4>& words) {
    Instr& instr = b.add(Op::exp, {}, words);
    unsigned enabled = 0;
    for (unsigned i = 0; i < 4; ++i) enabled |= unsigned{!words[i].is_undefined()} << i;
    instr.set(field::target, target);
    instr.set(field::dmask, enabled);
    return instr;
}

void export_positions(Builder& b, const Outputs& outputs, const VertexKey& key, VertexExports& exports) {
    const auto written = [&](uint32_t slot) { return !outputs[slot].is_undefined(); };
    std::array<std::array<Operand, 4>, 4> vectors;
    for (uint32_t i = 0; i < 4; ++i) vectors[0][i] = or_zero(outputs[slot::position + i]);
    exports.point_size = key.point_size && written(slot::point_size);
    exports.edge_flag = key.edge_flag && written(slot::edge_flag);
    exports.layer = key.layer && written(slot::layer);
    if (exports.point_size) vectors[1][0] = outputs[slot::point_size];
    if (exports.edge_flag)
        vectors[1][1] =
            b.alu(I::select, {b.alu(I::fne, {constant(0), outputs[slot::edge_flag]}), constant(1), constant(0)});
    if (exports.layer) vectors[1][2] = outputs[slot::layer];
    for (uint32_t i = 0; i < ir::max_clip_distances; ++i) {
        if ((key.clip_distances >> i & 1) == 0 || !written(slot::clip_distance + i)) continue;
        exports.clip_distances |= 1 << i;
        vectors[2 + i / 4][i % 4] = outputs[slot::clip_distance + i];
    }
    Instr* last = nullptr;
    exports.positions = 0;
    for (const std::array<Operand, 4>& vector : vectors) {
        if (!std::ranges::all_of(vector, &Operand::is_undefined))
            last = &export_words(b, amd::export_target::pos0 + exports.positions++, vector);
    }
    last->set(field::done, 1);
}

}  // namespace

void VertexIo::run(const ir::Function& function) {
    s_.run(ir::Stage::vertex, function, *this, s_.input(s2, first_sgpr_ + user_data::table),
           s_.input(s4, first_sgpr_ + user_data::constants));
}

void VertexIo::expect(const ir::Instr& instr, uint32_t time) {
    if (instr.op != I::load_input) return;
    s_.scalars.expect(Resource::vertex_buffer, attribute_of(instr), time);
    words_read_[attribute_of(instr)] |= 1 << word_of(instr);
}

Operand VertexIo::vertex_id() {
    return s_.b.alu(I::iadd, {s_.input(s1, first_sgpr_ + user_data::base_vertex), s_.input(v1, first_vgpr_)});
}

Operand VertexIo::instance_id() {
    s_.out.binary.vgpr_components = 1;
    return s_.input(v1, first_vgpr_ + 1);
}

Operand VertexIo::element(uint32_t attribute) {
    const Step step = key_.attributes[attribute].step;
    if (step == Step::vertex) return vertex_id();
    const Operand steps = step == Step::instance
                              ? instance_id()
                              : divide(s_.b, instance_id(), s_.scalars.descriptor(Resource::divisor, attribute));
    return s_.b.alu(I::iadd, {s_.input(s1, first_sgpr_ + user_data::first_instance), steps});
}

void VertexIo::fetch(uint32_t attribute) {
    Builder& b = s_.b;
    const BufferAddress address{.descriptor = s_.scalars.descriptor(Resource::vertex_buffer, attribute),
                                .index = element(attribute)};
    const auto load = [&](Op op, uint32_t offset) {
        Instr& instr = access_buffer(b, op, address);
        instr.reads = 0;
        instr.set(field::offset, offset);
        return instr.defs[0].value();
    };
    const auto keep = [&](size_t word, const Operand& operand) {
        words_[attribute][word] = {operand, s_.flow.scope()};
    };
    for (size_t word = 0; word < max_words; ++word) keep(word, constant(0));

    const uint32_t size = key_.attributes[attribute].raw_size;
    const uint32_t needed = std::bit_width(words_read_[attribute]), whole = std::min(needed, size == 0 ? 4 : size / 4);
    for (uint32_t word = 0; word < whole;) {
        const Op op = widened(size == 0 ? buffer_load_format_x : buffer_load_dword, std::min(whole - word, 4U));
        for (const Def& part : b.split(load(op, 4 * word))) keep(word++, part.value());
    }
    if (size % 4 == 0 || needed == whole) return;
    const Value rest = load(size % 4 == 1 ? buffer_load_ubyte : buffer_load_ushort, 4 * whole);
    keep(whole, size % 4 != 3 ? rest : b(v_lshl_or_b32, {load(buffer_load_ubyte, size - 1), constant(16), rest}));
}

void VertexIo::select(const ir::Instr& instr) {
    if (instr.op == I::store_output) {
        outputs[instr.immediate] = s_.operand(instr, 0);
    } else if (instr.op == I::load_input) {
        const Scoped& word = words_[attribute_of(instr)][word_of(instr)];
        if (!s_.flow.is_open(word.scope)) fetch(attribute_of(instr));
        s_.define(instr.result(), word.operand);
    } else {
        const bool is_vertex = static_cast<ir::SystemValue>(instr.immediate) == ir::SystemValue::vertex_id;
        s_.define(instr.result(), is_vertex ? vertex_id() : instance_id());
    }
}

Slots exported_slots(const VertexKey& key, const Feedback& feedback) {
    Slots slots;
    for (uint32_t i = 0; i < slot::count; ++i) slots[i] = i < 4 || (key.parameters[i / 4] >> i % 4 & 1) != 0;
    slots |= Slots(key.clip_distances) << slot::clip_distance;
    if (key.point_size) slots.set(slot::point_size);
    if (key.edge_flag) slots.set(slot::edge_flag);
    if (key.layer) slots.set(slot::layer);
    for (const ir::FeedbackWord& word : key.feedback ? feedback.words : Feedback().words) slots.set(word.slot);
    return slots;
}

void export_vertex(Selector& s, const Outputs& outputs, const VertexKey& key, const Feedback& feedback) {
    VertexExports& exports = s.out.binary.exports;
    // Pixels may start once the position is out.
    if (s.writes_memory()) wait_for_memory(s.b);
    const bool captures = key.feedback && !feedback.words.empty();
    s.out.input_sgprs = s.out.scratch_offset_sgpr = captures ? capture(s, outputs, feedback) : s.out.binary.user_sgprs;
    export_positions(s.b, outputs, key, exports);
    exports.parameter_of_group.fill(not_exported);
    for (uint32_t group = 0; group < key.parameters.size(); ++group) {
        if (key.parameters[group] == 0) continue;
        std::array<Operand, 4> words;
        for (uint32_t i = 0; i < 4; ++i) {
            if ((key.parameters[group] >> i & 1) != 0) words[i] = or_zero(outputs[4 * group + i]);
        }
        exports.parameter_of_group[group] = exports.parameters;
        export_words(s.b, amd::export_target::param0 + exports.parameters++, words);
    }
    s.finish();
}

Compilation select_vertex(const ir::Shader& vertex, const VertexKey& key, const Feedback& feedback,
                          const Options& options) {
    Compilation out;
    out.binary.user_sgprs = user_data::first_instance + 1;
    Selector s(out, options);
    const Slots slots = exported_slots(key, feedback);
    const ir::Function function = prepare(vertex, slots);
    VertexIo io(s, key, 0, 0);
    io.run(function);
    if (slots[slot::primitive_id]) {
        out.binary.exports.primitive_id = true;
        out.binary.vgpr_components = 2;
        io.outputs[slot::primitive_id] = s.input(v1, 2);
    }
    out.input_vgprs = out.binary.vgpr_components + 1;
    export_vertex(s, io.outputs, key, feedback);
    return out;
}

}  // namespace tepui::aco
