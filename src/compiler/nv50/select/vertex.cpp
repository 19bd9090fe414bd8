// The attributes of vertex and geometry shaders. One instruction loads or stores an aligned run of up to four words.
//
// A geometry shader names vertices by handles. It looks those of its inputs up; that of its next output starts as zero,
// comes anew from each OUT, and must be in R0 at the end.
#include <algorithm>
#include <bit>

#include "compiler/nv50/header.h"
#include "compiler/nv50/select/prepare.h"
#include "compiler/nv50/select/selector.h"
#include "compiler/nv50/select/stages.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using I = ir::Op;
namespace slot = ir::slot;

constexpr uint32_t attribute_words = 256;

passes::Slots slots_of(const VertexKey& key, std::span<const ir::FeedbackWord> feedback) {
    passes::Slots slots;
    for (uint32_t i = 0; i < slot::count; ++i) slots[i] = (key.wanted[i / 4] >> i % 4 & 1) != 0;
    for (uint32_t i = 0; i < 4 && key.last; ++i) slots.set(slot::position + i);
    for (const ir::FeedbackWord& captured : feedback) slots.set(captured.slot);
    return slots.reset(slot::edge_flag);
}

passes::Slots optional_slots(const VertexKey& key) {
    passes::Slots slots(uint64_t{key.clip_distances} << slot::clip_distance);
    return slots.set(slot::point_size, key.point_size).set(slot::layer, key.layer);
}

bool declares_invariance(const ir::Shader& shader) {
    return std::ranges::any_of(shader.function.instrs,
                               [](const ir::Instr& instr) { return instr.op == I::store_output && instr.exact; });
}

class VertexIo final : public StageIo {
public:
    VertexIo(Selector& selector, const VertexKey& key, const passes::Slots& needed)
        : s_(selector),
          b_(selector.b),
          binary_(selector.out.binary),
          header_(binary_),
          is_geometry_(selector.stage == ir::Stage::geometry),
          inputs_(passes::masks_of(selector.usage.inputs)) {
        if (is_geometry_) binary_.slots_read = passes::masks_of(s_.usage.inputs);
        for (const ir::Instr& instr : s_.function.instrs) {
            if (instr.op == I::load_input || instr.op == I::load_vertex_input) {
                const uint32_t address = input_address(instr);
                loaded_[address / 16] |= 1 << address / 4 % 4;
            }
        }
        map_outputs(key, needed);
    }

    void run() {
        if (is_geometry_) s_.carried = constant(0);
        s_.run(*this);
        if (!is_geometry_) {
            store_all();
            return s_.finish();
        }
        Operand last = *s_.carried;
        last.fixed = true;
        last.reg = 0;
        s_.finish({last});
    }

private:
    void map_outputs(const VertexKey& key, passes::Slots stored) {
        stored.reset(slot::primitive_id);
        stored |= s_.usage.outputs;
        AttributeMap map(key.wanted);
        binary_.attribute_of_slot.fill(not_stored);
        for (uint32_t i = 0; i < slot::count; ++i) {
            if (!stored[i]) continue;
            const uint32_t address = map.address_of(i);
            binary_.attribute_of_slot[i] = static_cast<uint8_t>(address / 4);
            header_.add_output(address);
            stored_[address / 16] |= 1 << address / 4 % 4;
            if (!s_.usage.outputs[i]) outputs_[address / 4] = constant(0);
        }
        for (uint32_t i = 0; i < ir::max_clip_distances; ++i)
            binary_.clip_distances |= s_.usage.outputs[slot::clip_distance + i] << i;
        binary_.clip_distances &= key.clip_distances;
        binary_.point_size = key.point_size && s_.usage.outputs[slot::point_size];
        binary_.layer = key.layer && s_.usage.outputs[slot::layer];
        waiting_ = stored_;
    }

    uint32_t input_address(const ir::Instr& load) {
        const auto number = static_cast<uint32_t>(load.immediate);
        return is_geometry_ ? inputs_.address_of(number) : attribute::generic + 4 * number;
    }

