// Random programs must print the same whether they run on values or, after every pass, on a few registers.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"
#include "toy.h"

namespace tepui::machine {
namespace {

using namespace toy;

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {
        program_.add_block();
        emit(pseudo::start, {Def(fresh({scalar, 8}), 8), Def(fresh({vector, 4}), 4), fresh({full, 4})}, {});
        body(3);
        for (const Value value : visible_) {
            if (below(3) == 0) emit(out, {}, {value});
        }
    }

    Program take() { return std::move(program_); }

private:
    unsigned below(size_t count) { return static_cast<unsigned>(random_() % count); }
    Value fresh(Type type) { return program_.new_value(type); }

    Type any_type(uint8_t kind) {
        constexpr uint8_t sizes[][8] = {{4, 4, 4, 4, 8, 8, 16, 12},
                                        {4, 4, 4, 1, 2, 2, 8, 12},
                                        {4, 4, 4, 4, 4, 8, 12, 16},
                                        {2, 2, 2, 2, 2, 2, 4, 6}};
        return {kind, sizes[kind][below(8)]};
    }
    Type any_type() { return any_type(static_cast<uint8_t>(below(4))); }

    Instr& emit(Opcode op, const std::vector<Def>& defs, const std::vector<Operand>& operands) {
        Instr* instr = program_.blocks[block_].instrs.emplace_back(program_.create(op, defs, operands));
        if (!instr->is_pseudo()) instr->set(salt, below(4));
        for (const Def& def : defs) visible_.push_back(def.value());
        return *instr;
    }

    Value pick(Type type) {
        for (unsigned tries = 0; tries < 30; ++tries) {
            const Value value =
                visible_[visible_.size() - 1 - below(std::min<size_t>(visible_.size(), below(2) != 0 ? 12 : 100))];
            if (value.type == type) return value;
        }
        return emit(constant, {fresh(type)}, {}).defs[0].value();
    }

    Operand source(Type type) {
        if (below(8) == 0 && type.bytes <= 8)
            return Operand::constant(below(2) != 0 ? below(100) : -below(100), type.bytes);
        return pick(type.kind == vector && type.bytes % 4 == 0 && below(6) == 0 ? Type{scalar, type.bytes} : type);
    }

    void arithmetic() {
        const Type type = any_type();
        const bool is_scalar = type.kind == scalar;
        std::vector<Def> defs{fresh(type)};
        std::vector<Operand> operands{source(type), pick(is_scalar ? any_type(scalar) : any_type())};
        switch (below(8)) {
        case 0: defs[0].tied = 0; break;
        case 1: defs[0].early = true; break;
        case 2: defs[0].prefers = 0; break;
        case 3: defs[0].reg = type == Type{scalar, 8} ? vcc : no_reg; break;
        case 4: operands.emplace_back(pick({scalar, 4}), scc); break;
        case 5: operands.emplace_back(pick({scalar, 8}), vcc); break;
        default: break;
        }
        if (is_scalar && below(2) == 0) defs.emplace_back(fresh({scalar, 4}), scc);
        emit(is_scalar ? salu : below(8) == 0 ? load : alu, defs, operands).set(bytewise, below(2));
    }

    void vectors() {
        const auto kind = static_cast<uint8_t>(below(4));
        const Type part{kind, static_cast<uint8_t>(kind == half || (kind == vector && below(3) == 0) ? 2 : 4)};
        const unsigned count = part.bytes == 2 ? 2 + 2 * below(2) : 2 + below(3);
        const Type whole{kind, static_cast<uint8_t>(part.bytes * count)};
        std::vector<Operand> operands;
        std::vector<Def> defs;
        if (below(2) == 0) {
            while (operands.size() < count) operands.push_back(source(part));
            defs.emplace_back(fresh(whole));
        } else {
            operands.emplace_back(pick(whole));
            while (defs.size() < count) defs.emplace_back(fresh(part));
        }
        emit(defs.size() == 1 ? pseudo::collect : pseudo::split, defs, operands);
    }

    std::vector<Type> phi_types() {
        std::vector<Type> types(below(7));
        for (Type& type : types) type = any_type();
        return types;
    }

    std::vector<Operand> sources(const std::vector<Type>& types) {
        std::vector<Operand> operands;
        for (const Type type : types) operands.push_back(source(type));
        return operands;
    }

    uint32_t open_block() { return block_ = program_.add_block(depth_); }

