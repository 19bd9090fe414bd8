#include "compiler/link/leaves.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui::link {
namespace {

using ir::Storage;
using ir::Type;

class Walk {
public:
    explicit Walk(const ir::Symbol& symbol)
        : symbol_(symbol),
          in_buffer_(symbol.is_block() && (symbol.storage == Storage::uniform || symbol.storage == Storage::buffer)),
          location_(symbol.qualifiers.location) {}

    std::vector<Leaf> run() {
        Leaf root{.name = std::string(symbol_.link_name()), .type = symbol_.type, .qualifiers = symbol_.qualifiers};
        if (in_buffer_) root.type = root.type->without_arrays();
        if (symbol_.is_block() && (symbol_.name.empty() || symbol_.builtin)) root.name.clear();
        visit(std::move(root), false);
        return std::move(leaves_);
    }

private:
    void visit(Leaf&& part, bool top_level) {
        const Type* type = part.type;
        if (!type->members.empty()) return visit_members(part);
        if (type->is_array() && (type->element->is_array() || !type->element->members.empty()))
            return visit_elements(part, top_level);
        part.qualifiers.location = location_;
        if (location_ >= 0)
            location_ = static_cast<int32_t>(
                std::min<int64_t>(int64_t{location_} + location_count(type, symbol_.storage), INT32_MAX));
        leaves_.push_back(std::move(part));
    }

    void visit_elements(const Leaf& array, bool top_level) {
        const uint32_t stride = in_buffer_ ? array.layout.array_stride(array.type) : 0;
        for (uint32_t i = 0; i < (top_level ? 1 : array.type->length) && leaves_.size() <= max_leaves; ++i) {
            Leaf element = array;
            element.name += fmt::format("[{}]", i);
            element.type = array.type->element;
            element.scalar += i * element.type->scalars;
            element.offset += i * stride;
            if (top_level) {
                element.top_level_array_size = array.type->length;
                element.top_level_array_stride = stride;
            }
            visit(std::move(element), false);
        }
    }

    void visit_members(const Leaf& record) {
        uint32_t scalar = record.scalar, end = 0;
        for (uint32_t i = 0; i < record.type->members.size() && leaves_.size() <= max_leaves; ++i) {
            const ir::Member& declared = record.type->members[i];
            Leaf member = record;
            member.name.append(member.name.empty() ? "" : ".").append(declared.name);
            member.type = declared.type;
            member.scalar = std::exchange(scalar, scalar + declared.type->scalars);
            member.qualifiers.precision = declared.qualifiers.precision;
            if (record.type->is_block()) member.qualifiers = declared.qualifiers;
            if (declared.qualifiers.location >= 0) location_ = declared.qualifiers.location;
            if (in_buffer_) {
                const uint32_t start = record.layout.place_member(record.type, i, end);
                member.layout = record.layout.of_member(record.type, i);
                member.offset += start;
                end = start + member.layout.size(member.type);
            }
            visit(std::move(member), record.type->is_block() && symbol_.storage == Storage::buffer);
        }
    }

    const ir::Symbol& symbol_;
    const bool in_buffer_;
    int32_t location_;
    std::vector<Leaf> leaves_;
};

}  // namespace

Variable Leaf::reflect(StageMask referenced_by) const {
    return {.name = type->is_array() ? name + "[0]" : name,
            .type = type->without_arrays(),
            .is_array = type->is_array(),
            .array_size = type->is_array() ? type->length : 1,
            .referenced_by = referenced_by,
            .location = qualifiers.location,
            .top_level_array_size = top_level_array_size,
            .top_level_array_stride = top_level_array_stride};
}

Result<std::vector<Leaf>> leaves_of(const ir::Symbol& symbol) {
    std::vector<Leaf> leaves = Walk(symbol).run();
    if (leaves.size() > max_leaves)
        return Failure{fmt::format("{} has more than {} members in all", describe(symbol), max_leaves)};
    return leaves;
}

uint32_t location_count(const Type* type, Storage storage) {
    const Type* element = type->without_arrays();
    uint64_t count = !element->members.empty() ? 0 : storage == Storage::uniform ? 1 : element->columns;
    for (const ir::Member& member : element->members) count += location_count(member.type, storage);
    return std::min<uint64_t>(count * type->array_elements(), INT32_MAX);
}

std::string subscripts(const Type* type, uint32_t element) {
    std::string text;
    for (; type->is_array(); type = type->element)
        text += fmt::format("[{}]", element / type->element->array_elements() % type->length);
    return text;
}

}  // namespace tepui::link
