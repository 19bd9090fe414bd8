#include "compiler/ir3/select/prepare.h"

#include <algorithm>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {
namespace {

using namespace ir;

constexpr Op native_ops[] = {Op::fsign, Op::bit_reverse, Op::find_lsb, Op::ufind_msb, Op::ifind_msb};

// The register that the hardware gives to both stages of a geometry pipeline.
struct Header {
    explicit Header(Builder& b) : word(b, b.emit(Op::load_input, {}, header_slot)[0]) {}

    UInt primitive() const { return word & 63U; }               // of those whose vertices share local memory
    UInt input_vertex() const { return word >> 6U & 31U; }      // that a vertex shader runs for
    UInt output_vertex() const { return word >> 16U & 1023U; }  // that a geometry shader runs for

    UInt word;
};

// Local memory holds the slots that the geometry shader reads, in order, vertex after vertex.
class VertexLayout {
public:
    VertexLayout(const Slots& slots, Primitive input) : slots_(slots), vertices_(vertices_of(input)) {}

    uint32_t words() const { return align_up(std::max<uint32_t>(slots_.count(), 1), 4); }
    UInt address(const Header& header, UInt vertex, uint32_t slot) const {
        const auto below = static_cast<uint32_t>((slots_ << (slots_.size() - slot)).count());
        return header.primitive() * (4 * words() * vertices_) + vertex * (4 * words()) + 4 * below;
    }

private:
    Slots slots_;
    uint32_t vertices_;
};

Function store_outputs_locally(const Function& source, const Slots& slots, const VertexLayout& layout) {
    Function function;
    Builder b(function);
    Rewriter rewriter(source, b);
    const Header header(b);
    std::vector<Value> outputs(slots.size(), b.constant(0));
    while (const Instr* instr = rewriter.next()) {
        if (instr->op != Op::store_output) continue;
        outputs[instr->immediate] = rewriter.operands()[0];
        rewriter.replace();
    }
    std::vector<Value> store;
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
        if (!slots[slot]) continue;
        if (store.empty()) store.push_back(layout.address(header, header.input_vertex(), slot));
        store.push_back(outputs[slot]);
    }
    if (!store.empty()) b.emit(Op::store_shared, store, 0, 0);
    return function;
}

// The shader runs once for each vertex that it may emit. It keeps the outputs of that one, and ends in `kill` if it
// never gets so far.
Function keep_one_vertex(const Function& source, const Slots& stored, const VertexLayout& layout) {
    constexpr uint32_t starts_primitive = 4;
    struct Output {
        uint32_t slot;
        Variable<UInt> current, kept;
    };

    Function function;
    Builder b(function);
    Rewriter rewriter(source, b);
    const Header header(b);
    const UInt zero(b, 0U);
    const Variable<UInt> count(zero);
    std::vector<Output> outputs{{vertex_flags_slot, Variable(zero + starts_primitive), Variable(zero)}};
    for (uint32_t slot = 0; slot < stored.size(); ++slot) {
        if (stored[slot]) outputs.push_back({slot, Variable(zero), Variable(zero)});
    }
    const Variable<UInt>& flags = outputs[0].current;

    while (const Instr* instr = rewriter.next()) {
        const auto slot = static_cast<uint32_t>(instr->immediate);
        if (instr->op == Op::load_vertex_input) {
            const UInt address = layout.address(header, UInt(b, rewriter.operands()[0]), slot);
            rewriter.replace(b.emit(Op::load_shared, {address}));
            continue;
        }
        if (instr->op == Op::store_output) {
            if (stored[slot])
                std::ranges::find(outputs, slot, &Output::slot)->current.set(UInt(b, rewriter.operands()[0]));
        } else if (instr->op == Op::end_primitive) {
            flags.set(zero + starts_primitive);
        } else if (instr->op == Op::emit_vertex) {
            const Bool is_ours = count.get() == header.output_vertex();
            for (const Output& output : outputs)
                output.kept.set(select(is_ours, output.current.get(), output.kept.get()));
            count.set(count.get() + 1U);
            flags.set(zero);
        } else {
            continue;
        }
        rewriter.replace();
    }
    b.emit(Op::discard_if, {header.output_vertex() >= count.get()});
    for (const Output& output : outputs) b.emit(Op::store_output, {output.kept.get()}, output.slot);
    return function;
}

}  // namespace

Function prepare(const Shader& shader, const Slots& wanted) {
    Function result = passes::drop_outputs_and_guard_locals(shader.function, wanted);
    if (shader.stage == Stage::compute) passes::guard_shared_memory(result, shader);
    passes::lower_for_gpu(result, native_ops, true);
    passes::flatten_ifs_for_gpu(result);
    return result;
}

ChainedStages prepare_geometry(const Shader& vertex, const Shader& geometry, const Slots& wanted) {
    const passes::Usage usage = passes::gather_usage(geometry.function);
    const VertexLayout layout(usage.inputs, geometry.input_primitive);
    Slots stored = wanted & usage.outputs;
    stored.reset(vertex_flags_slot);
    // The hardware runs it at least once.
    Function one_vertex = keep_one_vertex(geometry.max_vertices != 0 ? geometry.function : Function{}, stored, layout);
    passes::optimize(one_vertex);
    return {prepare({Stage::vertex, store_outputs_locally(vertex.function, usage.inputs, layout)}, {}),
            prepare({Stage::geometry, std::move(one_vertex)}, Slots().set()), layout.words()};
}

}  // namespace tepui::ir3
