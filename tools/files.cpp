#include "files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace tepui::tools {
namespace {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

constexpr size_t most_mebibytes = 64;

}  // namespace

Result<std::string> read_file(const std::string& path) {
    const File file(std::fopen(path.c_str(), "rb"), std::fclose);
    std::string bytes;
    std::array<char, 1 << 16> buffer;
    while (const size_t count = file ? std::fread(buffer.data(), 1, buffer.size(), file.get()) : 0) {
        bytes.append(buffer.data(), count);
        if (bytes.size() > most_mebibytes << 20)
            return Failure{fmt::format("the file is larger than {} MiB", most_mebibytes)};
    }
    if (!file || std::ferror(file.get()) != 0) return Failure{std::strerror(errno)};
    return bytes;
}

Result<std::string> read_text(const std::string& path) {
    std::string text = TRY(read_file(path));
    if (text.find('\0') != std::string::npos) return Failure{"the file has zero bytes in it; save it as UTF-8"};
    return text;
}

Result<void> write_file(const std::string& path, std::string_view bytes) {
    const File file = path.empty() ? File(stdout, std::fflush) : File(std::fopen(path.c_str(), "wb"), std::fclose);
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0)
        return Failure{std::strerror(errno)};
    return {};
}

Result<void> write_binary(const std::string& path, std::string_view bytes) {
    if (path.empty() && isatty(STDOUT_FILENO) != 0) return Failure{"machine code is not for a terminal: use --output"};
    return write_file(path, bytes);
}

int report(std::string_view path, const Failure& failure) {
    fmt::print(stderr, "{}: error: {}\n", path.empty() ? "tepui" : path, failure.message);
    return 1;
}

int report_assembly(const std::string& path, const Failure& failure) {
    const size_t colon = failure.message.find(':');
    return report(path + ":" + failure.message.substr(0, colon), {failure.message.substr(colon + 2)});
}

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "tepui-XXXXXX") {
    if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace tepui::tools
