// Takes phis and parallel copies apart, after allocation.
//
// A copy is cut into aligned pieces of at most a dword. A piece is moved once nothing still needs its destination. What
// is then left are cycles, which a temporary or a swap opens:
//
//     v0, v1, v2 = parallel_copy v1, v0, v0     =>     v2 = move v0
//                                                      v0, v1 = swap v0, v1
#include <bit>

#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

class Sequencer {
public:
    explicit Sequencer(Program& program) : program_(program), target_(*program.target) {
        for (size_t f = 0; f < target_.files.size(); ++f) readers_[f].resize(target_.files[f].bytes);
    }

    void lower(Block& block) {
        out_.clear();
        for (Instr* instr : block.instrs) {
            if (gather(*instr)) {
                sequence();
            } else {
                out_.push_back(instr);
            }
        }
        block.instrs.swap(out_);
    }

private:
    struct Piece {
        Type type;
        Reg to;
        Operand from;  // physical, constant or external
    };

    bool gather(const Instr& instr) {
        unsigned offset = 0;
        switch (instr.op) {
        case pseudo::parallel_copy:
            for (size_t i = 0; i < instr.defs.size(); ++i)
                add(instr.defs[i].type, instr.defs[i].reg, instr.operands[i], 0);
            return true;
        case pseudo::collect:
            for (const Operand& part : instr.operands) {
                add({instr.defs[0].type.kind, part.type.bytes}, instr.defs[0].reg + offset, part, 0);
                offset += part.type.bytes;
            }
            return true;
        case pseudo::split:
            for (const Def& part : instr.defs) {
                if (!part.unused) add(part.type, part.reg, instr.operands[0], offset);
                offset += part.type.bytes;
            }
            return true;
        default: return false;
        }
    }

    static Operand part_of(const Operand& whole, unsigned offset, uint8_t bytes) {
        if (whole.is_register())
            return Operand::physical({whole.type.kind, bytes}, static_cast<Reg>(whole.reg + offset));
        if (whole.is_external()) return Operand::external(whole.id + offset / 4, bytes);
        const int64_t bits = int64_t{static_cast<int32_t>(whole.id)} >> 8 * std::min(offset, 7U);
        return Operand::constant(static_cast<uint32_t>(bytes < 4 ? bits & ((1 << 8 * bytes) - 1) : bits), bytes);
    }

    bool is_in_place(const Piece& piece) const {
        return piece.from.is_physical() && piece.from.reg == piece.to &&
               program_.file_of(piece.from.type) == program_.file_of(piece.type);
    }

    void add(Type type, unsigned to, const Operand& source, unsigned offset) {
        if (source.is_undefined()) return;
        for (unsigned done = 0; done < type.bytes;) {
            const unsigned addresses = (to + done) | (source.is_register() ? source.reg + offset + done : 0) | 4;
            const auto bytes =
                static_cast<uint8_t>(std::min(addresses & -addresses, std::bit_floor(type.bytes - done)));
            const Piece piece{{type.kind, bytes}, static_cast<Reg>(to + done), part_of(source, offset + done, bytes)};
            if (!is_in_place(piece)) {
                pieces_.push_back(piece);
                count_reads(piece, 1);
            }
            done += bytes;
        }
    }

    void count_reads(const Piece& piece, int change) {
        if (!piece.from.is_physical()) return;
        int* readers = &readers_[program_.file_of(piece.from.type)][piece.from.reg];
        for (unsigned byte = 0; byte < piece.type.bytes; ++byte) readers[byte] += change;
    }

    bool is_ready(const Piece& piece) const {
        const int* readers = &readers_[program_.file_of(piece.type)][piece.to];
        return std::all_of(readers, readers + piece.type.bytes, [](int count) { return count == 0; });
    }

    void sequence() {
        first_ = out_.size();
        while (!pieces_.empty()) {
            const size_t moved = std::erase_if(pieces_, [&](const Piece& piece) {
                const bool needed = !is_in_place(piece);
                if (needed && !is_ready(piece)) return false;
                if (needed) emit_move(piece);
                count_reads(piece, -1);
                return true;
            });
            if (moved == 0) open_cycle();
        }
    }

    bool is_overwritten(const Operand& source) const {
        return source.is_physical() && std::any_of(pieces_.begin(), pieces_.end(), [&](const Piece& other) {
                   return program_.file_of(other.type) == program_.file_of(source.type) &&
                          other.to < source.reg + source.type.bytes && source.reg < other.to + other.type.bytes;
               });
    }

