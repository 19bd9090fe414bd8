#include "gallium/drivers/radeonsi/kernel.h"
#include "gallium/drivers/radeonsi/radeonsi.h"
#include "gallium/drivers/radeonsi/stream.h"

namespace tepui::radeonsi {
namespace {

std::vector<uint32_t> padded(std::vector<uint32_t> words) {
    words.resize(Stream::size_alignment, Stream::header(amd::Nop::packet_opcode, 0));
    return words;
}

std::vector<uint32_t> store(uint64_t address, uint32_t value) {
    using amd::WriteData;
    const auto body = WriteData{.dst_sel = amd::WriteTarget::memory, .write_confirm = true, .address = address}.pack();
    return padded({Stream::header(WriteData::packet_opcode, WriteData::dwords + 1), body[0], body[1], body[2], value});
}

}  // namespace

constexpr drm::BringUp bring_up{
    .least_version = {3, least_drm_minor},
    .firmware = "amdgpu/CHIP_*.bin",
    .open_kernel = []() -> Result<std::unique_ptr<drm::Kernel>> { return TRY(open_kernel()); },
    .open_player = open_player,
    .nothing = [] { return padded({}); },
    .store = store,
};

}  // namespace tepui::radeonsi
