#include "sim/node/sysfs.h"

namespace tepui::sim {
namespace {

constexpr std::string_view node_folder = "/dev/dri", sysfs_folders = "/sys/dev/char/226:";

constexpr std::pair<Minor, const char*> nodes[] = {{Minor::primary, "card0"}, {Minor::render, "renderD128"}};

VirtualFile list_nodes() { return {.kind = VirtualFile::directory, .entries = {nodes[0].second, nodes[1].second}}; }

std::optional<VirtualFile> device_file(const Identity& gpu, std::string_view name) {
    const auto hex = [](unsigned value) { return VirtualFile{VirtualFile::text, fmt::format("{:#06x}\n", value)}; };
    if (name.empty()) return {{.kind = VirtualFile::directory, .entries = {"drm"}}};
    if (name == "/drm") return list_nodes();
    if (name == "/subsystem") return {{VirtualFile::link, gpu.compatible ? "/sys/bus/platform" : "/sys/bus/pci"}};
    if (gpu.compatible) {
        if (name != "/uevent") return std::nullopt;
        return {{VirtualFile::text,
                 fmt::format("DRIVER={}\nOF_NAME=gpu\nOF_FULLNAME=/soc/gpu\nOF_COMPATIBLE_0={}\nOF_COMPATIBLE_N=1\n",
                             gpu.driver, gpu.compatible)}};
    }
    if (name == "/uevent")
        return {{VirtualFile::text, fmt::format("DRIVER={}\nPCI_ID={:04X}:{:04X}\nPCI_SLOT_NAME=0000:01:00.0\n",
                                                gpu.driver, gpu.pci_vendor, gpu.pci_device)}};
    if (name == "/vendor" || name == "/subsystem_vendor") return hex(gpu.pci_vendor);
    if (name == "/device" || name == "/subsystem_device") return hex(gpu.pci_device);
    if (name == "/revision") return hex(gpu.pci_revision);
    return std::nullopt;
}

}  // namespace

std::optional<VirtualFile> find_virtual_file(const char* path) {
    std::string_view name = path ? path : "";
    if (name.ends_with('/')) name.remove_suffix(1);
    if (name != node_folder && !name.starts_with("/dev/dri/") && !name.starts_with(sysfs_folders)) return std::nullopt;

    const VirtualFile missing{VirtualFile::missing};
    const Node* node = Node::get();
    if (!node) return missing;
    if (name == node_folder) return list_nodes();
    for (const auto& [minor, node_name] : nodes) {
        const auto number = static_cast<unsigned>(minor);
        const std::string folder = fmt::format("{}{}", sysfs_folders, number), device = folder + "/device";
        if (name == fmt::format("{}/{}", node_folder, node_name)) return {{.kind = VirtualFile::node, .minor = minor}};
        if (name == folder + "/uevent")
            return {{VirtualFile::text, fmt::format("MAJOR={}\nMINOR={}\nDEVNAME=dri/{}\nDEVTYPE=drm_minor\n",
                                                    node_major, number, node_name)}};
        if (name.starts_with(device))
            return device_file(node->identity(), name.substr(device.size())).value_or(missing);
    }
    return missing;
}

}  // namespace tepui::sim
