// Compiles and links shaders for the tests of lowering and linking.
#pragma once

#include <gtest/gtest.h>

#include "compiler/glsl/compile.h"
#include "compiler/glsl/lower.h"
#include "compiler/link/link.h"

namespace tepui::link {

struct Source {
    Stage stage;
    std::string text;
};

inline Source vertex(std::string text) { return {Stage::vertex, std::move(text)}; }
inline Source geometry(std::string text) { return {Stage::geometry, std::move(text)}; }
inline Source fragment(std::string text) { return {Stage::fragment, std::move(text)}; }
inline Source compute(std::string text) { return {Stage::compute, std::move(text)}; }

// A shader without a #version is GLSL 3.30 with every extension that the tests need. All must compile.
inline Result<Program> try_build(const std::vector<Source>& sources, const Options& options = {}) {
    const std::string prefix =
        "#version 330 compatibility\n#extension GL_ARB_separate_shader_objects : enable\n"
        "#extension GL_ARB_explicit_uniform_location : enable\n#extension GL_ARB_shading_language_420pack : enable\n"
        "#extension GL_ARB_shader_atomic_counters : enable\n#extension GL_MESA_shader_integer_functions : enable\n"
        "#extension GL_ARB_shading_language_packing : enable\n";
    std::vector<glsl::Compiled> compiled;
    std::vector<const glsl::Unit*> units;
    for (const auto& [stage, text] : sources) {
        compiled.push_back(glsl::compile(text.starts_with("#version") ? text : prefix + text, {.stage = stage}));
        if (!compiled.back().unit) {
            ADD_FAILURE() << compiled.back().log;
            return Failure{};
        }
        units.push_back(compiled.back().unit.get());
    }
    return link(TRY(glsl::lower(units)), options);
}

inline Program build(const std::vector<Source>& sources, const Options& options = {}) {
    Result<Program> program = try_build(sources, options);
    if (!program) throw std::runtime_error(program.error().message);
    return program.take();
}

// The immediates of a stage's instructions of one opcode, in order.
inline std::vector<uint64_t> immediates(const ir::Program& code, Stage stage, ir::Op op) {
    std::vector<uint64_t> found;
    for (const ir::Instr& instr : code.shaders[stage]->function.instrs) {
        if (instr.op == op) found.push_back(instr.immediate);
    }
    return found;
}

}  // namespace tepui::link
