// `tepui compile`: compiles shaders, or piglit's tests of them, without a driver.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "commands.h"
#include "compiler/glsl/compile.h"
#include "compiler/glsl/lower.h"
#include "compiler/ir/print.h"
#include "compiler/link/link.h"
#include "files.h"
#include "machine_output.h"

namespace tepui::tools {
namespace {

using ir::Stage;

struct Kind {
    Stage stage;
    std::string_view suffix, section;
};

constexpr Kind kinds[] = {
    {Stage::vertex, ".vert", "[vertex shader]"},
    {Stage::geometry, ".geom", "[geometry shader]"},
    {Stage::fragment, ".frag", "[fragment shader]"},
    {Stage::compute, ".comp", "[compute shader]"},
};

struct Source {
    std::string file;
    Stage stage;
    std::string text;
};

// The shaders of one program, or of one program each.
struct Job {
    std::vector<Source> sources;
    bool separate = false, separable = false;
};

std::string_view trim(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// "GLSL ES >= 3.00" in the [require] section stands for "#version 300 es".
std::optional<std::string> required_version(std::string_view line) {
    const size_t dot = line.find('.');
    if (!line.starts_with("GLSL") || line.find('<') != std::string_view::npos || dot == std::string_view::npos)
        return {};
    const std::string number = fmt::format("{}{}", line[dot - 1], line.substr(dot + 1, 2));
    return fmt::format("#version {}{}", number, line.starts_with("GLSL ES") && number != "100" ? " es" : "");
}

// Each shader's text begins with its version and goes on with empty lines, so that messages have the file's numbers.
Result<Job> parse_shader_test(const std::string& path, std::string_view text) {
    Job job;
    std::string version;
    bool in_requirements = false, in_shader = false;
    for (size_t number = 1; !text.empty(); ++number) {
        const std::string_view raw = text.substr(0, text.find_first_of("\r\n")), line = trim(raw);
        text.remove_prefix(raw.size());
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
        if (line.starts_with('[') && line.ends_with(']') && !raw.starts_with(' ') && !raw.starts_with('\t')) {
            const Kind* kind = std::ranges::find(kinds, line, &Kind::section);
            in_requirements = line == "[require]";
            in_shader = kind != std::end(kinds);
            if (in_shader) {
                job.sources.push_back({path, kind->stage, version + std::string(number, '\n')});
            } else if (line == "[vertex shader passthrough]") {
                const bool modern = version >= "#version 130";
                job.sources.push_back(
                    {path, Stage::vertex,
                     fmt::format("{}\n{} vec4 piglit_vertex; void main() {{ gl_Position = piglit_vertex; }}", version,
                                 modern ? "in" : "attribute")});
            } else if (line.ends_with("shader]") || line.ends_with("program]")) {
                return Failure{fmt::format("line {}: the section {} is not supported", number, line)};
            }
        } else if (in_requirements) {
            version = required_version(line).value_or(version);
            job.separate |= line == "SSO ENABLED";
            job.separable |= line == "SEPARABLE PROGRAM ENABLED";
        } else if (in_shader) {
            std::string& source = job.sources.back().text;
            if (line.starts_with("#version")) {
                source.replace(0, source.find('\n'), line);
            } else {
                source += raw;
            }
            source += '\n';
        }
    }
    if (job.sources.empty()) return Failure{"the file has no shader section, such as [vertex shader]"};
    return job;
}

Result<Job> read_job(const std::string& path) {
    std::string name = path;
    for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (name.ends_with(".shader_test")) return parse_shader_test(path, TRY(read_text(path)));
    for (const Kind& kind : kinds) {
        if (name.ends_with(kind.suffix)) return Job{{{path, kind.stage, TRY(read_text(path))}}, true};
    }
    return Failure{"the name must end in .vert, .geom, .frag, .comp or .shader_test"};
}

// Takes a linked program and its first file, and returns whether all went well.
using Consumer = std::function<bool(const std::string&, const ir::Program&)>;

bool build(std::span<const Source> sources, bool separable, const Consumer& consume) {
    std::vector<glsl::Compiled> compiled;
    std::vector<const glsl::Unit*> units;
    for (const Source& source : sources) {
        compiled.push_back(glsl::compile(source.text, {.stage = source.stage, .file_name = source.file}));
        fmt::print(stderr, "{}", compiled.back().log);
        if (compiled.back().unit) units.push_back(compiled.back().unit.get());
    }
    if (units.size() != sources.size()) return false;
    const auto link = [&]() -> Result<link::Program> {
        return link::link(TRY(glsl::lower(units)), {.separable = separable});
    };
    const Result<link::Program> program = link();
    if (!program) fmt::print(stderr, "{}: {}", sources[0].file, program.error().message);
    return program && consume(sources[0].file, program->code);
}

bool run(const Job& job, const Consumer& consume) {
    if (!job.separate) return build(job.sources, job.separable, consume);
    bool success = true;
    for (const Source& source : job.sources) success &= build({&source, 1}, true, consume);
    return success;
}

}  // namespace

int compile(const CompileRequest& request) {
    std::optional<MachineOutput> machine;
    if (!request.chip.empty()) machine.emplace(request);
    const Consumer consume = [&](const std::string& file, const ir::Program& program) {
        if (machine) return machine->add(file, program);
        if (!request.emit.empty()) fmt::print("{}", ir::to_string(program));
        return true;
    };
    bool success = true;
    Job together;
    for (const std::string& path : request.files) {
        const Result<Job> job = read_job(path);
        if (!job) {
            report(path, job.error());
            success = false;
        } else if (request.link) {
            together.sources.insert(together.sources.end(), job->sources.begin(), job->sources.end());
        } else {
            success &= run(*job, consume);
        }
    }
    success = success && (!request.link || run(together, consume));
    return (!machine || machine->finish()) && success ? 0 : 1;
}

}  // namespace tepui::tools
