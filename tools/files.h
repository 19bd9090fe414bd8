// Whole files. A failure is the cause, without the path.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "util/result.h"

namespace tepui::tools {

// Of at most 64 MiB.
Result<std::string> read_file(const std::string& path);
// The same, if it is not UTF-16.
Result<std::string> read_text(const std::string& path);
// An empty path is the standard output.
Result<void> write_file(const std::string& path, std::string_view bytes);
// As write_file, but not to a terminal.
Result<void> write_binary(const std::string& path, std::string_view bytes);

// Prints "PATH: error: CAUSE" and returns the exit status.
int report(std::string_view path, const Failure& failure);
// The same for an assembler's failure, which begins with a line.
int report_assembly(const std::string& path, const Failure& failure);

template <class T>
T or_throw(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return result.take();
}

// It goes with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    ~TemporaryFolder();
    const std::string& path() const { return path_; }

private:
    std::string path_;
};

}  // namespace tepui::tools
