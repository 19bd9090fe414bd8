// Loads uniforms and descriptors into SGPRs where they are first needed, with the neighbours that are needed soon.
//
// It keeps only so many words at a time, and loads again what it has dropped, which is cheaper than a spill.
#pragma once

#include <map>

#include "compiler/aco/aco.h"
#include "compiler/aco/select/flow.h"

namespace tepui::aco {

class ScalarCache {
public:
    // Where words come from: a uniform buffer's number, or one of these.
    static constexpr uint32_t constants = ir::max_uniform_buffers, table = constants + 1;

    ScalarCache(Builder& builder, const Flow& flow, Binary& binary, unsigned budget)
        : b_(builder), flow_(flow), binary_(binary), budget_(budget) {}

    // A merged shader begins twice.
    void begin(ir::Stage stage, Value table_address, Value constants_descriptor);

    // First all uses are announced, in order. Time counts the instructions of the IR.
    void expect_word(uint32_t source, uint32_t word, uint32_t time);
    void expect(Resource resource, uint32_t index, uint32_t time);

    // `scope_end` is when the present branch or loop ends: there is no point in loading what is used after it.
    void set_time(uint32_t now, uint32_t scope_end) { now_ = now, scope_end_ = scope_end; }
    Operand word(uint32_t source, uint32_t word) { return get(unit(source, word, 1)); }
    Operand descriptor(Resource resource, uint32_t index) { return get(unit(resource, index)); }
    Operand buffer(uint32_t source);

private:
    static constexpr uint32_t no_use = ~0U;

    // A word or a descriptor.
    struct Unit {
        uint32_t source = 0, offset = 0, words = 0;
        std::vector<uint32_t> uses;
        Scoped loaded;
    };
    struct Window {
        uint32_t offset = 0, words = 0;
    };

    Unit& unit(uint32_t source, uint32_t offset, uint32_t words);
    Unit& unit(Resource resource, uint32_t index);
    uint32_t next_use(const Unit& unit) const;
    Operand get(Unit& unit);
    std::vector<Unit*> wanted_near(Unit& unit);
    Window choose_window(const Unit& unit, std::span<Unit* const> wanted) const;
    void make_room(uint32_t words);

    Builder& b_;
    const Flow& flow_;
    Binary& binary_;
    unsigned budget_;

    ir::Stage stage_{};
    Value table_address_, constants_descriptor_;
    std::map<std::pair<uint32_t, uint32_t>, Unit> units_;  // by source and offset
    std::vector<Unit*> resident_;
    uint32_t now_ = 0, scope_end_ = no_use;
};

// The scalar load of a power of two of words, from an address or a buffer.
Value load_scalars(Builder& b, const Operand& base, const Operand& offset, uint32_t immediate, uint32_t words);

}  // namespace tepui::aco
