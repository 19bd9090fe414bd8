// The library's side of the compile process.
#pragma once

#include "compiler/llvm/protocol.h"
#include "util/descriptor.h"

namespace tepui::jit {

struct HelperFile {
    std::string path;
    uint64_t identity;  // changes with every build
};

// Looks beside the library that holds this code, as an install and a build tree lay things out.
Result<HelperFile> find_helper();

// Starts the helper so that it is no child of the host's, and gives the socket to it.
Result<Descriptor> start_helper(const std::string& path);

}  // namespace tepui::jit
