// What the steps of linking share. link.cpp calls them in order.
#pragma once

#include <fmt/core.h>

#include "compiler/link/leaves.h"
#include "compiler/link/link.h"

namespace tepui::link {

constexpr uint32_t unassigned = ~0U;
// The slots of the program's own varyings end where those of the compatibility profile begin.
constexpr uint32_t max_generic_slots = legacy_slot::front_color - ir::slot::generic;

// One scalar of an input or an output.
struct Scalar {
    bool accessed = false;  // the code reads or writes it
    bool wanted = false;    // of an output: the next stage reads it, or feedback captures it
    uint32_t slot = unassigned;
};

struct SymbolUse {
    bool active = false;
    uint32_t reach = 0;           // of a uniform: how many of its first scalars hold all that the code reads
    std::vector<Scalar> scalars;  // of an input or an output
    // Of a uniform: its first word. Of a block: that of its first element among the program's. Of a counter: its
    // buffer.
    uint32_t base = unassigned;
};

enum class Table : uint8_t { textures, images, uniform_buffers, storage_buffers, count };

// Which table the immediate of an opcode indexes, in its lowest byte.
std::optional<Table> table_of(ir::Op op);
bool reads_input(ir::Op op);

struct LinkedStage {
    Stage stage;
    ir::Module module;
    std::vector<SymbolUse> uses;  // by symbol
    // For each entry of the module's tables, that in the linked shader's; `unassigned` if the code does not use it.
    EnumArray<Table, std::vector<uint32_t>> entries;
    bool broadcasts_color = false;

    const std::vector<ir::Reference>& references(Table table) const;
    std::vector<uint32_t> symbols_in(ir::Storage storage) const;
    const ir::Symbol* find_builtin(std::string_view name, ir::Storage storage) const;
};

// A uniform, a uniform block or a storage block, with its declarations in all stages joined.
struct Resource {
    ir::Symbol symbol;
    StageMask active_in = 0;
    uint32_t reach = 0;
    std::vector<SymbolUse*> uses;

    void set_base(uint32_t base) const {
        for (SymbolUse* use : uses) use->base = base;
    }
};

// One scalar that feedback captures.
struct Capture {
    ir::Reference scalar;
    uint16_t buffer;
    uint32_t offset;
};

struct Linker {
    const Options& options;
    Program program;
    std::vector<LinkedStage> stages;  // in the order of the pipeline
    std::vector<Resource> resources;
    std::vector<Capture> captures;
    Arena arena;

    LinkedStage* find(Stage stage);
    LinkedStage* last_vertex_stage() { return find(program.has(Stage::geometry) ? Stage::geometry : Stage::vertex); }
};

template <class... Args>
Failure error(fmt::format_string<Args...> format, Args&&... args) {
    return {fmt::format(format, std::forward<Args>(args)...)};
}

// An error that names the limit, unless `count` is within it.
Result<void> check_limit(uint64_t count, uint64_t limit, std::string_view what, std::optional<Stage> stage = {});

// The first run of `count` free locations from `first_free` on, which it moves past those that are taken.
uint32_t find_free_locations(const std::vector<UniformLocation>& locations, uint32_t& first_free, uint32_t count);

struct Cost {
    uint64_t operations = 0, crossings = 0;
};

Result<void> check_bounds(const ir::Shader& shader, Cost& so_far);  // bounds.cpp
void make_position_exact(LinkedStage& stage);                       // invariance.cpp
void find_uniforms(LinkedStage& stage);                             // uses.cpp
Result<void> find_uses(LinkedStage& stage);                         // uses.cpp
Result<void> join_resources(Linker& linker);                        // resources.cpp
Result<void> assign_uniforms(Linker& linker);                       // uniforms.cpp
Result<void> assign_subroutines(Linker& linker);                    // subroutines.cpp
Result<void> assign_blocks(Linker& linker);                         // blocks.cpp
Result<void> assign_counters(Linker& linker);                       // blocks.cpp
Result<void> fill_tables(Linker& linker);                           // resources.cpp
Result<void> assign_attributes(Linker& linker);                     // locations.cpp
Result<void> assign_targets(Linker& linker);                        // locations.cpp
Result<void> find_captures(Linker& linker);                         // feedback.cpp
Result<void> assign_varyings(Linker& linker);                       // varyings.cpp
Result<void> reflect_interfaces(Linker& linker);                    // locations.cpp
void relocate(Linker& linker);                                      // uses.cpp
void share_varyings(Program& program);

// For each input of `consumer`, by symbol, its output of `producer` or `unassigned` (matching.cpp).
Result<std::vector<uint32_t>> match_interfaces(const Linker& linker, const LinkedStage& producer,
                                               const LinkedStage& consumer);
Result<void> check_varying_locations(const Linker& linker, const LinkedStage& stage, ir::Storage storage);

}  // namespace tepui::link
