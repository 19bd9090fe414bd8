#include "gallium/drivers/nouveau/stream.h"

#include <algorithm>

namespace tepui::nouveau {
namespace {

constexpr size_t longest_entry = 1 << 20;

}  // namespace

void Stream::append(nv::PushHeader header, std::span<const uint32_t> values) {
    reserve(1 + values.size());
    words_.push_back(header.pack());
    words_.insert(words_.end(), values.begin(), values.end());
}

void Stream::emit(uint32_t method, std::span<const uint32_t> values, nv::PushMode mode) {
    if (values.size() == 1 && values[0] <= nv::longest_push)
        return append({method, values[0], nv::PushMode::immediate}, {});
    append({method, static_cast<uint32_t>(values.size()), mode}, values);
}

void Stream::emit(uint32_t method, std::span<const uint32_t> values, const drm::Commands& rest) {
    insertions_.reserve(std::bit_ceil(insertions_.size() + 1));
    append({method, static_cast<uint32_t>(values.size()) + rest.dwords, nv::PushMode::increment_once}, values);
    insertions_.push_back({words_.size(), rest});
}

bool Stream::holds(uint32_t method, std::span<const uint32_t> values) const {
    return known_[method] && std::equal(values.begin(), values.end(), &shadow_[method]);
}

void Stream::set(uint32_t method, std::span<const uint32_t> values) {
    if (holds(method, values)) return;
    emit(method, values);
    std::ranges::copy(values, &shadow_[method]);
    known_[method] = true;
}

std::span<const drm::Commands> Stream::close(drm::Batch& batch) {
    const drm::Upload upload = batch.upload(sizeof(uint32_t) * words_.size());
    std::ranges::copy(words_, upload.as<uint32_t>());
    entries_.clear();
    size_t start = 0;
    const auto add_words = [&](size_t end) {
        while (start < end) {
            const auto dwords = static_cast<uint32_t>(std::min(end - start, longest_entry));
            entries_.push_back({batch.last_upload().bo, upload.address + 4 * start, dwords});
            start += dwords;
        }
    };
    for (const auto& [position, values] : insertions_) {
        add_words(position);
        entries_.push_back(values);
    }
    add_words(words_.size());
    words_.clear();
    insertions_.clear();
    known_.reset();
    return entries_;
}

}  // namespace tepui::nouveau
