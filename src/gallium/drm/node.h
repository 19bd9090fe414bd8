// Finds a GPU among the render nodes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "util/descriptor.h"
#include "util/result.h"

namespace tepui::drm {

// The first node whose kernel driver has this name, such as "amdgpu".
Result<Descriptor> open_render_node(std::string_view kernel_driver);

// Whether there is one that this user may not open.
bool has_forbidden_node();

// What a driver's failure to start begins with, where the kernel is not the cause.
constexpr std::string_view unknown_chip = "unknown chip", missing_library = "a library is missing or too old";

struct GpuNodes {
    std::string kernel_driver;
    std::string render_node, primary_node;  // paths; a GPU without a display may lack the second
};
// Those whose render node can be opened, in its order.
std::vector<GpuNodes> list_gpus();

// ioctl(2), repeated while a signal interrupts it. Returns zero or an errno.
int call(const Descriptor& node, unsigned long request, void* arguments);

// For reading and writing.
Result<std::byte*> map_buffer(const Descriptor& node, uint64_t offset, uint64_t size);

// GEM handles and dma-bufs. A node has one handle for a buffer however often it is imported, and counts no references.
Result<Descriptor> export_handle(const Descriptor& node, uint32_t handle);
Result<uint32_t> import_handle(const Descriptor& node, int dma_buf);
void close_handle(const Descriptor& node, uint32_t handle);

// "what: " and the name of an errno.
Failure failure(std::string_view what, int error);

}  // namespace tepui::drm
