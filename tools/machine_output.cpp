#include "machine_output.h"

#include <fmt/format.h>

#include <filesystem>
#include <iomanip>
#include <sstream>

#include "compiler/ir/program.h"
#include "compiler/ir/rewrite.h"
#include "files.h"

namespace tepui::tools {
namespace {

// The linker has gl_FragColor stored to every target. Most often there is one.
void drop_broadcast(ir::Function& fragment) {
    std::array<ir::Value, 4 * ir::max_color_targets> colors;
    colors.fill(ir::Value::none);
    const auto is_color = [&](const ir::Instr& instr) {
        return instr.op == ir::Op::store_output && instr.immediate < colors.size();
    };
    for (const ir::Instr& instr : fragment.instrs) {
        if (is_color(instr)) colors[instr.immediate] = fragment.operands(instr)[0];
    }
    if (!std::equal(colors.begin() + 4, colors.end(), colors.begin())) return;
    ir::rewrite(fragment, [&](ir::Builder&, ir::Rewriter& rewriter, const ir::Instr& instr) {
        if (is_color(instr) && instr.immediate >= 4) rewriter.replace();
    });
}

}  // namespace

bool MachineOutput::add(const std::string& file, ir::Program program) {
    if (auto& fragment = program.shaders[ir::Stage::fragment]) drop_broadcast(fragment->function);
    const auto shaders = backend_.compile(request_.chip, program, request_.emit == "ir");
    if (!shaders) return report(file, shaders.error()) == 0;
    bool success = true;
    for (const MachineShader& shader : *shaders) {
        rows_.push_back({file, shader.stage, shader.figures});
        success &= request_.emit.empty() || emit(file, shader);
    }
    return success;
}

bool MachineOutput::emit(const std::string& file, const MachineShader& shader) {
    std::string path;
    if (!request_.output.empty()) {
        std::string name = fmt::format("{}.{}", std::filesystem::path(file).stem().string(), shader.stage);
        if (const unsigned count = ++names_[name]; count > 1) name += fmt::format("-{}", count);
        path = fmt::format("{}/{}.{}", request_.output, name, request_.emit);
        std::error_code reported_by_the_write;
        std::filesystem::create_directories(request_.output, reported_by_the_write);
    }
    const auto text = [&] {
        std::string lines = request_.emit == "ir" ? shader.ir : backend_.disassemble(request_.chip, shader.code);
        const size_t after_version = request_.emit == "ir" ? 0 : lines.find('\n') + 1;
        return lines.insert(after_version, fmt::format("; the {} shader of {:?}\n", shader.stage, file));
    };
    const Result<void> written = request_.emit == "bin" ? write_binary(path, shader.code) : write_file(path, text());
    return written || report(path, written.error()) == 0;
}

std::string MachineOutput::table() const {
    std::string text;
    std::vector<uint64_t> total(backend_.columns.size());
    const auto add_line = [&](const std::string& title, const auto& figures) {
        text += title;
        for (size_t i = 0; i < figures.size(); ++i)
            text += fmt::format("{} {} {}", i == 0 ? ":" : ",", figures[i], backend_.columns[i]);
        text += '\n';
    };
    for (const Row& row : rows_) {
        add_line(fmt::format("{}: {}", row.file, row.stage), row.figures);
        for (size_t i = 0; i < total.size(); ++i) total[i] += row.figures[i];
    }
    add_line(fmt::format("total of {} shader{}", rows_.size(), rows_.size() == 1 ? "" : "s"), total);
    return text;
}

std::string MachineOutput::csv() const {
    std::ostringstream text;
    text << fmt::format("file,stage,{}\n", fmt::join(backend_.columns, ","));
    for (const Row& row : rows_)
        text << std::quoted(row.file, '"', '"') << fmt::format(",{},{}\n", row.stage, fmt::join(row.figures, ","));
    return text.str();
}

bool MachineOutput::finish() const {
    const auto write = [](const std::string& path, const std::string& text) {
        const Result<void> written = write_file(path, text);
        return written || report(path, written.error()) == 0;
    };
    return (!request_.stats || write({}, table())) && (request_.csv.empty() || write(request_.csv, csv()));
}

}  // namespace tepui::tools
