// Uniforms and blocks across stages, and the tables through which each stage reaches them.
#include <algorithm>
#include <unordered_map>

#include "compiler/ir/texture.h"
#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

using ir::Storage;

// The members of a block without an instance name are global names, as uniforms outside blocks are.
Result<void> check_global_names(const Linker& linker) {
    std::unordered_map<std::string_view, const ir::Symbol*> owners;
    for (const Resource& resource : linker.resources) {
        const ir::Symbol& symbol = resource.symbol;
        if (!symbol.is_block() || !symbol.name.empty()) continue;
        for (const ir::Member& member : symbol.type->members) {
            if (const auto [known, is_new] = owners.try_emplace(member.name, &symbol); !is_new)
                return error("`{}` is a member of both {} and {}", member.name, describe(*known->second),
                             describe(symbol));
        }
    }
    for (const Resource& resource : linker.resources) {
        if (const auto known = owners.find(resource.symbol.name); known != owners.end() && !resource.symbol.is_block())
            return error("{} is also a member of {}", describe(resource.symbol), describe(*known->second));
    }
    return {};
}

const ir::Type* type_of_scalar(const ir::Type* type, uint32_t scalar) {
    type = type->without_arrays();
    scalar %= type->scalars;
    for (const ir::Member& member : type->members) {
        if (scalar < member.type->scalars) return type_of_scalar(member.type, scalar);
        scalar -= member.type->scalars;
    }
    return type;
}

// Gives the entry in the linked shader's table.
uint32_t add_entry(StageTables& tables, const LinkedStage& stage, Table table, ir::Reference reference) {
    const ir::Symbol& symbol = stage.module.symbols[reference.symbol];
    const uint32_t target = stage.uses[reference.symbol].base + reference.part;
    if (table == Table::uniform_buffers) {
        tables.uniform_buffers.push_back(target);
        return tables.uniform_buffers.size() - 1;
    }
    if (table == Table::storage_buffers) {
        const StorageEntry entry{target, !symbol.is_block()};
        const size_t index = std::ranges::find(tables.storage_buffers, entry) - tables.storage_buffers.begin();
        if (index == tables.storage_buffers.size()) tables.storage_buffers.push_back(entry);
        return index;
    }
    std::vector<TextureEntry>& entries = table == Table::textures ? tables.textures : tables.images;
    entries.push_back({target, type_of_scalar(symbol.type, reference.part)->texture});
    return entries.size() - 1;
}

// Those that are active by their layout count against the limits too.
size_t count_blocks(const LinkedStage& stage, Storage storage) {
    size_t count = 0;
    for (const uint32_t i : stage.symbols_in(storage)) {
        const ir::Type* type = stage.module.symbols[i].type;
        if (type->without_arrays()->is_block() &&
            (stage.uses[i].active || type->without_arrays()->packing != ir::Packing::packed))
            count += type->array_elements();
    }
    return count;
}

Result<void> check_table_limits(const Linker& linker) {
    struct Row {
        std::string_view what;
        uint32_t ir::StageLimits::* of_stage;
        uint32_t ir::Limits::* combined;
    };
    constexpr Row rows[] = {
        {"samplers", &ir::StageLimits::textures, &ir::Limits::combined_textures},
        {"images", &ir::StageLimits::images, &ir::Limits::combined_images},
        {"uniform blocks", &ir::StageLimits::uniform_buffers, &ir::Limits::combined_uniform_buffers},
        {"storage blocks", &ir::StageLimits::storage_buffers, &ir::Limits::combined_storage_buffers},
        {"atomic counter buffers", &ir::StageLimits::atomic_buffers, &ir::Limits::combined_atomic_buffers},
        {"atomic counters", &ir::StageLimits::atomic_counters, &ir::Limits::combined_atomic_counters},
    };
    const ir::Limits& limits = linker.options.limits;
    std::array<uint64_t, std::size(rows)> totals{};
    for (const LinkedStage& stage : linker.stages) {
        const StageTables& tables = linker.program.tables[stage.stage];
        const size_t counter_buffers = std::ranges::count(tables.storage_buffers, true, &StorageEntry::counters);
        size_t counters = 0;
        for (const Variable& uniform : linker.program.uniforms) {
            if (uniform.counter_buffer >= 0 && (uniform.referenced_by & bit(stage.stage)))
                counters += uniform.array_size;
        }
        const size_t counts[] = {tables.textures.size(),
                                 tables.images.size(),
                                 count_blocks(stage, Storage::uniform),
                                 count_blocks(stage, Storage::buffer),
                                 counter_buffers,
                                 counters};
        for (size_t i = 0; i < std::size(rows); ++i) {
            TRY(check_limit(counts[i], limits.stages[stage.stage].*rows[i].of_stage, rows[i].what, stage.stage));
            TRY(check_limit(totals[i] += counts[i], limits.*rows[i].combined, rows[i].what));
        }
    }
    return {};
}

}  // namespace

Result<void> join_resources(Linker& linker) {
    // Uniforms, uniform blocks and storage blocks have a name space each. A subroutine uniform is its stage's own.
    std::array<std::unordered_map<std::string_view, uint32_t>, 3> known;
    for (LinkedStage& stage : linker.stages) {
        for (uint32_t i = 0; i < stage.uses.size(); ++i) {
            const ir::Symbol& symbol = stage.module.symbols[i];
            if (symbol.storage != Storage::uniform && symbol.storage != Storage::buffer) continue;
            uint32_t index = linker.resources.size();
            auto& names = known[symbol.storage == Storage::buffer ? 2 : size_t{symbol.is_block()}];
            if (!symbol.link_name().empty() && symbol.subroutine_type.empty())
                index = names.try_emplace(symbol.link_name(), index).first->second;
            if (index == linker.resources.size()) {
                linker.resources.push_back({symbol});
            } else {
                TRY(ir::unify(linker.resources[index].symbol, symbol, linker.program.es ? linker.program.version : 0,
                              linker.arena));
            }
            Resource& resource = linker.resources[index];
            resource.uses.push_back(&stage.uses[i]);
            resource.reach = std::max(resource.reach, stage.uses[i].reach);
            if (stage.uses[i].active) resource.active_in |= bit(stage.stage);
        }
    }
    return check_global_names(linker);
}

Result<void> fill_tables(Linker& linker) {
    Program& program = linker.program;
    for (LinkedStage& stage : linker.stages) {
        StageTables& tables = program.tables[stage.stage];
        for (const Table table : all<Table>) {
            for (size_t i = 0; i < stage.entries[table].size(); ++i) {
                uint32_t& entry = stage.entries[table][i];
                if (entry != unassigned) entry = add_entry(tables, stage, table, stage.references(table)[i]);
            }
        }
        for (const ir::Instr& instr : stage.module.shader.function.instrs) {
            if (instr.op != ir::Op::fetch) continue;
            tables.textures[stage.entries[Table::textures][ir::TextureAccess::unpack(instr.immediate).entry]].fetched =
                true;
        }
        for (const uint32_t block : tables.uniform_buffers)
            program.uniform_blocks[block].referenced_by |= bit(stage.stage);
        for (const StorageEntry entry : tables.storage_buffers)
            (entry.counters ? program.counter_buffers : program.storage_blocks)[entry.block].referenced_by |=
                bit(stage.stage);
    }
    return check_table_limits(linker);
}

}  // namespace tepui::link
