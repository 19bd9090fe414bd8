#include "compiler/ir/serialize.h"

#include "compiler/ir/signature.h"
#include "compiler/ir/validate.h"

namespace tepui::ir {
namespace {

void read(BlobReader& reader, Function& function) {
    function.locals.resize(reader.read_count(sizeof(Width) + sizeof(uint32_t)));
    for (Local& local : function.locals) local = {reader.read<Width>(), reader.read<uint32_t>()};

    std::vector<Value> operands;
    for (uint32_t left = reader.read_count(); left > 0 && reader.ok(); --left) {
        const auto op = reader.read<Op>();
        const auto marks = reader.read<uint8_t>();
        const uint64_t immediate = immediate_of(op) == Immediate::none ? 0 : reader.read<uint64_t>();
        operands.resize(info(op).operands == OpInfo::many ? reader.read_count(sizeof(Value)) : info(op).operands);
        for (Value& operand : operands) operand = reader.read<Value>();
        Instr& instr = append(function, op, operands, immediate);
        instr.exact = (marks & 1) != 0;
        instr.relaxed = (marks & 2) != 0;
        const uint32_t results = info(op).results == OpInfo::many ? reader.read_count() : info(op).results;
        for (uint32_t i = 0; i < results; ++i) append_result(function, reader.read<Width>());
    }
}

void read(BlobReader& reader, Shader& shader) {
    shader.stage = reader.read<Stage>();
    read(reader, shader.function);
    shader.inputs = reader.read<decltype(shader.inputs)>();
    for (const Varying& input : shader.inputs) {
        if (input.interpolation > Interpolation::noperspective || input.sampling > Sampling::sample) reader.fail();
    }
    shader.early_fragment_tests = reader.read<bool>();
    shader.per_sample = reader.read<bool>();
    shader.input_primitive = reader.read<Primitive>();
    shader.output_primitive = reader.read<Primitive>();
    shader.max_vertices = reader.read<uint32_t>();
    shader.workgroup_size = reader.read<decltype(shader.workgroup_size)>();
    shader.shared_size = reader.read<uint32_t>();
}

void read(BlobReader& reader, Program& program) {
    for (std::optional<Shader>& shader : program.shaders) {
        if (reader.read<bool>()) read(reader, shader.emplace());
    }
    program.feedback = reader.read_vector<FeedbackWord>();
    program.feedback_strides = reader.read<decltype(program.feedback_strides)>();
}

template <class T>
bool read_valid(BlobReader& reader, T& result) {
    T fresh;
    read(reader, fresh);
    if (reader.ok() && !validate(fresh)) reader.fail();
    if (reader.ok()) result = std::move(fresh);
    return reader.ok();
}

}  // namespace

void serialize(BlobWriter& writer, const Function& function) {
    writer.write<uint32_t>(function.locals.size());
    for (const Local& local : function.locals) {
        writer.write(local.width);
        writer.write(local.length);
    }
    writer.write<uint32_t>(function.instrs.size());
    for (const Instr& instr : function.instrs) {
        writer.write(instr.op);
        writer.write(static_cast<uint8_t>(instr.exact | instr.relaxed << 1));
        if (immediate_of(instr.op) != Immediate::none) writer.write(instr.immediate);
        if (info(instr.op).operands == OpInfo::many) writer.write(instr.operand_count);
        writer.write_bytes(function.operands(instr).data(), function.operands(instr).size_bytes());
        if (info(instr.op).results == OpInfo::many) writer.write(instr.result_count);
        for (uint32_t i = 0; i < instr.result_count; ++i) writer.write(function.width(instr.result(i)));
    }
}

void serialize(BlobWriter& writer, const Shader& shader) {
    writer.write(shader.stage);
    serialize(writer, shader.function);
    writer.write(shader.inputs);
    writer.write(shader.early_fragment_tests);
    writer.write(shader.per_sample);
    writer.write(shader.input_primitive);
    writer.write(shader.output_primitive);
    writer.write(shader.max_vertices);
    writer.write(shader.workgroup_size);
    writer.write(shader.shared_size);
}

void serialize(BlobWriter& writer, const Program& program) {
    for (const std::optional<Shader>& shader : program.shaders) {
        writer.write(shader.has_value());
        if (shader) serialize(writer, *shader);
    }
    writer.write_vector(program.feedback);
    writer.write(program.feedback_strides);
}

bool deserialize(BlobReader& reader, Function& function) { return read_valid(reader, function); }
bool deserialize(BlobReader& reader, Shader& shader) { return read_valid(reader, shader); }
bool deserialize(BlobReader& reader, Program& program) { return read_valid(reader, program); }

}  // namespace tepui::ir
