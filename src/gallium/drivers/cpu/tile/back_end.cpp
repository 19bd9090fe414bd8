#include "gallium/drivers/cpu/tile/back_end.h"

#include <algorithm>

#include "gallium/drivers/cpu/deferred_clear.h"
#include "gallium/drivers/cpu/tile/rasterizer.h"
#include "util/arithmetic.h"

namespace tepui::cpu {

void BackEnd::render(const Scene& scene, std::span<const Bins> batches, uint32_t tile, uint32_t discard) {
    const Accounts::Charge rasterizing = workspace_.charge("rasterising");
    entries_.clear();
    for (const Bins& bins : batches) bins.append_tile(tile, entries_);
    if (entries_.empty()) return;
    begin(scene.target, tile);
    for (size_t i = 0; i < entries_.size(); ++i) {
        // Another thread may have written them.
        const auto ahead = reinterpret_cast<uintptr_t>(entries_[std::min(i + 4, entries_.size() - 1)].primitive);
        for (size_t line = 0; line < 3; ++line)
            __builtin_prefetch(reinterpret_cast<const void*>(ahead - sizeof(Edges) + 64 * line));
        const Call* const call = &scene.calls[entries_[i].call];
        if (call != call_ || item_count_ > items_per_run) shade();
        call_ = call;
        if (call->clear) {
            clear(*call->clear);
        } else {
            add(entries_[i]);
        }
    }
    shade();
    const Accounts::Charge storing = workspace_.charge("storing tiles");
    for (const unsigned i : SetBits(written_ & ~discard)) {
        view(i).store();
        if (DeferredClear* deferred = target_->surfaces[i].deferred_clear)
            deferred->tile(x_ / tile_size, y_ / tile_size) = DeferredClear::Tile::drawn;
    }
}

void BackEnd::begin(const Target& target, uint32_t tile) {
    target_ = &target;
    x_ = tile % target.columns * tile_size;
    y_ = tile / target.columns % target.rows * tile_size;
    layer_ = tile / target.columns / target.rows;
    width_ = std::min(target.width - x_, tile_size);
    height_ = std::min(target.height - y_, tile_size);
    loaded_ = written_ = 0;
    item_count_ = 0;
    coarse_ = {};

    const auto size_of = [&](const Surface& surface) {
        return plane_offset(divide_up(surface.bytes, 4), 0, target.samples);
    };
    size_t size = 0;
    for (const Surface& surface : target.surfaces) size += size_of(surface);
    memory_.resize(std::max(memory_.size(), size / block_bytes));
    auto* next = reinterpret_cast<std::byte*>(memory_.data());
    for (uint32_t i = 0; i < surface_count; ++i)
        arguments_.surfaces[i] = std::exchange(next, next + size_of(target.surfaces[i]));
    arguments_.lagging_surfaces = arguments_.surfaces;

    for (int32_t block = 0; block < 16; ++block) {
        const float x = static_cast<float>(x_ + 4 * block) + 0.5F;
        const float y = static_cast<float>(y_ + 4 * block) + 0.5F;
        for (int32_t lane = 0; lane < 16; ++lane) {
            arguments_.x[block][lane] = x + static_cast<float>(lane & 3);
            arguments_.y[block][lane] = y + static_cast<float>(lane >> 2);
        }
    }
}

TileView BackEnd::view(uint32_t surface) const {
    return {
        arguments_.surfaces[surface], target_->surfaces[surface], target_->samples, x_, y_, layer_, width_, height_};
}

void BackEnd::load(uint32_t surfaces) {
    for (const unsigned i : SetBits(surfaces & ~loaded_)) {
        const Accounts::Charge charge = workspace_.charge("loading tiles");
        DeferredClear* const deferred = target_->surfaces[i].deferred_clear;
        if (deferred && deferred->tile(x_ / tile_size, y_ / tile_size) != DeferredClear::Tile::drawn) {
            view(i).fill(deferred->value());
        } else {
            view(i).load();
        }
    }
    loaded_ |= surfaces;
}

void BackEnd::clear(const Clear& clear) {
    const Accounts::Charge charge = workspace_.charge("clearing tiles");
    const auto x = static_cast<int32_t>(x_);
    const auto y = static_cast<int32_t>(y_);
    const auto right = static_cast<int32_t>(width_ - 1);
    const auto top = static_cast<int32_t>(height_ - 1);
    const Bounds bounds{std::max(clear.bounds.left - x, 0), std::max(clear.bounds.bottom - y, 0),
                        std::min(clear.bounds.right - x, right), std::min(clear.bounds.top - y, top)};
    const bool whole_tile = bounds.left == 0 && bounds.bottom == 0 && bounds.right == right && bounds.top == top;
    for (uint32_t i = 0; i < surface_count; ++i) {
        const MaskedTexel& texel = clear.texels[i];
        if (!texel) continue;
        if (whole_tile && texel.mask == whole_texel(target_->surfaces[i].bytes)) {
            view(i).fill(texel.value);
            loaded_ |= 1U << i;
        } else {
            load(1U << i);
            view(i).fill(texel, bounds);
        }
        written_ |= 1U << i;
        if (i == depth_surface) coarse_ = {};
    }
}

// Finding the bounds takes as long as a few dozen depth tests. So that waits until the tile could be covered, and waits
// longer each time that nothing was hidden.
bool BackEnd::hides(const Primitive& primitive) {
    if (coarse_.tested >= coarse_.interval) {
        TEPUI_FOR_ISA(isa_, find_depth_bounds)(arguments_.surfaces[depth_surface], target_->samples, target_->depth,
                                               depth_bounds_);
        coarse_ = {.known = true, .interval = 2 * coarse_.interval};
    }
    if (!coarse_.known ||
        !TEPUI_FOR_ISA(isa_, is_hidden)(depth_bounds_, primitive, static_cast<int32_t>(x_), static_cast<int32_t>(y_),
                                        call_->fragment_arguments.max_depth))
        return false;
    coarse_.interval = CoarseDepth{}.interval;
    return true;
}

void BackEnd::add(const BinEntry& entry) {
    FragmentItem* const first = &items_[item_count_];
    FragmentItem* end = nullptr;
    if (entry.stamp != 0) {
        end = TEPUI_FOR_ISA(isa_, unpack_stamp)(entry, first);
    } else {
        if (call_->skips_if_hidden && hides(*entry.primitive)) return;
        const auto rasterizer =
            call_->raster->multisample ? TEPUI_FOR_ISA(isa_, rasterize_samples) : TEPUI_FOR_ISA(isa_, rasterize);
        end = rasterizer(*entry.primitive, static_cast<int32_t>(x_), static_cast<int32_t>(y_), first);
    }
    if (call_->per_sample) {
        const std::span blocks(first, end);
        for (uint32_t sample = 1; sample < sample_count; ++sample)
            for (const FragmentItem& block : blocks) *end++ = {block.key + sample, 0, block.primitive, block.coverage};
    }
    item_count_ = end - items_.data();
}

bool BackEnd::items_cover_tile() const {
    const uint32_t columns = divide_up(width_, 4);
    const uint32_t rows = divide_up(height_, 4);
    if (item_count_ < columns * rows) return false;
    std::array<uint64_t, 256> coverage{};
    for (size_t i = 0; i < item_count_; ++i) coverage[items_[i].key / block_bytes] |= items_[i].coverage;
    uint64_t shared = ~uint64_t{0};
    for (uint32_t row = 0; row < rows; ++row)
        for (uint32_t column = 0; column < columns; ++column) shared &= coverage[row * 16 + column];
    return shared == ~uint64_t{0};
}

void BackEnd::shade() {
    if (item_count_ == 0) return;
    if ((call_->replaces & ~loaded_) != 0 && items_cover_tile()) loaded_ |= call_->replaces;
    load(call_->uses);
    written_ |= call_->writes;
    if (call_->keeps_nearer) {
        coarse_.tested += item_count_;
    } else if (call_->writes & 1U << depth_surface) {
        coarse_ = {};
    }

    FragmentArguments arguments = call_->fragment_arguments;
    arguments.tile = &arguments_;
    call_->fragment_kernel->run(workspace_, &arguments, items_.data(), item_count_);
    if (call_->counters) {
        uint64_t passed = 0;
        for (size_t i = 0; i < item_count_; ++i) passed += items_[i].passed;
        call_->counters->samples_passed += passed;
    }
    item_count_ = 0;
}

}  // namespace tepui::cpu
