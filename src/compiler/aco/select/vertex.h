// The two halves of a vertex shader. Before a geometry shader they are apart: the merged shader fetches, and the copy
// shader exports.
#pragma once

#include "compiler/aco/select/prepare.h"
#include "compiler/aco/select/selector.h"

namespace tepui::aco {

// By slot. Undefined where nothing was written.
using Outputs = std::array<Operand, ir::slot::count>;

// Fetches attributes, and keeps the outputs for whoever runs it.
class VertexIo final : public StageIo {
public:
    // Where the user data, and the vertex's index followed by its instance, are.
    VertexIo(Selector& selector, const VertexKey& key, unsigned first_sgpr, unsigned first_vgpr)
        : s_(selector), key_(key), first_sgpr_(first_sgpr), first_vgpr_(first_vgpr) {}

    void run(const ir::Function& function);
    Outputs outputs;

private:
    static constexpr size_t max_words = 8;  // of one attribute

    void select(const ir::Instr& instr) override;
    void expect(const ir::Instr& instr, uint32_t time) override;
    Operand vertex_id();
    Operand instance_id();
    Operand element(uint32_t attribute);
    void fetch(uint32_t attribute);

    Selector& s_;
    const VertexKey& key_;
    unsigned first_sgpr_, first_vgpr_;
    std::array<uint8_t, ir::max_attributes> words_read_{};
    std::array<std::array<Scoped, max_words>, ir::max_attributes> words_;
};

// The slots that export_vertex() reads.
Slots exported_slots(const VertexKey& key, const Feedback& feedback);

// Ends a shader that runs as the hardware's VS, and has `user_sgprs` set.
void export_vertex(Selector& s, const Outputs& outputs, const VertexKey& key, const Feedback& feedback);

}  // namespace tepui::aco
