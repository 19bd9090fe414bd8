// `tepui dispatch`: runs one compute kernel, and prints its buffers.
//
// A kernel in assembly takes the place of a compiled stand-in that reads all the IDs and writes all the buffers, so the
// driver sets it up as it does any shader. docs/tools.md says where that leaves them.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <ranges>

#include "backends.h"
#include "commands.h"
#include "files.h"
#include "gles.h"
#include "simulators.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

using Words = std::vector<uint32_t>;

constexpr size_t max_buffer_words = 1 << 24;

template <class T, class... Base>
std::optional<T> number_in(std::string_view text, Base... base) {
    T value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<uint32_t> parse_word(std::string_view text) {
    if (text.starts_with("0x")) return number_in<uint32_t>(text.substr(2), 16);
    if (text.find_first_not_of("-0123456789") != std::string_view::npos) {
        const std::optional<float> number = number_in<float>(text);
        return number ? std::optional(std::bit_cast<uint32_t>(*number)) : std::nullopt;
    }
    if (text.starts_with('-')) return number_in<int32_t>(text);
    return number_in<uint32_t>(text);
}

// "1,2.5,0xff,0*16"
Result<Words> parse_buffer(std::string_view text) {
    Words words;
    for (const auto part : std::views::split(text, ',')) {
        const std::string_view item(part.begin(), part.end());
        const size_t star = item.find('*');
        const auto word = parse_word(item.substr(0, star));
        const auto count = star == std::string_view::npos ? 1 : number_in<uint32_t>(item.substr(star + 1));
        if (!word || !count) return Failure{fmt::format("{:?} is neither a 32-bit number nor NUMBER*COUNT", item)};
        if (words.size() + *count > max_buffer_words) return Failure{"a buffer holds at most 64 MiB"};
        words.insert(words.end(), *count, *word);
    }
    if (words.empty()) return Failure{"it is empty"};
    return words;
}

std::string stand_in(const DispatchRequest& request) {
    std::string head =
        fmt::format("#version 310 es\nlayout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;\n",
                    request.local[0], request.local[1], request.local[2]);
    std::string body = "uvec3 id = gl_LocalInvocationID ^ gl_WorkGroupID; uint i = id.x + id.y + id.z;\n";
    if (request.shared_bytes > 0) {
        head += fmt::format("shared uint common_words[{}];\n", (uint64_t{request.shared_bytes} + 3) / 4);
        body += "common_words[i] = i; barrier(); i = common_words[id.x];\n";
    }
    for (size_t i = 0; i < request.buffers.size(); ++i) {
        head += fmt::format("layout(std430, binding = {0}) buffer Buffer{0} {{ uint words{0}[]; }};\n", i);
        body += fmt::format("words{}[i] += 1u;\n", i);
    }
    return head + "void main() {\n" + body + "}\n";
}

// Messages of the compiler begin with "0:" for the source.
int report_lines(const std::string& file, std::string_view lines) {
    for (const auto part : std::views::split(lines, '\n')) {
        const std::string_view line(part.begin(), part.end());
        if (line.starts_with("0:")) {
            fmt::print(stderr, "{}{}\n", file, line.substr(1));
        } else {
            fmt::print(stderr, "{}\n", line);
        }
    }
    return 1;
}

void print_buffer(size_t index, const Words& words, std::string_view format) {
    constexpr size_t per_line = 8;
    fmt::print("buffer {}:", index);
    for (size_t i = 0; i < words.size(); ++i) {
        if (i % per_line == 0) fmt::print("\n{:6}:", i);
        if (format == "hex") fmt::print(" {:#010x}", words[i]);
        if (format == "uint") fmt::print(" {:10}", words[i]);
        if (format == "int") fmt::print(" {:10}", static_cast<int32_t>(words[i]));
        if (format == "float") fmt::print(" {:10}", std::bit_cast<float>(words[i]));
    }
    fmt::print("\n");
}

}  // namespace

int dispatch(const DispatchRequest& request) {
    std::vector<Words> buffers;
    for (const std::string& text : request.buffers) {
        Result<Words> words = parse_buffer(text);
        if (!words) throw UsageError("--buffer: " + words.error().message);
        buffers.push_back(words.take());
    }
    const std::string driver = choose_driver(request.target);
    Result<std::string> text = read_text(request.file);
    if (!text) return report(request.file, text.error());

    const TemporaryFolder replacements;
    if (request.is_assembly) {
        const std::string_view chip = compiler_chip_of(driver);
        if (chip.empty()) throw UsageError("assembly needs a GPU: use --driver or --sim");
        const Result<Code> code = backend_of(chip).assemble(chip, *text);
        if (!code) return report_assembly(request.file, code.error());
        if (code->empty()) return report(request.file, {"there is no instruction"});
        or_throw(write_file(replacements.path() + "/compute.asm", std::exchange(*text, stand_in(request))));
        set_option(Option::shader_replace, replacements.path());
    }
    set_option(Option::debug, fmt::format("{},errors", option_text(Option::debug)));
    or_throw(start_gles());
    if (const Result<void> linked = use_program({{GL_COMPUTE_SHADER, *text}}); !linked)
        return report_lines(request.is_assembly ? "tepui" : request.file, linked.error().message);

    std::vector<GLuint> names;
    for (const Words& words : buffers) {
        names.push_back(make_buffer(GL_SHADER_STORAGE_BUFFER, words));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, names.size() - 1, names.back());
    }
    glDispatchCompute(request.groups[0], request.groups[1], request.groups[2]);
    or_throw(finish_gles());
    for (size_t i = 0; i < names.size(); ++i) print_buffer(i, read_buffer(names[i], buffers[i].size()), request.format);
    return 0;
}

}  // namespace tepui::tools
