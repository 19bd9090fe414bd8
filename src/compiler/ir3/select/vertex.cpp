// The stages before the rasteriser.
#include <bit>

#include "compiler/ir3/select/prepare.h"
#include "compiler/ir3/select/selector.h"
#include "compiler/ir3/select/stages.h"
#include "util/arithmetic.h"
#include "util/log.h"

namespace tepui::ir3 {
namespace {

namespace slot = ir::slot;
using ir::Stage;

// Where a vertex shader and the geometry shader that it chains to both find these.
constexpr Reg header_reg = 0, primitive_id_reg = 4;

Slots wanted_outputs(const VertexKey& key, Feedback feedback) {
    Slots wanted;
    for (uint32_t i = 0; i < slot::count; ++i) wanted[i] = i < slot::position + 4 || key.varyings.has(i);
    for (const unsigned i : SetBits(key.clip_distances)) wanted.set(slot::clip_distance + i);
    if (key.point_size) wanted.set(slot::point_size);
    if (key.layer) wanted.set(slot::layer);
    for (const ir::FeedbackWord& word : feedback) wanted.set(word.slot);
    return wanted;
}

class VertexSelector : public Selector {
public:
    using Selector::Selector;

protected:
    void begin() override {
        for (uint32_t attribute = 0; attribute < header_slot / 4; ++attribute) {
            unsigned mask = 0;
            for (uint32_t i = 0; i < 4; ++i) mask |= (usage_.inputs[4 * attribute + i] ? 1U : 0U) << i;
            if (mask != 0)
                binary_.inputs.attributes.push_back(
                    {static_cast<uint8_t>(attribute), no_register, static_cast<uint8_t>(mask)});
        }
    }

    Operand read_input(const ir::Instr& instr) override {
        VertexInputs& inputs = binary_.inputs;
        if (instr.op == ir::Op::load_system) {
            const auto value = static_cast<ir::SystemValue>(instr.immediate);
            if (value == ir::SystemValue::primitive_id) return primitive_id();
            return hardware_input(value == ir::SystemValue::vertex_id ? inputs.vertex_id : inputs.instance_id, full);
        }
        if (instr.immediate == header_slot) return header();
        Attribute& attribute = *std::ranges::find(inputs.attributes, instr.immediate / 4, &Attribute::index);
        return input_word(attribute.reg, std::bit_width(attribute.mask), instr.immediate % 4);
    }

    Value header() { return hardware_input(binary_.inputs.geometry_header, full, header_reg); }
    Value primitive_id() { return hardware_input(binary_.inputs.primitive_id, full, primitive_id_reg); }
};

// A vertex shader before a geometry shader.
class ChainingSelector : public VertexSelector {
public:
    using VertexSelector::VertexSelector;

    bool passes_primitive_id = false;

private:
    void finish() override {
        end_operands_.emplace_back(header(), header_reg);
        if (passes_primitive_id) end_operands_.emplace_back(primitive_id(), primitive_id_reg);
        add_end(Op::chsh);
    }
};

// The stage that feeds the rasteriser.
class LastSelector : public VertexSelector {
public:
    LastSelector(const ir::Function& function, Stage stage, uint32_t constant_vec4s, const VertexKey& key,
                 Feedback feedback, const Options& options)
        : VertexSelector(function, stage, constant_vec4s, options), key_(key), feedback_(feedback) {}

private:
    void finish() override {
        VertexOutputs& outputs = binary_.outputs;
        const bool geometry = compilation_.stage == Stage::geometry;
        for (uint32_t i = 0; i < slot::count; ++i) {
            if (!key_.varyings.has(i)) continue;
            if (i == slot::primitive_id && !geometry) {
                skip(1);
            } else {
                place(i);
            }
        }
        if (key_.varyings.point_coordinate) skip(2);
        const size_t position = words_.size();
        for (uint32_t i = 0; i < 4; ++i) place(slot::position + i);
        if (key_.point_size && usage_.outputs[slot::point_size]) place(slot::point_size);
        if (key_.layer && usage_.outputs[slot::layer] && outputs.locations[slot::layer] == no_location)
            place(slot::layer);
        place_clip_distances();
        for (const ir::FeedbackWord& word : feedback_) {
            if (outputs.locations[word.slot] == no_location) place(word.slot);
        }

        // The position has an entry of its own, if there are enough.
        const size_t cut = words_.size() + 3 <= max_locations ? position : 0;
        add_entries(0, cut);
        add_entries(cut, words_.size());
        outputs.stride = static_cast<uint8_t>(words_.size());
        if (geometry) {
            const Operand& flags = outputs_[vertex_flags_slot];
            outputs.vertex_flags = add_output({flags.is_undefined() ? constant(0) : flags});
        }
        add_end(Op::end);
    }

    bool has_room(size_t count) const {
        const bool fits = words_.size() + count <= max_locations;
        if (!fits) log("a vertex has more than {} components; one is left out", max_locations);
        return fits;
    }

    void place(uint32_t which) {
        if (!has_room(1)) return;
        binary_.outputs.locations[which] = static_cast<uint8_t>(words_.size());
        words_.push_back(outputs_[which].is_undefined() ? constant(0) : outputs_[which]);
    }

    void skip(size_t count) { words_.resize(words_.size() + count, Operand::undefined(full)); }

    // The rasteriser takes two runs of four.
    void place_clip_distances() {
        VertexOutputs& outputs = binary_.outputs;
        for (const unsigned i : SetBits(key_.clip_distances)) {
            if (!usage_.outputs[slot::clip_distance + i]) continue;
            uint8_t& first = outputs.clip_locations[i / 4];
            if (!has_room(first == no_location ? i % 4 + 1 : first + i % 4 + 1 - words_.size())) return;
            if (first == no_location) first = static_cast<uint8_t>(words_.size());
            skip(first + i % 4 - words_.size());
            place(slot::clip_distance + i);
            outputs.clip_distances |= 1U << i;
        }
    }

    void add_entries(size_t first, size_t end) {
        for (; first < end; first += 4) {
            unsigned mask = 0;
            for (size_t i = 0; i < std::min<size_t>(end - first, 4); ++i)
                mask |= (words_[first + i].is_undefined() ? 0U : 1U) << i;
            if (mask == 0) continue;
            binary_.outputs.outputs.push_back(
                {add_output(std::span<const Operand>(words_).subspan(first, std::bit_width(mask))),
                 static_cast<uint8_t>(mask), static_cast<uint8_t>(first)});
        }
    }

    const VertexKey& key_;
    Feedback feedback_;
    std::vector<Operand> words_;  // by location
};

}  // namespace

Compilation select_vertex(const ir::Shader& vertex, const VertexKey& key, Feedback feedback, const Options& options) {
    const ir::Function function = prepare(vertex, wanted_outputs(key, feedback));
    LastSelector selector(function, Stage::vertex, vertex_constants + geometry_constants, key, feedback, options);
    selector.first_uav = key.first_uav;
    return selector.run();
}

ChainedCompilations select_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const VertexKey& key,
                                    Feedback feedback, const Options& options) {
    const ChainedStages stages = prepare_geometry(vertex, geometry, wanted_outputs(key, feedback));
    ChainingSelector first(stages.vertex, Stage::vertex, vertex_constants, options);
    first.passes_primitive_id = passes::gather_usage(stages.geometry).reads(ir::SystemValue::primitive_id);
    first.first_uav = key.first_uav;
    LastSelector last(stages.geometry, Stage::geometry, geometry_constants, key, feedback, options);
    return {first.run(), last.run(), stages.vertex_words};
}

}  // namespace tepui::ir3