    // Takes a largest piece, so that every other one lies wholly inside or outside the registers that it involves.
    void open_cycle() {
        const auto temporary = [&](const Piece& piece) {
            return target_.files[program_.file_of(piece.from.type)].temporary;
        };
        const auto rank = [&](const Piece& piece) { return std::pair(piece.type.bytes, temporary(piece) != no_reg); };
        const Piece* best = nullptr;
        for (const Piece& piece : pieces_) {
            if ((best == nullptr || rank(piece) > rank(*best)) && is_overwritten(piece.from)) best = &piece;
        }
        const Piece piece = *best;
        const Type type = piece.from.type;
        const bool swaps = temporary(piece) == no_reg;
        const Reg a = piece.from.reg, b = swaps ? piece.to : temporary(piece);
        if (swaps) {
            out_.push_back(program_.create(pseudo::swap, {Def::physical(type, b), Def::physical(type, a)},
                                           {Operand::physical(type, b), piece.from}));
        } else {
            emit_move({type, b, piece.from});
        }
        for (Piece& other : pieces_) {
            if (!other.from.is_physical() || program_.file_of(other.from.type) != program_.file_of(type)) continue;
            const unsigned in_a = other.from.reg - a, in_b = other.from.reg - b;
            count_reads(other, -1);
            if (in_a < type.bytes) other.from.reg = static_cast<Reg>(b + in_a);
            if (in_b < type.bytes) other.from.reg = static_cast<Reg>(a + in_b);
            count_reads(other, 1);
        }
    }

    // Joins the piece to the move before it, if the two are the halves of a wider one.
    bool widen(Instr& move, const Piece& piece) const {
        Def& to = move.defs[0];
        Operand& from = move.operands[0];
        const unsigned bytes = piece.type.bytes, wide = 2 * bytes;
        const File& file = target_.files[program_.file_of(piece.type)];
        if (to.type != piece.type || wide > file.widest_move || to.reg % wide != 0 || piece.to != to.reg + bytes ||
            from.tag != piece.from.tag || (bytes < 4 && !target_.kinds[piece.type.kind].sub_dword)) {
            return false;
        }
        if (from.is_physical()) {
            if (from.type != to.type || piece.from.type != to.type || from.reg % wide != 0 ||
                piece.from.reg != from.reg + bytes)
                return false;
        } else if (from.is_external() ||
                   (bytes == 4 && piece.from.id != (static_cast<int32_t>(from.id) < 0 ? ~0U : 0))) {
            return false;
        } else if (bytes < 4) {
            from.id |= piece.from.id << 8 * bytes;
        }
        to.type.bytes = from.type.bytes = static_cast<uint8_t>(wide);
        return true;
    }

    void emit_move(const Piece& piece) {
        if (out_.size() > first_ && out_.back()->op == pseudo::move && widen(*out_.back(), piece)) return;
        out_.push_back(program_.create(pseudo::move, {Def::physical(piece.type, piece.to)}, {piece.from}));
    }

    Program& program_;
    const Target& target_;
    std::array<std::vector<int>, max_files> readers_;  // by byte: how many pieces have yet to read it
    std::vector<Piece> pieces_;
    std::vector<Instr*> out_;
    size_t first_ = 0;  // of the present copy's moves in `out_`
};

}  // namespace

void eliminate_phis(Program& program) {
    std::vector<Def> defs;
    std::vector<Operand> operands;
    for (Block& block : program.blocks) {
        const std::span<Instr* const> span = phis_of(block);
        if (span.empty()) continue;
        const std::vector<Instr*> phis(span.begin(), span.end());
        block.instrs.erase(block.instrs.begin(), block.instrs.begin() + std::ssize(phis));
        for (const bool linear : {false, true}) {
            const std::vector<uint32_t>& predecessors = block.edges(linear).predecessors;
            for (size_t i = 0; i < predecessors.size(); ++i) {
                defs.clear();
                operands.clear();
                for (const Instr* phi : phis) {
                    const Def& def = phi->defs[0];
                    if (program.is_linear(def.type) != linear || def.unused) continue;
                    const Operand& operand = phi->operands[i];
                    if (operand.is_undefined() || (operand.is_value() && operand.reg == def.reg)) continue;
                    defs.push_back(def);
                    operands.push_back(operand);
                }
                if (defs.empty()) continue;
                Block& from = program.blocks[predecessors[i]];
                from.instrs.insert(from.instrs.begin() + static_cast<ptrdiff_t>(program.end_of(from, linear)),
                                   program.create(pseudo::parallel_copy, defs, operands));
            }
        }
    }
}

void lower_copies(Program& program) {
    Sequencer sequencer(program);
    for (Block& block : program.blocks) sequencer.lower(block);
}

}  // namespace tepui::machine
