// Statements and calls. The IR's only jump leaves a loop, so any other sets a flag, and what follows runs under an
// `if`:
//
//     if (c) { a; continue; }     =>      if (c) { a; continued = true; }
//     b;                                  if (!continued) { b; }
#include <fmt/core.h>

#include <algorithm>

#include "compiler/glsl/lower/lowering.h"

namespace tepui::glsl {
namespace {

// Larger values live in locals, where a dynamic index costs one access.
constexpr uint32_t max_bound_scalars = 16;

const Jump* lone_jump(Block block) { return block.size() == 1 ? block[0]->try_as<Jump>() : nullptr; }

// Whether the step of a loop is like `++i` or `i -= 2`.
bool counts(const Expr* step) {
    if (!step) return false;
    if (const auto* sequence = step->try_as<Sequence>()) return std::ranges::any_of(sequence->operands, counts);
    const Operation* change = step->kind == ExprKind::assign ? step->as<Assign>().value->try_as<Operation>() : nullptr;
    return change != nullptr && change->operands.back()->kind == ExprKind::constant;
}

bool has_return(Block block);

bool has_return(const Stmt& statement) {
    switch (statement.kind) {
    case StmtKind::jump: return statement.as<Jump>().jump == JumpKind::return_from;
    case StmtKind::loop: return has_return(statement.as<Loop>().body);
    case StmtKind::if_chain:
        return has_return(statement.as<If>().otherwise) ||
               std::ranges::any_of(statement.as<If>().branches, [](auto& branch) { return has_return(branch.body); });
    case StmtKind::switch_cases:
        return std::ranges::any_of(statement.as<Switch>().cases, [](auto& of) { return has_return(of.body); });
    default: return false;
    }
}

bool has_return(Block block) {
    return std::ranges::any_of(block, [](const Stmt* statement) { return has_return(*statement); });
}

}  // namespace

ir::LocalId Lowering::new_flag() {
    const ir::LocalId flag = builder_.add_local(ir::Width::b1);
    builder_.emit(ir::Op::store_local, {word(0), truth(false)}, static_cast<uint64_t>(flag), 0);
    return flag;
}

Value Lowering::get_flag(ir::LocalId flag) {
    return builder_.emit(ir::Op::load_local, {word(0)}, static_cast<uint64_t>(flag))[0];
}

void Lowering::set_flag(ir::LocalId flag) {
    builder_.emit(ir::Op::store_local, {word(0), truth(true)}, static_cast<uint64_t>(flag), 0);
}

// None if all lanes are: those that return from within a loop have left it.
Value Lowering::still_running(Exits exits) {
    Value jumped = Value::none;
    const auto add = [&](ir::LocalId flag) {
        jumped = jumped == Value::none ? get_flag(flag) : builder_.alu(ir::Op::ior, {jumped, get_flag(flag)});
    };
    if ((exits & Exit::returns) && !frame_->in_loop) add(frame_->returned);
    if (exits & Exit::continues) add(frame_->continued);
    if (exits & Exit::leaves_switch) add(frame_->left_switch);
    return jumped == Value::none ? jumped : builder_.alu(ir::Op::inot, {jumped});
}

// The guards follow each other and do not nest, however many statements may jump.
Lowering::Exits Lowering::lower(Block block) {
    Exits exits = Exit::none, last = Exit::none;
    bool guarded = false;
    for (const Stmt* statement : block) {
        if (still_running(last) != Value::none) {
            if (guarded) builder_.end_if();
            builder_.begin_if(still_running(exits));
            guarded = true;
        }
        last = lower(*statement);
        exits |= last;
        if (last & Exit::always) break;
    }
    if (guarded) builder_.end_if();
    return exits;
}

Lowering::Exits Lowering::lower(const Stmt& statement) {
    const Descent descent(*this);
    switch (statement.kind) {
    case StmtKind::declare: binding(*statement.as<Declare>().variable) = nullptr; return Exit::none;
    case StmtKind::evaluate: evaluate(*statement.as<Evaluate>().expression); return Exit::none;
    case StmtKind::if_chain: return lower_if(statement.as<If>());
    case StmtKind::loop: return lower_loop(statement.as<Loop>());
    case StmtKind::switch_cases: return lower_switch(statement.as<Switch>());
    case StmtKind::jump: return lower_jump(statement.as<Jump>(), truth(true));
    }
    return Exit::none;
}

Lowering::Exits Lowering::lower_if(const If& chain) {
    if (const Jump* jump = lone_jump(chain.branches[0].body);
        jump && chain.branches.size() == 1 && chain.otherwise.empty()) {
        if (jump->jump == JumpKind::discard || (jump->jump == JumpKind::break_out && !frame_->break_leaves_switch))
            return lower_jump(*jump, scalar(*chain.branches[0].condition)) & ~Exit::always;
    }
    Exits any = Exit::none, every = Exit::always;
    const auto add = [&](Block body) {
        const Exits exits = lower(body);
        any |= exits;
        every &= exits;
    };
    Block last = chain.otherwise;
    size_t open = 0;
    for (const If::Branch& branch : chain.branches) {
        const Value condition = scalar(*branch.condition);
        const std::optional<uint64_t> known = builder_.constant_value(condition);
        if (known == 0) continue;
        if (known) {
            last = branch.body;
            break;
        }
        builder_.begin_if(condition);
        add(branch.body);
        builder_.begin_else();
        ++open;
    }
    add(last);
    for (; open > 0; --open) builder_.end_if();
    return (any & ~Exit::always) | every;
}

Lowering::Exits Lowering::lower_loop(const Loop& loop) {
    Frame& frame = *frame_;
    const ir::LocalId outer_continued = frame.continued;
    const bool outer_in_loop = std::exchange(frame.in_loop, true);
    const bool outer_break = std::exchange(frame.break_leaves_switch, false);
    const uint32_t discards = discards_;
    const auto test = [&] {
        if (loop.condition) builder_.break_if(builder_.alu(ir::Op::inot, {scalar(*loop.condition)}));
    };

    builder_.begin_loop();
    if (loop.test_first) test();
    frame.continued = new_flag();
    const Exits exits = lower(loop.body) & Exit::returns;
    // Discarded lanes run on as helpers, but the shader may rely on `discard` to end the loop. One that counts, with no
    // `discard` inside, ends anyway, and keeps its helpers for derivatives.
    if (discards_ != discards || (discarded_ && !counts(loop.step))) builder_.break_if(get_flag(*discarded_));
    if (loop.step) evaluate(*loop.step);
    if (!loop.test_first) test();
    builder_.end_loop();

    frame.continued = outer_continued;
    frame.in_loop = outer_in_loop;
    frame.break_leaves_switch = outer_break;
    if (exits && outer_in_loop) builder_.break_if(get_flag(frame.returned));
    return exits;
}

// Each case is an `if`, which the lanes enter that match it or that fall out of the one before.
Lowering::Exits Lowering::lower_switch(const Switch& statement) {
    const Value selector = scalar(*statement.selector);
    const auto matches = [&](const Switch::Case& of, Value already) {
        charge(of.labels.size());
        for (const uint32_t label : of.labels)
            already = builder_.alu(ir::Op::ior, {already, builder_.alu(ir::Op::ieq, {selector, word(label)})});
        return already;
    };
    Frame& frame = *frame_;
    const ir::LocalId outer_flag = std::exchange(frame.left_switch, new_flag());
    const bool outer_break = std::exchange(frame.break_leaves_switch, true);

    Exits exits = Exit::none;
    Value falling = truth(false);
    for (const Switch::Case& current : statement.cases) {
        Value entering = matches(current, falling);
        if (current.is_default) {
            Value any = truth(false);
            for (const Switch::Case& other : statement.cases) any = matches(other, any);
            entering = builder_.alu(ir::Op::ior, {entering, builder_.alu(ir::Op::inot, {any})});
        }
        builder_.begin_if(entering);
        const Exits of_case = lower(current.body);
        builder_.end_if();
        exits |= of_case;
        const Value running = of_case & Exit::always ? truth(false) : still_running(of_case);
        falling = running == Value::none ? entering : builder_.alu(ir::Op::iand, {entering, running});
    }

    frame.left_switch = outer_flag;
    frame.break_leaves_switch = outer_break;
    return exits & (Exit::returns | Exit::continues);
}

// Only `discard` and the `break` of a loop take a condition other than true.
Lowering::Exits Lowering::lower_jump(const Jump& jump, Value condition) {
    switch (jump.jump) {
    case JumpKind::discard: {
        builder_.emit(ir::Op::discard_if, {condition}, 0, 0);
        if (!discarded_) discarded_ = builder_.add_local(ir::Width::b1);
        const Value discarded = builder_.alu(ir::Op::ior, {get_flag(*discarded_), condition});
        builder_.emit(ir::Op::store_local, {word(0), discarded}, static_cast<uint64_t>(*discarded_), 0);
        ++discards_;
        return Exit::none;
    }
    case JumpKind::break_out:
        if (!frame_->break_leaves_switch) {
            builder_.break_if(condition);
            return Exit::always;
        }
        set_flag(frame_->left_switch);
        return Exit::leaves_switch | Exit::always;
    case JumpKind::continue_loop: set_flag(frame_->continued); return Exit::continues | Exit::always;
    case JumpKind::return_from:
        if (jump.value) {
            const Scalars values = evaluate(*jump.value);
            if (frame_->result) store(*frame_->result, values);
        }
        set_flag(frame_->returned);
        if (frame_->in_loop) builder_.break_if(condition);
        return Exit::returns | Exit::always;
    }
    return Exit::none;
}

const Lowering::Place* Lowering::bind_argument(const Variable& parameter, const Expr& argument) {
    if (parameter.mode != Mode::parameter_in) {
        const Swizzle* swizzle = argument.try_as<Swizzle>();
        if (!swizzle) return locate(argument);
        Place place = *locate(*swizzle->base);
        if (swizzle->components.count == 1 && place.type->is_vector())
            return scratch_.make<Place>(element(place, uint32_t{swizzle->components.at[0]}));
        place.swizzle = swizzle->components;
        return scratch_.make<Place>(place);
    }
    const Scalars values = evaluate(argument);
    if (!parameter.assigned && (values.size() <= max_bound_scalars || parameter.type->contains_opaque()))
        return new_values(parameter.type, values);
    const Place* copy = new_local(parameter.type);
    store(*copy, values);
    return copy;
}

Scalars Lowering::call_subroutine(const Call& call) {
    const Signature& type = *call.callee;
    const auto alike = [](const Variable* a, const Variable* b) {
        return a->mode == b->mode && ir::same_type(a->type, b->type);
    };
    const std::span<const Variable* const> parameters = type.parameters.subspan(1);
    std::vector<uint32_t> candidates;
    for (uint32_t index = 0; index < stage_.subroutines.size(); ++index) {
        if (!std::ranges::count(module_.subroutines[index].types, type.name)) continue;
        const Signature& function = *stage_.subroutines[index].signature;
        if (!ir::same_type(function.result, type.result) || !std::ranges::equal(function.parameters, parameters, alike))
            throw Refusal{fmt::format("its shaders declare the subroutine type `{}` differently", type.name)};
        candidates.push_back(index);
    }
    if (candidates.empty()) throw Refusal{fmt::format("no function is of the subroutine type `{}`", type.name)};

    const Value selector = scalar(*call.arguments[0]);
    // Each candidate gets copies of its own, as it may write to them.
    const std::span<const Place*> arguments = scratch_.array<const Place*>(parameters.size());
    for (size_t i = 0; i < parameters.size(); ++i) {
        const Expr& argument = *call.arguments[i + 1];
        arguments[i] = parameters[i]->mode == Mode::parameter_in ? new_values(argument.type, evaluate(argument))
                                                                 : locate(argument);
    }
    return ladder(selector, candidates, [&](uint32_t index) {
        const Definition& definition = stage_.subroutines[index];
        for (size_t i = 0; i < arguments.size(); ++i) {
            const Variable& parameter = *definition.signature->parameters[i];
            const Place*& place = bindings_[definition.unit][parameter.id] = arguments[i];
            if (parameter.mode != Mode::parameter_in || !parameter.assigned) continue;
            place = new_local(parameter.type);
            store(*place, load(*arguments[i]));
        }
        return run_function(definition);
    });
}

Scalars Lowering::call(const Call& call) {
    if (call.callee->is_subroutine_type) return call_subroutine(call);
    Definition definition{call.callee, frame_->unit};
    if (!call.callee->builtin) {
        if (!call.callee->defined) definition = stage_.find_definition(*call.callee);
        if (!definition.signature || !ir::same_type(definition.signature->result, call.callee->result))
            throw Refusal{fmt::format("function `{}` is called but not defined", call.callee->name)};
    }
    calls_ftransform_ |= call.callee->builtin && call.callee->name == "ftransform";
    // An argument may call the same function, so no parameter is bound until all are evaluated.
    const std::span<const Variable* const> parameters = definition.signature->parameters;
    const std::span<const Place*> arguments = scratch_.array<const Place*>(parameters.size());
    for (size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i]->mode != call.callee->parameters[i]->mode)
            throw Refusal{fmt::format("function `{}` is declared with different qualifiers", call.callee->name)};
        arguments[i] = bind_argument(*parameters[i], *call.arguments[i]);
    }
    for (size_t i = 0; i < parameters.size(); ++i) bindings_[definition.unit][parameters[i]->id] = arguments[i];
    const bool outer = std::exchange(builder_.relaxed, builder_.relaxed || (module_.es && is_relaxed(call)));
    const Scalars result = run_function(definition);
    builder_.relaxed = outer;
    return result;
}

Scalars Lowering::run_function(const Definition& definition) {
    const Signature& function = *definition.signature;
    Frame frame{definition.unit};
    Frame* caller = std::exchange(frame_, &frame);
    Scalars result;
    const Block body = function.body;
    const Jump* last = body.empty() ? nullptr : body.back()->try_as<Jump>();
    if (last && last->value && !has_return(body.first(body.size() - 1))) {
        lower(body.first(body.size() - 1));
        result = evaluate(*last->value);
    } else {
        frame.returned = new_flag();
        if (!function.result->is_void()) frame.result = new_local(function.result);
        lower(body);
        if (frame.result) result = load(*frame.result);
    }
    frame_ = caller;
    return result;
}

}  // namespace tepui::glsl
