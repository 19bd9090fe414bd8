// The vertex and geometry kernels. Whichever is last also projects its vertices and sorts them against the clip planes.
#include "gallium/drivers/cpu/lower/stages.h"
#include "gallium/drivers/cpu/lower/vertex_fetch.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

using namespace ir;

constexpr int32_t row_bytes = lanes * sizeof(uint32_t);

using Rows = std::vector<UInt>;

// Fills in the rows that the rasteriser needs, from the position and the clip distances.
void project(const Program& program, Address projection, Rows& rows) {
    Builder& builder = *projection.builder;
    builder.exact = true;
    const auto w = rows[row::position + 3].as<Float>();
    const Float inverse_w = 1.0F / w;
    UInt codes(builder, 0U);
    const auto flag = [&](Bool outside, uint32_t bit) { codes = select(outside, codes | bit, codes); };

    Bool guarded = w > 0.0F;
    for (uint32_t axis = 0; axis < 3; ++axis) {
        const auto clip = rows[row::position + axis].as<Float>();
        flag(clip < -w, 1U << (2 * axis));
        flag(clip > w, 2U << (2 * axis));
        const auto scale = read<Float>(projection, offsetof(Projection, scale) + 4 * axis);
        const auto offset = read<Float>(projection, offsetof(Projection, offset) + 4 * axis);
        const Float window = fma(clip * inverse_w, scale, offset);
        if (axis == 2) {
            rows[row::depth] = window.as<UInt>();
        } else {
            guarded = guarded & (window >= guard_band_low) & (window <= guard_band_high);
            rows[row::fixed_x + axis] = round_to_int(window * static_cast<float>(subpixels)).as<UInt>();
        }
    }
    flag(!guarded, outcode::guard_band);
    for (const unsigned i : SetBits(program.clip_distances)) {
        const auto distance = rows[program.last_layout().row_of[slot::clip_distance + i]].as<Float>();
        flag(!(distance >= 0.0F), 1U << (outcode::first_distance + i));
    }
    rows[row::inverse_w] = inverse_w.as<UInt>();
    rows[row::outcodes] = codes;
    builder.exact = false;
}

// The vertex or primitive that each lane works on.
struct Lanes {
    Int block, number;
    Bool present;

    Lanes(KernelBuilder& kernel, size_t count_offset)
        : block(read<Int>(kernel.item, 0)),
          number(block * int32_t{lanes} + Int(kernel.builder, kernel.builder.emit(Op::lane_index)[0])),
          present(number < kernel.argument<Int>(count_offset)) {}

    UInt element_of(Address array) const { return load_block<UInt>(array, block * row_bytes); }
};

class VertexKernel : KernelBuilder {
public:
    VertexKernel(const Program& program, const VertexKey& key) : program_(program), key_(key) {}

    Function build() {
        Rows rows(program_.vertex_layout.rows, UInt(builder, 0U));
        const ResourceLowering bindings = resources(key_.bindings, Stage::vertex);
        Rewriter shader(program_.shader(Stage::vertex).function, builder);
        for (const unsigned attribute : SetBits(program_.attributes)) fetch(attribute);
        while (const Instr* instr = shader.next()) {
            if (instr->op == Op::load_input) {
                shader.replace({attributes_[instr->immediate / 4][instr->immediate % 4]});
            } else if (instr->op == Op::load_system) {
                shader.replace(
                    {static_cast<SystemValue>(instr->immediate) == SystemValue::vertex_id ? id_ : instance_});
            } else if (instr->op == Op::store_output) {
                rows[program_.vertex_layout.row_of[instr->immediate]] = UInt(builder, shader.operands()[0]);
                shader.replace();
            } else {
                bindings.lower(shader, *instr, lanes_.present);
            }
        }
        if (!program_.has(Stage::geometry))
            project(program_, advance(arguments, offsetof(VertexArguments, projection)), rows);

        const Address block = advance(argument<Address>(offsetof(VertexArguments, vertices)),
                                      lanes_.block * static_cast<int32_t>(rows.size() * row_bytes));
        for (size_t i = 0; i < rows.size(); ++i) store_block(block, static_cast<int32_t>(i * row_bytes), rows[i]);
        return std::move(function);
    }

private:
    void fetch(uint32_t attribute) {
        UInt element = id_;
        if (key_.steps[attribute] != Step::vertex) {
            element = instance_;
            if (key_.steps[attribute] == Step::divided_instance)
                element = element / read<UInt>(argument<Address>(offsetof(VertexArguments, divisors)), 4 * attribute);
            element = element + argument<UInt>(offsetof(VertexArguments, first_instance));
        }
        const Address descriptor =
            advance(argument<Address>(offsetof(VertexArguments, attributes)), attribute * sizeof(VertexDescriptor));
        attributes_[attribute] = fetch_vertex(descriptor, key_.formats[attribute], element);
    }

