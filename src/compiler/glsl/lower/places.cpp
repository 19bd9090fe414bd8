// Dereferences, loads and stores. No index reaches beyond its variable: in storage buffers and shared memory a bad one
// reads zero and writes nothing, and anywhere else it stands for the last element.
#include <algorithm>
#include <numeric>

#include "compiler/glsl/lower/lowering.h"

namespace tepui::glsl {
namespace {

// Up to this many scalars, selects are cheaper than indexing memory.
constexpr uint32_t max_selected_scalars = 16;

// No buffer reaches this offset, and adding an offset within a variable does not wrap it.
constexpr uint32_t out_of_range = 1U << 31;

}  // namespace

const Lowering::Place* Lowering::whole(const Root* root) {
    Place place{root, root->type};
    if (place.in_block()) place.component_stride = 4;
    return scratch_.make<Place>(place);
}

const Lowering::Place* Lowering::new_local(const Type* type) {
    charge(type->scalars);
    const ir::Width width = type->without_arrays()->is_boolean() ? ir::Width::b1 : ir::Width::b32;
    const ir::LocalId local = builder_.add_local(width, std::max(type->scalars, 1U));
    return whole(scratch_.make<Root>(Root{Root::Kind::local, type, static_cast<uint32_t>(local)}));
}

const Lowering::Place* Lowering::new_values(const Type* type, Scalars values) {
    return whole(scratch_.make<Root>(Root{Root::Kind::values, type, 0, values}));
}

// Null if there is no room for it among the constants.
const Lowering::Place* Lowering::constant_table(const Constant& constant) {
    const Place*& table = tables_[constant.words.data()];
    if (table && table->type == constant.type) return table;
    if (constant.words.size() > ir::max_table_words - table_words_) return nullptr;
    table_words_ += constant.words.size();
    const uint32_t symbol = add_symbol({.type = constant.type, .builtin = true, .initializer = constant.words});
    return table = whole(scratch_.make<Root>(Root{Root::Kind::constants, constant.type, symbol}));
}

const Lowering::Place* Lowering::locate(const Expr& expression) {
    const Descent descent(*this);
    switch (expression.kind) {
    case ExprKind::variable: {
        const Variable& variable = *expression.as<VariableRef>().variable;
        const Place*& place = binding(variable);
        if (place) return place;
        const bool unsized = variable.type->is_unsized();
        return place = new_local(
                   unsized ? ir::array_type(scratch_, variable.type->element, std::max(variable.max_index, 0) + 1)
                           : variable.type);
    }
    case ExprKind::field: {
        const Field& field = expression.as<Field>();
        return scratch_.make<Place>(member(*locate(*field.base), field.member));
    }
    case ExprKind::index: return locate_index(expression.as<Index>());
    default: return new_values(expression.type, evaluate(expression));
    }
}

const Lowering::Place* Lowering::locate_index(const Index& index) {
    const Constant* constant = index.base->try_as<Constant>();
    const Place* base = constant && constant->type->is_array() ? constant_table(*constant) : nullptr;
    if (!base) base = locate(*index.base);
    const Value at = scalar(*index.index);
    if (const std::optional<uint64_t> known = builder_.constant_value(at); known && *known < base->type->index_count())
        return scratch_.make<Place>(element(*base, static_cast<uint32_t>(*known)));

    if (base->root->kind == Root::Kind::values && base->type->scalars > max_selected_scalars &&
        !base->type->contains_opaque()) {
        const Place* copy = new_local(base->type);
        store(*copy, load(*base));
        base = copy;
    }
    return scratch_.make<Place>(element(*base, at));
}

Lowering::Place Lowering::element(Place place, uint32_t index) {
    const Type* type = place.type;
    const Type* part = type->indexed();
    if (!place.in_block()) {
        place.offset += index * part->scalars;
    } else if (type->without_arrays()->is_block()) {
        const Value step = word(index * part->array_elements());
        place.block = place.block == Value::none ? step : builder_.alu(ir::Op::iadd, {place.block, step});
    } else if (type->is_array()) {
        place.offset += index * offsets_within(place)[0];
    } else if (type->is_matrix()) {
        const uint32_t stride = place.layout.matrix_stride(type);
        place.offset += index * (place.layout.row_major ? 4 : stride);
        place.component_stride = place.layout.row_major ? stride : 4;
    } else {
        place.offset += index * place.component_stride;
    }
    place.type = part;
    return place;
}

Lowering::Place Lowering::element(Place place, Value index) {
    const auto accumulate = [&](Value& sum, ir::Op op, Value term) {
        sum = sum == Value::none ? term : builder_.alu(op, {sum, term});
    };
    const bool of_blocks = place.in_block() && place.type->without_arrays()->is_block();
    const uint32_t stride =
        of_blocks ? place.type->element->array_elements() : element(place, 1U).offset - place.offset;
    const uint32_t count = std::max(
        place.type->is_unsized() && place.in_block() ? (out_of_range / 2) / stride : place.type->index_count(), 1U);
    place = element(place, 0U);
    if (place.root->kind == Root::Kind::shared || place.root->kind == Root::Kind::storage_block) {
        accumulate(place.in_range, ir::Op::iand, builder_.alu(ir::Op::ult, {index, word(count)}));
    } else {
        index = builder_.alu(ir::Op::umin, {index, word(count - 1)});
    }
    accumulate(of_blocks ? place.block : place.dynamic, ir::Op::iadd,
               builder_.alu(ir::Op::imul, {index, word(stride)}));
    if (!of_blocks) place.steps = scratch_.make<Step>(Step{stride, count, place.steps});
    return place;
}

Lowering::Place Lowering::member(Place place, uint32_t index) {
    place.offset += offsets_within(place)[index];
    if (place.in_block()) place.layout = place.layout.of_member(place.type, index);
    place.type = place.type->members[index].type;
    return place;
}

// Where the members of a structure or a block begin, or the one stride of an array in a block. Finding that takes a
// walk of the type, so it is kept.
std::span<const uint32_t> Lowering::offsets_within(const Place& place) {
    const Type* type = place.type;
    const ir::Layout layout = place.layout;
    const size_t way =
        place.in_block() ? 1 + size_t{layout.row_major} + 2 * size_t{layout.packing == ir::Packing::std430} : 0;
    std::span<uint32_t>& offsets = offsets_[type][way];
    if (!offsets.empty()) return offsets;
    offsets = scratch_.array<uint32_t>(std::max<size_t>(type->members.size(), 1));
    if (type->is_array()) offsets[0] = layout.array_stride(type);
    for (uint32_t i = 0, end = 0; i < type->members.size(); ++i) {
        const Type* member = type->members[i].type;
        offsets[i] = place.in_block() ? layout.place_member(type, i, end) : end;
        end = offsets[i] + (place.in_block() ? layout.of_member(type, i).size(member) : member->scalars);
    }
    return offsets;
}

// Visits the vectors and the scalars of a place in order.
template <class Visit>
void Lowering::for_each_vector(const Place& place, Visit& visit) {
    const Type* type = place.type;
    if (type->is_array() || type->is_matrix()) {
        for (uint32_t i = 0; i < type->index_count(); ++i) for_each_vector(element(place, i), visit);
    } else if (type->members.empty()) {
        visit(place);
    } else {
        for (uint32_t i = 0; i < type->members.size(); ++i) for_each_vector(member(place, i), visit);
    }
}

Scalars Lowering::load(const Place& place) {
    if (place.root->kind == Root::Kind::values && !place.steps)
        return place.root->values.subspan(place.offset, place.type->scalars);
    const std::span<Value> values = allocate(place.type->scalars);
    size_t next = 0;
    auto visit = [&](const Place& part) {
        load_vector(part, values.subspan(next, part.type->scalars));
        next += part.type->scalars;
    };
    for_each_vector(place, visit);
    return values;
}

void Lowering::load_vector(const Place& place, std::span<Value> result) {
    if (place.root->kind < Root::Kind::constants || place.type->is_opaque()) {
        for (uint32_t i = 0; i < result.size(); ++i) result[i] = load_scalar(place, i);
    } else if (place.component_stride > 4 && result.size() > 1) {
        for (uint32_t i = 0; i < result.size(); ++i) load_vector(element(place, i), result.subspan(i, 1));
    } else {
        const Scalars words = access_memory(place, Access::load, {}, result.size());
        for (uint32_t i = 0; i < result.size(); ++i) result[i] = from_word(words[i], place.type);
    }
}

// Calls visit(offset) for each value that the dynamic offset can have.
template <class Visit>
void Lowering::for_each_candidate(const Step* step, uint32_t offset, Visit& visit) {
    if (!step) return visit(offset);
    charge(step->count);
    for (uint32_t i = 0; i < step->count; ++i) for_each_candidate(step->outer, offset + i * step->stride, visit);
}

// An array in a local is indexed. So that the optimiser can promote them, vectors and matrices are not.
bool Lowering::is_indexed(const Place& place) {
    return place.steps && place.root->kind == Root::Kind::local && !place.root->type->is_basic();
}

Value Lowering::load_scalar(const Place& place, uint32_t component) {
    const uint32_t offset = place.offset + component;
    if (is_indexed(place)) {
        const Value index = builder_.alu(ir::Op::iadd, {place.dynamic, word(offset)});
        return from_word(builder_.emit(ir::Op::load_local, {index}, place.root->id)[0], place.type);
    }
    Value result = Value::none;
    auto visit = [&](uint32_t candidate) {
        const Value value = fixed_scalar(*place.root, place.type, offset + candidate);
        result = result == Value::none
                     ? value
                     : builder_.alu(ir::Op::select,
                                    {builder_.alu(ir::Op::ieq, {place.dynamic, word(candidate)}), value, result});
    };
    for_each_candidate(place.steps, 0, visit);
    return from_word(result, place.type);
}

Value Lowering::fixed_scalar(const Root& root, const Type* type, uint32_t offset) {
    switch (root.kind) {
    case Root::Kind::values: return root.values[offset];
    case Root::Kind::local: return builder_.emit(ir::Op::load_local, {word(offset)}, root.id)[0];
    case Root::Kind::input: return read_input(root, offset);
    default: return handle({root.id, offset}, type);
    }
}

void Lowering::store(const Place& place, Scalars values) {
    charge(values.size());
    auto visit = [&](const Place& part) {
        store_vector(part, values.first(part.type->scalars));
        values = values.subspan(part.type->scalars);
    };
    for_each_vector(place, visit);
}

void Lowering::store_vector(const Place& place, Scalars values) {
    if (place.root->kind == Root::Kind::local) {
        for (uint32_t i = 0; i < values.size(); ++i) store_local(place, place.offset + i, values[i]);
    } else if (place.component_stride > 4 && values.size() > 1) {
        for (uint32_t i = 0; i < values.size(); ++i) store_vector(element(place, i), values.subspan(i, 1));
    } else {
        const std::span<Value> words = allocate(values.size());
        std::ranges::transform(values, words.begin(), [&](Value value) { return to_word(value); });
        access_memory(place, Access::store, words, 0);
    }
}

void Lowering::store_local(const Place& place, uint32_t offset, Value value) {
    const Root& root = *place.root;
    if (!root.type->without_arrays()->is_boolean()) value = to_word(value);
    if (!root.written.empty()) {
        auto mark = [&](uint32_t scalar) { root.written[scalar] = true; };
        for_each_candidate(place.steps, offset, mark);
    }
    if (is_indexed(place)) {
        builder_.emit(ir::Op::store_local, {builder_.alu(ir::Op::iadd, {place.dynamic, word(offset)}), value}, root.id,
                      0);
        return;
    }
    auto visit = [&](uint32_t candidate) {
        Value stored = value;
        if (place.steps) {
            const Value chosen = builder_.alu(ir::Op::ieq, {place.dynamic, word(candidate)});
            stored = builder_.alu(ir::Op::select, {chosen, value, fixed_scalar(root, place.type, offset + candidate)});
        }
        builder_.emit(ir::Op::store_local, {word(offset + candidate), stored}, root.id, 0);
    };
    for_each_candidate(place.steps, 0, visit);
}

// In bytes.
Value Lowering::address(const Place& place) {
    const uint32_t scale = place.in_block() ? 1 : 4;
    const uint32_t start = scale * (place.offset + (place.root->kind == Root::Kind::shared ? place.root->id : 0));
    Value dynamic = word(0);
    if (place.dynamic != Value::none) dynamic = builder_.alu(ir::Op::imul, {place.dynamic, word(scale)});
    if (place.in_range != Value::none)
        dynamic = builder_.alu(ir::Op::select, {place.in_range, dynamic, word(out_of_range)});
    return builder_.alu(ir::Op::iadd, {dynamic, word(start)});
}

// Runs emit(entry) for the buffer that holds a place in a block.
template <class Emit>
Scalars Lowering::with_buffer(const Place& place, Emit emit) {
    const Root& root = *place.root;
    const auto emit_element = [&](uint32_t element) {
        auto& table = root.kind == Root::Kind::uniform_block ? module_.uniform_buffers : module_.storage_buffers;
        return emit(entry_for(table, {root.id, element}));
    };
    if (place.block == Value::none) return emit_element(0);
    const uint32_t count = root.type->array_elements();
    if (const std::optional<uint64_t> known = builder_.constant_value(place.block))
        return emit_element(std::min<uint64_t>(*known, count - 1));
    charge(count);
    std::vector<uint32_t> elements(count);
    std::iota(elements.begin(), elements.end(), 0);
    return ladder(place.block, elements, emit_element);
}

Scalars Lowering::access_memory(const Place& place, Access access, Scalars data, uint32_t results,
                                ir::AtomicOp atomic) {
    std::array<Value, 5> operands{address(place)};
    std::ranges::copy(data, operands.begin() + 1);
    const auto emit = [&](ir::Op op, uint64_t immediate) {
        if (access == Access::atomic) immediate = ir::AtomicAccess{static_cast<uint8_t>(immediate), atomic}.pack();
        return collect(builder_.emit(op, Scalars(operands.data(), data.size() + 1), immediate, results));
    };
    constexpr EnumArray<Access, ir::Op> shared = {{ir::Op::load_shared, ir::Op::store_shared, ir::Op::atomic_shared}};
    constexpr EnumArray<Access, ir::Op> storage = {
        {ir::Op::load_storage, ir::Op::store_storage, ir::Op::atomic_storage}};
    switch (place.root->kind) {
    case Root::Kind::constants: return emit(ir::Op::load_constant, place.root->id);
    case Root::Kind::shared: return emit(shared[access], 0);
    case Root::Kind::uniform_block:
        return with_buffer(place, [&](uint32_t entry) { return emit(ir::Op::load_uniform, entry); });
    default: return with_buffer(place, [&](uint32_t entry) { return emit(storage[access], entry); });
    }
}

Value Lowering::buffer_size(const Place& place) {
    return with_buffer(place,
                       [&](uint32_t entry) { return collect(builder_.emit(ir::Op::storage_size, {}, entry)); })[0];
}

}  // namespace tepui::glsl
