// The files under /dev and /sys by which libdrm finds and identifies a GPU.
#pragma once

#include <optional>
#include <string>

namespace tepui::sim {

constexpr unsigned node_major = 226, node_minor = 128;

struct VirtualFile {
    enum Kind { missing, node, directory, text, link } kind;
    std::string content;  // a file's text, a link's target, or a directory's one entry
};

// Nothing if the path is none of the simulator's business. The host's own GPUs are missing.
std::optional<VirtualFile> find_virtual_file(const char* path);

}  // namespace tepui::sim
