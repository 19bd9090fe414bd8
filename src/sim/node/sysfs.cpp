#include "sim/node/sysfs.h"

#include "sim/node/node.h"

namespace tepui::sim {
namespace {

constexpr std::string_view node_folder = "/dev/dri", sysfs_folders = "/sys/dev/char/226:";

std::optional<VirtualFile> device_file(const Identity& gpu, std::string_view name) {
    const auto hex = [](unsigned value) { return VirtualFile{VirtualFile::text, fmt::format("{:#06x}\n", value)}; };
    if (name.empty() || name == "/drm") return {{VirtualFile::directory, name.empty() ? "drm" : "renderD128"}};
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
    if (name == node_folder) return {{VirtualFile::directory, "renderD128"}};
    if (name == "/dev/dri/renderD128") return {{VirtualFile::node}};
    if (name == "/sys/dev/char/226:128/uevent")
        return {{VirtualFile::text, "MAJOR=226\nMINOR=128\nDEVNAME=dri/renderD128\nDEVTYPE=drm_minor\n"}};
    constexpr std::string_view device = "/sys/dev/char/226:128/device";
    if (!name.starts_with(device)) return missing;
    return device_file(node->identity(), name.substr(device.size())).value_or(missing);
}

}  // namespace tepui::sim
