#include "gallium/auxiliary/shader_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "util/descriptor.h"
#include "util/options.h"
#include "util/write.h"

namespace tepui::aux {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

constexpr size_t max_replacement_size = 64 << 20;

uint32_t short_hash(std::string_view text) { return hash_bytes(text.data(), text.size()); }

}  // namespace

bool has_shader_folders() {
    return !option_text(Option::shader_dump).empty() || !option_text(Option::shader_replace).empty();
}

// With the ending by which `tepui compile` knows the stage.
std::string glsl_file_name(ir::Stage stage, std::string_view source) {
    return fmt::format("{:016x}.{}", hash_bytes(source.data(), source.size()), name_of(stage).substr(0, 4));
}

std::string program_file_name(const Digest& program) { return fmt::format("program-{:012x}", program.low >> 16); }

std::string assembly_file_name(const Digest& program, std::string_view stage, std::string_view text) {
    return fmt::format("{}.{}-{:08x}.asm", program_file_name(program), stage, short_hash(text));
}

// A file that is there may have been edited, and stays. One that is not whole would pass for an edited one, and goes.
void dump_shader(std::string_view name, std::string_view text) {
    const std::string folder(option_text(Option::shader_dump));
    if (folder.empty()) return;
    mkdir(folder.c_str(), 0777);
    const std::string path = fmt::format("{}/{}", folder, name);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    const int error = file ? write_all(file.get(), std::as_bytes(std::span(text))) : errno;
    if (error == 0 || error == EEXIST) return;
    if (file) unlink(path.c_str());
    log("cannot write {}: {}", path, std::strerror(error));
}

std::optional<std::string> find_replacement(std::string_view name) {
    const std::string folder(option_text(Option::shader_replace));
    if (folder.empty()) return std::nullopt;
    const std::string path = fmt::format("{}/{}", folder, name);
    const File file(std::fopen(path.c_str(), "re"), std::fclose);
    if (struct stat status{}; !file && errno == ENOENT && stat(folder.c_str(), &status) == 0) return std::nullopt;
    std::string text;
    std::array<char, 4096> piece;
    while (const size_t count =
               file && text.size() <= max_replacement_size ? std::fread(piece.data(), 1, piece.size(), file.get()) : 0)
        text.append(piece.data(), count);
    const bool is_large = text.size() > max_replacement_size;
    if (file && !is_large && std::ferror(file.get()) == 0) return text;
    log("cannot read {}: {}", path, is_large ? "it is larger than 64 MiB" : std::strerror(errno));
    return std::nullopt;
}

}  // namespace tepui::aux
