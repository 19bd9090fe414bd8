#include "util/blob.h"

namespace tepui {

void BlobWriter::write_bytes(const void* data, size_t size) {
    const auto* first = static_cast<const std::byte*>(data);
    bytes_.insert(bytes_.end(), first, first + size);
}

void BlobWriter::write_string(std::string_view text) {
    write<uint32_t>(text.size());
    write_bytes(text.data(), text.size());
}

void BlobReader::fail() {
    ok_ = false;
    rest_ = {};
}

std::span<const std::byte> BlobReader::read_bytes(size_t size) {
    if (size > rest_.size()) {
        fail();
        return {};
    }
    const std::span<const std::byte> bytes = rest_.first(size);
    rest_ = rest_.subspan(size);
    return bytes;
}

uint32_t BlobReader::read_count(size_t element_size) {
    const auto count = read<uint32_t>();
    if (count > rest_.size() / element_size) fail();
    return ok_ ? count : 0;
}

std::string_view BlobReader::read_string() {
    const std::span<const std::byte> bytes = read_bytes(read_count());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace tepui
