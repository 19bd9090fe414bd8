#include "sim/nvidia/transfer.h"

#include <algorithm>

#include "sim/nvidia/surface.h"

namespace tepui::sim::nvidia {
namespace {

constexpr uint64_t longest_line = uint64_t{1} << 31;

// One end of a copy.
class CopySide {
public:
    CopySide(Machine& machine, const nv::CopyLaunch& how, bool is_source, uint32_t element, uint32_t length,
             uint32_t lines)
        : machine_(machine) {
        const MethodState& methods = machine.methods;
        const auto addresses = methods.get<nv::CopyAddresses>();
        address_ = is_source ? addresses.source : addresses.destination;
        if (is_source ? how.source_is_pitch : how.destination_is_pitch) {
            const auto pitches = how.multi_line ? methods.get<nv::CopyPitches>() : nv::CopyPitches{};
            pitch_ = is_source ? pitches.source : pitches.destination;
            return;
        }
        const auto blocks = methods.get<nv::CopyBlocks>(is_source);
        if (!blocks.gob_of_8_rows) fault("GOBs of four rows are not simulated");
        if (!range_fits(blocks.x, length, blocks.width) || !range_fits(blocks.y, lines, blocks.height) ||
            blocks.slice >= blocks.depth)
            fault("the copy reaches outside its {} of {} by {} by {}", is_source ? "source" : "destination",
                  blocks.width, blocks.height, blocks.depth);
        const SurfaceLayout layout{false,        blocks.width * element, blocks.height,
                                   blocks.depth, blocks.block_height,    blocks.block_depth};
        surface_.emplace(machine, Unit::transfer, address_, layout, !is_source);
        origin_ = {blocks.x * element, blocks.y, blocks.slice};
    }

    void read(uint32_t line, std::span<std::byte> to) const {
        if (surface_) return surface_->read_row(origin_[0], origin_[1] + line, origin_[2], to);
        std::memcpy(to.data(), machine_.readable(Unit::transfer, address_ + line * pitch_, to.size()), to.size());
    }
    void write(uint32_t line, std::span<const std::byte> from) const {
        if (surface_) return surface_->write_row(origin_[0], origin_[1] + line, origin_[2], from);
        std::memcpy(machine_.writable(Unit::transfer, address_ + line * pitch_, from.size()), from.data(), from.size());
    }

private:
    Machine& machine_;
    uint64_t address_, pitch_ = 0;
    std::optional<Surface> surface_;
    std::array<uint32_t, 3> origin_{};
};

}  // namespace

void Uploader::launch(const nv::UploadLaunch& how) {
    const auto lines = machine_.methods.get<nv::UploadLines>();
    if (!how.is_pitch || lines.count != 1) fault("only uploads of one line to a pitch surface are simulated");
    address_ = machine_.methods.get<nv::UploadAddress>().address;
    left_ = lines.bytes;
    machine_.caches.write(Unit::transfer, address_, left_);
}

void Uploader::receive(uint32_t word) {
    if (left_ == 0) fault("no upload waits for data");
    const uint32_t bytes = std::min(left_, 4U);
    std::memcpy(machine_.inline_destination(address_, bytes), &word, bytes);
    address_ += bytes;
    left_ -= bytes;
}

void copy(Machine& machine, const nv::CopyLaunch& how) {
    if (how.transfer == nv::CopyTransfer::none) return;
    const MethodState& methods = machine.methods;
    // Without remapping, an element is one component of one byte.
    const auto remap = how.remap ? methods.get<nv::CopyRemap>() : nv::CopyRemap{};
    const uint32_t bytes = remap.bytes_minus_one + 1, sources = remap.sources_minus_one + 1,
                   destinations = remap.destinations_minus_one + 1;
    const uint32_t length = methods.get<nv::CopyLineLength>().elements;
    const uint32_t lines = how.multi_line ? methods.get<nv::CopyLineCount>().lines : 1;
    if (length == 0 || lines == 0) return;
    if (uint64_t{length} * bytes * std::max(sources, destinations) > longest_line)
        hang("the line outlasts the timeout");

    const std::array all{remap.x, remap.y, remap.z, remap.w};
    const auto picks = std::span(all).first(destinations);
    bool is_plain = sources == destinations;
    for (unsigned i = 0; i < destinations; ++i) is_plain &= picks[i] == static_cast<nv::Remap>(i);

    std::optional<CopySide> source;
    if (std::ranges::min(picks) <= nv::Remap::w) source.emplace(machine, how, true, bytes * sources, length, lines);
    const CopySide destination(machine, how, false, bytes * destinations, length, lines);
    std::vector<std::byte> in(source ? size_t{length} * bytes * sources : 0);
    std::vector<std::byte> out(is_plain ? 0 : size_t{length} * bytes * destinations);
    for (uint32_t line = 0; line < lines; ++line) {
        if (source) source->read(line, in);
        if (std::ranges::count(picks, nv::Remap::no_write)) destination.read(line, out);
        for (unsigned i = 0; i < destinations && !is_plain; ++i) {
            if (picks[i] >= nv::Remap::no_write) continue;
            const auto pick = static_cast<unsigned>(picks[i]);
            const bool is_constant = picks[i] >= nv::Remap::constant_a;
            if (!is_constant && pick >= sources) fault("the source has no component {}", pick);
            const uint32_t constant = is_constant ? methods.get<nv::CopyRemapConstant>(pick % 2).value : 0;
            for (size_t x = 0; x < length; ++x)
                std::memcpy(&out[(x * destinations + i) * bytes],
                            is_constant ? static_cast<const void*>(&constant) : &in[(x * sources + pick) * bytes],
                            bytes);
        }
        destination.write(line, is_plain ? in : out);
    }
}

}  // namespace tepui::sim::nvidia
