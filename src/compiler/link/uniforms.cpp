// Uniforms outside blocks: their words and their locations.
#include <algorithm>
#include <bit>

#include "compiler/link/linker.h"
#include "util/arithmetic.h"

namespace tepui::link {
namespace {

bool has_words(const ir::Symbol& symbol) {
    return !symbol.is_block() && !symbol.type->contains(ir::BaseType::atomic_counter);
}

bool is_constant(const ir::Symbol& symbol) { return !symbol.type->without_arrays()->is_opaque(); }

// An array ends with the last element that is read, unless the shader gives locations or values to all.
ir::Symbol trimmed(const Resource& resource, Arena& arena) {
    ir::Symbol symbol = resource.symbol;
    const ir::Type* type = symbol.type;
    if (type->is_array() && resource.reach != 0 && resource.reach < type->scalars && !type->contains_opaque() &&
        symbol.qualifiers.location < 0 && symbol.initializer.empty() && symbol.subroutine_type.empty())
        symbol.type = ir::array_type(arena, type->element, divide_up(resource.reach, type->element->scalars));
    return symbol;
}

// Words go in the order of the stages that read them, with what two share between them, so that each stage's constants
// are one range with little in it that is another's. Samplers and images come last.
Result<void> assign_words(Linker& linker) {
    std::vector<const Resource*> order;
    PerStage<uint64_t> components{};
    uint64_t units = 0;
    for (const Resource& resource : linker.resources) {
        if (!has_words(resource.symbol) || resource.active_in == 0) continue;
        order.push_back(&resource);
        if (!is_constant(resource.symbol)) units += resource.symbol.type->scalars;
        if (!is_constant(resource.symbol) || resource.symbol.name.empty()) continue;
        for (const unsigned stage : SetBits(resource.active_in))
            components[static_cast<Stage>(stage)] += resource.symbol.type->scalars;
    }
    const ir::Limits& limits = linker.options.limits;
    TRY(check_limit(units, limits.uniform_locations, "samplers and images"));
    for (const Stage stage : all<Stage>)
        TRY(check_limit(components[stage], limits.stages[stage].constant_components, "uniform components", stage));
    std::ranges::stable_sort(order, {}, [](const Resource* of) {
        return is_constant(of->symbol) ? std::countr_zero(of->active_in) + std::bit_width(of->active_in) : INT32_MAX;
    });

    std::vector<uint32_t>& words = linker.program.words;
    for (const Resource* resource : order) {
        const uint32_t base = words.size();
        resource->set_base(base);
        words.insert(words.end(), resource->symbol.initializer.begin(), resource->symbol.initializer.end());
        words.resize(base + resource->symbol.type->scalars);
        for (const unsigned stage : SetBits(is_constant(resource->symbol) ? resource->active_in : 0)) {
            StageTables& tables = linker.program.tables[static_cast<Stage>(stage)];
            if (tables.word_count == 0) tables.first_word = base;
            tables.word_count = words.size() - tables.first_word;
        }
    }
    return {};
}

Result<void> set_units(Linker& linker, const Resource& resource) {
    const ir::Symbol& symbol = resource.symbol;
    if (symbol.qualifiers.binding < 0 || is_constant(symbol)) return {};
    const uint32_t first = symbol.qualifiers.binding;
    const Options& options = linker.options;
    const uint32_t units =
        symbol.type->contains(ir::BaseType::image) ? options.image_units : options.limits.combined_textures;
    if (!range_fits(first, symbol.type->scalars, units))
        return error("the binding of {} is beyond the {} units", describe(symbol), units);
    for (uint32_t i = 0; i < symbol.type->scalars; ++i) linker.program.words[resource.uses[0]->base + i] = first + i;
    return {};
}

// A location that a shader gives is taken whether the uniform is active or not.
Result<void> reserve_locations(Linker& linker) {
    std::vector<UniformLocation>& locations = linker.program.locations;
    for (const Resource& resource : linker.resources) {
        const ir::Symbol& symbol = resource.symbol;
        if (!has_words(symbol) || symbol.qualifiers.location < 0 || !symbol.subroutine_type.empty()) continue;
        const size_t first = symbol.qualifiers.location, end = first + location_count(symbol.type, symbol.storage);
        TRY(check_limit(end, linker.options.limits.uniform_locations, "uniform locations"));
        locations.resize(std::max(locations.size(), end));
        for (size_t i = first; i < end; ++i) {
            if (std::exchange(locations[i].uniform, UniformLocation::inactive) != UniformLocation::invalid)
                return error("location {} of {} belongs to another uniform too", i, describe(symbol));
        }
    }
    return {};
}

Result<void> assign_locations(Linker& linker) {
    TRY(reserve_locations(linker));
    Program& program = linker.program;
    uint32_t first_free = 0;
    for (uint32_t i = 0; i < program.uniforms.size(); ++i) {
        Variable& uniform = program.uniforms[i];
        if (uniform.name.starts_with("gl_")) continue;
        if (uniform.location < 0)
            uniform.location =
                static_cast<int32_t>(find_free_locations(program.locations, first_free, uniform.array_size));
        const size_t end = uniform.location + uniform.array_size;
        TRY(check_limit(end, linker.options.limits.uniform_locations, "uniform locations"));
        program.locations.resize(std::max(program.locations.size(), end));
        for (uint32_t element = 0; element < uniform.array_size; ++element)
            program.locations[uniform.location + element] = {i, element};
    }
    return {};
}

}  // namespace

uint32_t find_free_locations(const std::vector<UniformLocation>& locations, uint32_t& first_free, uint32_t count) {
    const auto is_taken = [&](size_t i) {
        return i < locations.size() && locations[i].uniform != UniformLocation::invalid;
    };
    while (is_taken(first_free)) ++first_free;
    uint32_t start = first_free;
    for (uint32_t i = start; i < start + count; ++i) {
        if (is_taken(i)) start = i + 1;
    }
    return start;
}

Result<void> assign_uniforms(Linker& linker) {
    // The API fills in a built-in uniform whole.
    for (Resource& resource : linker.resources) {
        if (!resource.symbol.builtin) resource.symbol = trimmed(resource, linker.arena);
    }
    TRY(assign_words(linker));
    Program& program = linker.program;
    for (const Resource& resource : linker.resources) {
        const ir::Symbol& symbol = resource.symbol;
        if (!has_words(symbol) || resource.active_in == 0 || symbol.name.empty()) continue;
        const uint32_t base = resource.uses[0]->base;
        if (symbol.builtin) program.state.push_back({std::string(symbol.name), base, symbol.type->scalars});
        if (symbol.name == ir::framebuffer_height_name || !symbol.subroutine_type.empty()) continue;
        TRY(set_units(linker, resource));
        for (const Leaf& leaf : TRY(leaves_of(trimmed(resource, linker.arena)))) {
            program.uniforms.push_back(leaf.reflect(resource.active_in));
            program.uniforms.back().word = static_cast<int32_t>(base + leaf.scalar);
        }
    }
    return assign_locations(linker);
}

}  // namespace tepui::link