    // Each word that is wanted loads the whole run, and value numbering keeps the first.
    Operand load(uint32_t address, unsigned mask, const Operand& vertex = {}) {
        const unsigned last = std::bit_width(mask) - 1, wanted = address / 4 % 4;
        const unsigned first = std::has_single_bit(mask) ? wanted
                               : mask == 0xc             ? 2
                                                         : 0,
                       start = address - 4 * (wanted - first);
        Instr& instr = b_.emit(ald, last - first + 1, {constant(0), vertex}, size_of(last - first + 1));
        instr.set(field::offset, start);
        for (unsigned i = 0; i < instr.defs.size(); ++i) header_.add_input(start + 4 * i);
        return instr.defs[wanted - first].value();
    }

    Operand load_alone(uint32_t address) { return load(address, 1U << address / 4 % 4); }

    Operand input_vertex(const Operand& number) {
        const Operand info = b_(s2r, {constant(static_cast<uint32_t>(isa::Special::invocation_info))});
        const auto byte = [&](uint32_t which) { return b_(bfe, {info, constant(8 << 8 | 8 * which)}); };
        return b_(isberd, {b_(xmad, {byte(0), byte(2), number})});
    }

    void store(uint32_t four) {
        for (unsigned first = 0, words = 1; first < 4; first += words) {
            const auto there = static_cast<unsigned>(std::countr_one<unsigned>(stored_[four] >> first));
            words = first % 2 == 0 ? std::max(there, 1U) : 1;
            if (there == 0) continue;
            Words sources{constant(0)};
            append_run(sources, std::span(outputs_).subspan(4 * four + first, words));
            if (is_geometry_) sources.push_back(*s_.carried);
            b_.emit(ast, 0, sources, size_of(words)).set(field::offset, 16 * four + 4 * first);
        }
    }

    void store_all() {
        for (uint32_t four = 0; four < waiting_.size(); ++four) {
            if (waiting_[four] != 0) store(four);
        }
    }

    // A vertex shader stores each four as soon as it is complete, which frees its registers.
    void set_output(uint32_t address_in_words, const Operand& value) {
        outputs_[address_in_words] = value;
        const uint32_t four = address_in_words / 4;
        for (uint32_t i = 0; i < 4; ++i) {
            if (is_geometry_ || ((stored_[four] >> i & 1) != 0 && outputs_[4 * four + i].is_undefined())) return;
        }
        store(four);
        waiting_[four] = 0;
    }

    void end_vertex(isa::Emit what) { s_.carried = b_(out, {*s_.carried, constant(0)}, mod::emit(what)); }

    void select(const ir::Instr& instr) override {
        switch (instr.op) {
        case I::store_output:
            if (instr.immediate < slot::count)
                set_output(binary_.attribute_of_slot[instr.immediate], s_.operand(instr, 0));
            return;
        case I::emit_vertex: store_all(); return end_vertex(isa::Emit::vertex);
        case I::end_primitive: return end_vertex(isa::Emit::cut);
        case I::load_system: {
            constexpr uint32_t addresses[] = {attribute::vertex_id, attribute::instance_id, attribute::primitive_id};
            return s_.define(instr.result(),
                             instr.immediate < 3 ? load_alone(addresses[instr.immediate]) : constant(0));
        }
        default: {
            const uint32_t address = input_address(instr);
            const Operand vertex = is_geometry_ ? input_vertex(s_.operand(instr, 0)) : Operand();
            return s_.define(instr.result(), load(address, loaded_[address / 16], vertex));
        }
        }
    }

    using Masks = std::array<uint8_t, attribute_words / 4>;

    Selector& s_;
    Builder& b_;
    Binary& binary_;
    Header header_;
    const bool is_geometry_;
    AttributeMap inputs_;
    Masks loaded_{}, stored_{}, waiting_{};
    std::array<Operand, attribute_words> outputs_;
};

}  // namespace

void select_vertex(Compilation& out, const ir::Shader& shader, const VertexKey& key,
                   std::span<const ir::FeedbackWord> feedback) {
    const passes::Slots needed = slots_of(key, feedback);
    Selector s(out, shader.stage, prepare(shader, needed | optional_slots(key), key.resources), key.resources);
    out.fuses_exact = !declares_invariance(shader);
    Header(out.binary).begin(shader);
    VertexIo(s, key, needed).run();
}

}  // namespace tepui::nv50
