#include "kernel_spy.h"

#include <amdgpu_drm.h>
#include <dlfcn.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <stdexcept>

#include "uapi/msm.h"
#include "uapi/nouveau.h"

namespace tepui::test {
namespace {

void disguise_amdgpu(unsigned number, void* argument) {
    const auto& request = *static_cast<drm_amdgpu_info*>(argument);
    if (number != DRM_COMMAND_BASE + DRM_AMDGPU_INFO || request.query != AMDGPU_INFO_DEV_INFO) return;
    auto& device = *reinterpret_cast<drm_amdgpu_info_device*>(request.return_pointer);
    device.family = AMDGPU_FAMILY_NV;
    device.device_id = 0x731f;
}

void disguise_msm(unsigned number, void* argument) {
    auto& request = *static_cast<msm::ParamArgs*>(argument);
    if (number == _IOC_NR(msm::get_param) && request.param == msm::Param::chip_id) request.value = 0x05030002;
}

constexpr unsigned number_of(nouveau_abi::Command command) { return DRM_COMMAND_BASE + static_cast<unsigned>(command); }

void disguise_nouveau(unsigned number, void* argument) {
    auto& request = *static_cast<nouveau_abi::GetParam*>(argument);
    if (number == number_of(nouveau_abi::Command::get_param) && request.param == nouveau_abi::Param::chipset)
        request.value = 0x134;
}

constexpr KernelDriver kernel_drivers[] = {
    {"radeonsi", DRM_COMMAND_BASE + DRM_AMDGPU_GEM_CREATE, DRM_COMMAND_BASE + DRM_AMDGPU_CS, disguise_amdgpu,
     "Navi GPU 1002:731f"},
    {"freedreno", _IOC_NR(msm::gem_new), _IOC_NR(msm::submit), disguise_msm, "a530"},
    {"nouveau", number_of(nouveau_abi::Command::gem_new), number_of(nouveau_abi::Command::gem_pushbuf),
     disguise_nouveau, "NV134"},
};

// An errno, or zero to let the ioctl through. A kernel always closes a buffer and tells its version, and
// libdrm_amdgpu crashes if it does not.
int injected_error(unsigned number) {
    if (number == _IOC_NR(DRM_IOCTL_GEM_CLOSE) || number == _IOC_NR(DRM_IOCTL_VERSION)) return 0;
    if (spy.ioctls++ == spy.failing_ioctl) return EIO;
    if (number == kernel_driver().create_buffer && spy.buffers >= spy.buffer_limit) return ENOMEM;
    return number == kernel_driver().submit && spy.refuses_submissions ? EINVAL : 0;
}

int spy_on_ioctl(int descriptor, unsigned long request, void* argument) {
    static const auto next = reinterpret_cast<int (*)(int, unsigned long, ...)>(dlsym(RTLD_NEXT, "ioctl"));
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE) return next(descriptor, request, argument);
    const unsigned number = _IOC_NR(request);
    if (const int error = injected_error(number)) {
        errno = error;
        return -1;
    }
    const int result = next(descriptor, request, argument);
    if (result != 0) return result;
    spy.buffers += (number == kernel_driver().create_buffer) - (number == _IOC_NR(DRM_IOCTL_GEM_CLOSE));
    if (spy.disguises) kernel_driver().disguise(number, argument);
    return 0;
}

}  // namespace

KernelSpy spy;

const KernelDriver& kernel_driver() {
    const char* const name = getenv("TEPUI_DRIVER");
    for (const KernelDriver& row : kernel_drivers)
        if (name && row.pipe_driver == name) return row;
    throw std::runtime_error("run this under `tepui run --sim CHIP`, with a row for its driver");
}

}  // namespace tepui::test

// A program's own definition comes before that of a preloaded library.
extern "C" [[gnu::visibility("default")]] int ioctl(int descriptor, unsigned long request, ...) noexcept {
    va_list arguments;
    va_start(arguments, request);
    void* const argument = va_arg(arguments, void*);
    va_end(arguments);
    return tepui::test::spy_on_ioctl(descriptor, request, argument);
}
