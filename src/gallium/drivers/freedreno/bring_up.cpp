#include "gallium/drivers/freedreno/freedreno.h"
#include "gallium/drivers/freedreno/kernel.h"
#include "gallium/drivers/freedreno/writer.h"

namespace tepui::freedreno {
namespace {

std::vector<uint32_t> store(uint64_t address, uint32_t value) {
    std::array<uint32_t, 8> words{};
    Writer out(words.data());
    out.emit(CpMemWrite{address}, 1);
    out.put(value);
    out.begin<CpWaitMemWrites>(0);
    return {words.data(), out.position()};
}

}  // namespace

constexpr drm::BringUp bring_up{
    .least_version = {1, 5},  // a queue tells of its faults
    .firmware = "qcom/a6*_sqe.fw, qcom/a6*_gmu.bin and the board's zap shader",
    .open_kernel = []() -> Result<std::unique_ptr<drm::Kernel>> { return TRY(open_kernel()); },
    .open_player = open_player,
    .nothing = [] { return std::vector{type7_header(CpNop::packet_opcode, 0)}; },
    .store = store,
};

}  // namespace tepui::freedreno