    // Where lanes part, the wave runs both sides.
    void conditional(unsigned nesting, bool divergent) {
        std::vector<Type> types = phi_types();
        if (divergent) std::erase_if(types, [](Type type) { return type.kind == scalar; });
        emit(branch, {}, {divergent ? Operand::constant(0) : Operand(pick({scalar, 4}), scc)});
        const uint32_t head = block_;
        const size_t scope = visible_.size();
        uint32_t ends[2] = {};
        std::vector<Operand> results[2];
        for (const unsigned side : {0, 1}) {
            program_.add_logical_edge(head, open_block());
            program_.add_linear_edge(divergent && side == 1 ? ends[0] : head, block_);
            body(nesting - 1);
            results[side] = sources(types);
            ends[side] = block_;
            visible_.resize(scope);
        }
        program_.add_logical_edge(ends[0], open_block());
        if (!divergent) program_.add_linear_edge(ends[0], block_);
        program_.add_edge(ends[1], block_);
        for (size_t i = 0; i < types.size(); ++i) emit(pseudo::phi, {fresh(types[i])}, {results[0][i], results[1][i]});
    }

    void loop(unsigned nesting) {
        const std::vector<Type> types = phi_types();
        const std::vector<Operand> initial = sources(types);
        const uint32_t before = block_;
        ++depth_;
        const uint32_t header = open_block();
        program_.add_edge(before, header);
        std::vector<Instr*> phis;
        for (size_t i = 0; i < types.size(); ++i)
            phis.push_back(&emit(pseudo::phi, {fresh(types[i])}, {initial[i], {}}));
        body(nesting - 1);
        const Type kept = any_type();
        const Operand result = source(kept);
        emit(branch, {}, {Operand(pick({scalar, 4}), scc)});
        const uint32_t test = block_;
        const size_t scope = visible_.size();
        program_.add_edge(test, open_block());
        body(0);
        for (size_t i = 0; i < types.size(); ++i) phis[i]->operands[1] = source(types[i]);
        program_.add_edge(block_, header);
        visible_.resize(scope);
        --depth_;
        program_.add_edge(test, open_block());
        emit(pseudo::phi, {fresh(kept)}, {result});
    }

    void body(unsigned nesting) {
        for (unsigned left = below(8 + 6 * nesting); left > 0; --left) {
            const unsigned choice = below(nesting > 0 ? 20 : 17);
            if (choice < 10) {
                arithmetic();
            } else if (choice < 14) {
                vectors();
            } else if (choice < 15) {
                emit(store, {}, {pick(any_type(vector))});
            } else if (choice < 16) {
                emit(out, {}, {pick(any_type())});
            } else if (choice < 17) {
                emit(out, {}, {Operand(pick({vector, 4}), 0), Operand(pick({vector, 4}), 4)});
            } else if (choice < 19) {
                conditional(nesting, choice == 17);
            } else {
                loop(nesting);
            }
        }
    }

    std::mt19937 random_;
    Program program_{target};
    std::vector<Value> visible_;
    uint32_t block_ = 0, depth_ = 0;
};

// Runs one lane of a wave. Branches follow a sequence that does not depend on the data.
class Runner {
public:
    Runner(const Program& program, bool allocated) : program_(program), allocated_(allocated) {}

    std::vector<std::string> run() {
        std::minstd_rand random(7);
        uint32_t came_from[2] = {}, lane_at = 0;
        for (uint32_t b = 0;;) {
            const Block& block = program_.blocks[b];
            active_ = lane_at == b;
            run_phis(block, came_from);
            for (const Instr* instr : block.instrs) execute(*instr);
            const std::vector<uint32_t>& next = block.linear.successors;
            if (next.empty()) return output_;
            const size_t side = random() >> 8 & 1;
            if (active_)
                came_from[false] = b, lane_at = block.logical.successors[side % block.logical.successors.size()];
            came_from[true] = b;
            b = next[side % next.size()];
        }
    }

private:
    bool is_written(Type type) const { return active_ || program_.is_linear(type); }

    std::string read(const Operand& operand) {
        const size_t bytes = operand.type.bytes;
        if (operand.is_constant()) {
            std::string text;
            for (size_t i = 0; i < bytes; ++i)
                text += static_cast<char>(int64_t{static_cast<int32_t>(operand.id)} >> 8 * i);
            return text;
        }
        if (allocated_) return files_[program_.file_of(operand.type)].substr(operand.reg, bytes);
        return values_[operand.id].empty() ? std::string(bytes, '?') : values_[operand.id];
    }

    void write(const Instr& instr, unsigned index, std::string bytes) {
        const Def& def = instr.defs[index];
        if (!is_written(def.type)) return;
        values_[def.id] = bytes;
        bytes.resize(std::max<size_t>(bytes.size(), access_of(target, instr, true, index).bytes), '!');
        if (allocated_) files_[program_.file_of(def.type)].replace(def.reg, bytes.size(), bytes);
    }

