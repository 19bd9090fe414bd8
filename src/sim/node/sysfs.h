// The files under /dev and /sys by which libdrm finds and identifies a GPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/node/node.h"

namespace tepui::sim {

struct VirtualFile {
    enum Kind { missing, node, directory, text, link } kind;
    std::string content;               // a file's text, or a link's target
    std::vector<std::string> entries;  // of a directory
    Minor minor{};                     // of a node
};

// Nothing if the path is none of the simulator's business. The host's own GPUs are missing.
std::optional<VirtualFile> find_virtual_file(const char* path);

}  // namespace tepui::sim