    const Program& program_;
    const VertexKey& key_;
    const Lanes lanes_{*this, offsetof(VertexArguments, count)};
    const UInt id_ = lanes_.element_of(argument<Address>(offsetof(VertexArguments, ids)));
    const UInt instance_ = lanes_.element_of(argument<Address>(offsetof(VertexArguments, instances)));
    std::array<aux::Channels, max_attributes> attributes_;
};

class GeometryKernel : KernelBuilder {
public:
    GeometryKernel(const Program& program, const BindingKey& key) : program_(program), key_(key) {
        for (uint32_t i = 0; i < layout_.rows; ++i) outputs_.emplace_back(UInt(builder, 0U));
    }

    Function build() {
        const ResourceLowering bindings = resources(key_, Stage::geometry);
        const UInt id = lanes_.element_of(argument<Address>(offsetof(GeometryArguments, ids)));
        Rewriter shader(shader_.function, builder);
        while (const Instr* instr = shader.next()) {
            switch (instr->op) {
            case Op::load_vertex_input:
                shader.replace({input(UInt(builder, shader.operands()[0]), instr->immediate)});
                continue;
            case Op::load_system: shader.replace({id}); continue;
            case Op::store_output:
                outputs_[layout_.row_of[instr->immediate]].set(UInt(builder, shader.operands()[0]));
                break;
            case Op::emit_vertex: emit_vertex(); break;
            case Op::end_primitive: strip_flag_.set(UInt(builder, outcode::starts_strip)); break;
            default: bindings.lower(shader, *instr, lanes_.present); continue;
            }
            shader.replace();
        }
        store_block(argument<Address>(offsetof(GeometryArguments, emitted)), lanes_.block * row_bytes, emitted_.get());
        return std::move(function);
    }

private:
    UInt input(UInt corner, uint64_t slot) {
        const uint8_t from = program_.vertex_layout.row_of[slot];
        if (from == row::none) return {builder, 0U};
        const Int clamped = min(corner, corner_count(shader_.input_primitive) - 1).as<Int>();
        const Int entry = clamped * argument<Int>(offsetof(GeometryArguments, corner_stride)) + lanes_.number;
        const Int vertex = read<Int>(argument<Address>(offsetof(GeometryArguments, corners)), entry * 4);
        return read<UInt>(argument<Address>(offsetof(GeometryArguments, inputs)), vertex * 4 + from * row_bytes);
    }

    void emit_vertex() {
        builder.exact = false;
        const auto max_vertices = static_cast<int32_t>(shader_.max_vertices);
        when(lanes_.present & (emitted_.get() < max_vertices), [&] {
            Rows rows;
            for (const Variable<UInt>& output : outputs_) rows.push_back(output.get());
            project(program_, advance(arguments, offsetof(GeometryArguments, projection)), rows);
            rows[row::outcodes] = rows[row::outcodes] | strip_flag_.get();

            const Int vertex = lanes_.number * max_vertices + emitted_.get();
            const Int offset = (vertex >> 4) * static_cast<int32_t>(layout_.rows * row_bytes) + (vertex & 15) * 4;
            const auto vertices = argument<Address>(offsetof(GeometryArguments, vertices));
            for (uint32_t i = 0; i < layout_.rows; ++i)
                builder.emit(Op::store_global, {advance(vertices, i * row_bytes), offset, rows[i]}, 4);
            emitted_.set(emitted_.get() + 1);
            strip_flag_.set(UInt(builder, 0U));
        });
    }

    const Program& program_;
    const BindingKey& key_;
    const Shader& shader_ = program_.shader(Stage::geometry);
    const VertexLayout& layout_ = program_.geometry_layout;
    const Lanes lanes_{*this, offsetof(GeometryArguments, count)};
    const Variable<Int> emitted_{Int(builder, 0)};
    const Variable<UInt> strip_flag_{UInt(builder, outcode::starts_strip)};
    std::vector<Variable<UInt>> outputs_;  // by row
};

}  // namespace

Function lower_vertex_stage(const Program& program, const VertexKey& key) { return VertexKernel(program, key).build(); }

Function lower_geometry_stage(const Program& program, const BindingKey& key) {
    return GeometryKernel(program, key).build();
}

}  // namespace tepui::cpu
