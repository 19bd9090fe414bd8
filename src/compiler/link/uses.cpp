// The linker's walks of the code, which find the symbols that it uses and then put in what they were assigned.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/link/linker.h"
#include "compiler/passes/steps.h"

namespace tepui::link {
namespace {

using ir::Op;
using ir::Reference;
using ir::Storage;

constexpr uint64_t entry_mask = 0xff;

// Far beyond any driver's interface, which only the scalars in use count against.
constexpr uint32_t max_interface_scalars = 1 << 16;

uint32_t slot_of(const LinkedStage& stage, const ir::Instr& instr) {
    const Reference reference = Reference::unpack(instr.immediate);
    return stage.uses[reference.symbol].scalars[reference.part].slot;
}

void relocate_code(const Linker& linker, LinkedStage& stage) {
    const uint32_t first_word = linker.program.tables[stage.stage].first_word;
    ir::rewrite(
        stage.module.shader.function, [&](ir::Builder& builder, ir::Rewriter& rewriter, const ir::Instr& instr) {
            const auto reissue = [&](uint64_t immediate) {
                return builder.emit(instr.op, rewriter.operands(), immediate, instr.result_count);
            };
            if (const std::optional<Table> table = table_of(instr.op)) {
                rewriter.replace(
                    reissue((instr.immediate & ~entry_mask) | stage.entries[*table][instr.immediate & entry_mask]));
            } else if (instr.op == Op::load_constant) {
                const ir::Value base = builder.constant(4 * (stage.uses[instr.immediate].base - first_word));
                const ir::Value offset = builder.alu(Op::iadd, {rewriter.operands()[0], base});
                rewriter.replace(builder.emit(instr.op, {offset}, 0, instr.result_count));
            } else if (reads_input(instr.op) || instr.op == Op::store_output) {
                const uint32_t slot = slot_of(stage, instr);
                if (slot == unassigned && instr.op == Op::store_output) return rewriter.replace();
                if (slot == unassigned) return rewriter.replace({builder.constant(0)});
                if (instr.op == Op::store_output && stage.broadcasts_color && slot < 4) {
                    for (uint32_t target = 1; target < linker.options.limits.color_targets; ++target)
                        reissue(slot + 4 * target);
                }
                rewriter.replace(reissue(slot));
            }
        });
    passes::remove_dead_code(stage.module.shader.function);
}

}  // namespace

std::optional<Table> table_of(Op op) {
    if (op == Op::load_uniform) return Table::uniform_buffers;
    if (op >= Op::load_storage && op <= Op::storage_size) return Table::storage_buffers;
    if (op >= Op::sample && op <= Op::texture_levels) return Table::textures;
    if (op >= Op::load_image && op <= Op::image_size) return Table::images;
    return std::nullopt;
}

bool reads_input(Op op) { return op >= Op::load_input && op <= Op::interpolate_at_offset; }

const std::vector<Reference>& LinkedStage::references(Table table) const {
    switch (table) {
    case Table::textures: return module.textures;
    case Table::images: return module.images;
    case Table::uniform_buffers: return module.uniform_buffers;
    default: return module.storage_buffers;
    }
}

std::vector<uint32_t> LinkedStage::symbols_in(Storage storage) const {
    std::vector<uint32_t> indices;
    for (uint32_t i = 0; i < module.symbols.size(); ++i) {
        if (module.symbols[i].storage == storage) indices.push_back(i);
    }
    return indices;
}

const ir::Symbol* LinkedStage::find_builtin(std::string_view name, Storage storage) const {
    for (const ir::Symbol& symbol : module.symbols) {
        if (symbol.builtin && symbol.storage == storage && symbol.name == name) return &symbol;
    }
    return nullptr;
}

// Comes before optimisation, so that which uniforms an application finds does not depend on how clever that is.
void find_uniforms(LinkedStage& stage) {
    const ir::Function& function = stage.module.shader.function;
    stage.uses.resize(stage.module.symbols.size());
    // Programs count on finding a uniform that has an initialiser, read or not.
    for (const uint32_t i : stage.symbols_in(ir::Storage::uniform))
        stage.uses[i].active = !stage.module.symbols[i].builtin && !stage.module.symbols[i].initializer.empty();
    for (const ir::Instr& instr : function.instrs) {
        if (instr.op != Op::load_constant) continue;
        const ir::Instr& offset = function.definition(function.operands(instr)[0]);
        SymbolUse& use = stage.uses[instr.immediate];
        use.reach =
            std::max<uint32_t>(use.reach, offset.op == Op::constant ? offset.immediate / 4 + instr.result_count : ~0U);
        use.active = !stage.module.symbols[instr.immediate].builtin;
    }
}

Result<void> find_uses(LinkedStage& stage) {
    for (size_t i = 0; i < stage.uses.size(); ++i) {
        const ir::Symbol& symbol = stage.module.symbols[i];
        if (symbol.storage != Storage::input && symbol.storage != Storage::output) continue;
        TRY(check_limit(symbol.type->scalars, max_interface_scalars, "components in one variable", stage.stage));
        stage.uses[i].scalars.resize(symbol.type->scalars);
    }
    for (const Table table : all<Table>) stage.entries[table].assign(stage.references(table).size(), unassigned);

    for (const ir::Instr& instr : stage.module.shader.function.instrs) {
        if (const std::optional<Table> table = table_of(instr.op)) {
            stage.entries[*table][instr.immediate & entry_mask] = 0;
            stage.uses[stage.references(*table)[instr.immediate & entry_mask].symbol].active = true;
        } else if (instr.op == Op::load_constant) {
            stage.uses[instr.immediate].active = true;
        } else if (reads_input(instr.op) || instr.op == Op::store_output) {
            const Reference reference = Reference::unpack(instr.immediate);
            stage.uses[reference.symbol].active = true;
            stage.uses[reference.symbol].scalars[reference.part].accessed = true;
        }
    }
    return {};
}

void relocate(Linker& linker) {
    ir::Program& code = linker.program.code;
    for (const Capture& capture : linker.captures) {
        const uint32_t slot = linker.last_vertex_stage()->uses[capture.scalar.symbol].scalars[capture.scalar.part].slot;
        code.feedback.push_back({static_cast<uint16_t>(slot), capture.buffer, capture.offset});
    }
    for (LinkedStage& stage : linker.stages) {
        relocate_code(linker, stage);
        code.shaders[stage.stage] = std::move(stage.module.shader);
    }
}

}  // namespace tepui::link