    void run_phis(const Block& block, const uint32_t* came_from) {
        std::vector<std::pair<const Instr*, std::string>> results;
        for (const Instr* phi : phis_of(block)) {
            const bool linear = program_.is_linear(phi->defs[0].type);
            const std::vector<uint32_t>& from = block.edges(linear).predecessors;
            if (!is_written(phi->defs[0].type)) continue;
            results.emplace_back(
                phi, read(phi->operands[std::find(from.begin(), from.end(), came_from[linear]) - from.begin()]));
        }
        for (const auto& [phi, bytes] : results) write(*phi, 0, bytes);
    }

    void execute(const Instr& instr) {
        if (instr.op == pseudo::phi) return;
        std::string data;
        for (const Operand& operand : instr.operands) data += read(operand);
        if (instr.op == pseudo::spill || instr.op == pseudo::reload) {
            const Type type = instr.op == pseudo::spill ? instr.operands[0].type : instr.defs[0].type;
            std::string& slot = slots_[{program_.file_of(type), instr.operands.back().id}];
            if (instr.op == pseudo::spill && is_written(type)) slot = data;
            data = slot + std::string(type.bytes, '?');
        } else if (instr.op == pseudo::swap) {
            std::rotate(data.begin(), data.begin() + instr.defs[0].type.bytes, data.end());
        } else if (instr.op == out || instr.op == branch) {
            if (active_) output_.push_back(data);
        } else if (instr.op == store) {
            if (active_) memory_ = data;
        } else if (!instr.is_pseudo() || instr.op == pseudo::start) {
            std::minstd_rand random(std::hash<std::string>{}(data + (instr.op == load ? memory_ : "")) +
                                    instr.get(salt));
            data.clear();
            while (data.size() < 32) data += static_cast<char>(random() >> 8);
        }
        size_t offset = 0;
        for (unsigned i = 0; i < instr.defs.size(); offset += instr.defs[i++].type.bytes) {
            write(instr, i, data.substr(offset, instr.defs[i].type.bytes));
        }
    }

    const Program& program_;
    const bool allocated_;
    bool active_ = true;
    std::map<uint32_t, std::string> values_;
    std::map<std::pair<unsigned, uint32_t>, std::string> slots_;
    std::vector<std::string> files_{3, std::string(256, '?')};
    std::string memory_;
    std::vector<std::string> output_;
};

#define ASSERT_OK(expression)                                                        \
    do {                                                                             \
        const auto result = (expression);                                            \
        ASSERT_TRUE(result) << result.error().message << '\n' << to_string(program); \
    } while (false)

void check_passes(unsigned seed, const Pressure& limit, unsigned& spilled) {
    SCOPED_TRACE(seed);
    Program program = Generator(seed).take();
    ASSERT_OK(validate(program));
    const std::vector<std::string> expected = Runner(program, false).run();
    if (seed % 2 == 0) {
        number_values(program);
        remove_dead_code(program);
        Pressure before = analyze_liveness(program).pressure;
        ASSERT_FALSE(schedule_for_pressure(program).exceeds(before));
        before = analyze_liveness(program).pressure;
        before.raise_to(limit);
        schedule_for_latency(program, limit);
        reuse_collected(program, limit);
        ASSERT_FALSE(analyze_liveness(program).pressure.exceeds(before));
        ASSERT_OK(validate(program));
    }
    for (unsigned file = 0; file < std::size(files); ++file) spilled += spill(program, file, limit[file]) != 0;
    ASSERT_OK(validate(program));
    ASSERT_FALSE(analyze_liveness(program).pressure.exceeds(limit)) << to_string(program);
    ASSERT_TRUE(Runner(program, false).run() == expected) << to_string(program);
    ASSERT_OK(allocate_registers(program, seed % 3 == 0 ? limit : Pressure{}, limit));
    ASSERT_OK(check_allocation(program, limit));
    eliminate_phis(program);
    lower_copies(program);
    if (seed % 4 == 0) schedule_allocated(program);
    ASSERT_TRUE(Runner(program, true).run() == expected) << to_string(program);
}

TEST(MachineProperty, PassesKeepWhatAProgramDoes) {
    unsigned spilled = 0;
    for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) check_passes(seed, {{192, 256, 256}}, spilled);
}

TEST(MachineProperty, PassesKeepWhatAProgramDoesInFewRegisters) {
    unsigned spilled = 0;
    for (unsigned seed = 1000; seed < 1400 && !HasFailure(); ++seed) check_passes(seed, {{96, 44, 60}}, spilled);
    EXPECT_GT(spilled, 300U);
}

TEST(MachineProperty, TextReadsBack) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        Program program = Generator(seed).take();
        for (unsigned file = 0; file < std::size(files); ++file) spill(program, file, 192);
        if (seed % 2 == 0) ASSERT_OK(allocate_registers(program, {}, {{192, 256, 256}}));
        const std::string text = to_string(program);
        ASSERT_OK(parse_program(target, text));
        EXPECT_EQ(to_string(*parse_program(target, text)), text);
    }
}

}  // namespace
}  // namespace tepui::machine
