#include "compiler/llvm/protocol.h"

#include <sys/socket.h>

#include <cerrno>

#include "compiler/ir/serialize.h"
#include "util/hash.h"

namespace tepui::jit {
namespace {

constexpr uint64_t revision = 1;
constexpr uint32_t largest_message = 64 << 20;

// An upgrade may put a new helper under a process that still has the old library.
uint64_t dialect() {
    uint64_t hash = revision;
    for (const ir::OpInfo& op : ir::op_table) hash = hash_bytes(op.name.data(), op.name.size(), hash);
    return hash;
}

template <class Byte, class Transfer>
bool transfer_all(std::span<Byte> bytes, Transfer transfer) {
    while (!bytes.empty()) {
        const ssize_t count = transfer(bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        bytes = bytes.subspan(count);
    }
    return true;
}

}  // namespace

Bytes encode_request(const Options& options, const ir::Function& function) {
    BlobWriter writer;
    writer.write(dialect());
    writer.write(options.item_size);
    writer.write(options.isa);
    writer.write(options.gathers);
    ir::serialize(writer, function);
    return writer.take();
}

Result<Request> decode_request(std::span<const std::byte> bytes) {
    BlobReader reader(bytes);
    if (reader.read<uint64_t>() != dialect()) return Failure{"tepui-jit and the library are of different builds"};
    Request request{{reader.read<uint32_t>(), reader.read<Isa>(), reader.read<Gathers>()}};
    if (!ir::deserialize(reader, request.function)) return Failure{"the request is damaged"};
    return request;
}

// The last byte says which of the two it is.
Bytes encode_reply(const Result<Bytes>& reply) {
    const auto body = reply ? std::span<const std::byte>(*reply) : std::as_bytes(std::span(reply.error().message));
    Bytes bytes(body.begin(), body.end());
    bytes.push_back(std::byte{static_cast<bool>(reply)});
    return bytes;
}

Result<Bytes> decode_reply(Bytes bytes) {
    if (bytes.empty()) return Failure{"the reply is damaged"};
    const bool is_code = bytes.back() != std::byte{0};
    bytes.pop_back();
    if (!is_code) return Failure{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
    return bytes;
}

bool send_message(int socket, std::span<const std::byte> message) {
    const auto put = [&](const std::byte* data, size_t size) { return send(socket, data, size, MSG_NOSIGNAL); };
    const uint32_t size = message.size();
    return transfer_all(std::span<const std::byte>(std::as_bytes(std::span(&size, 1))), put) &&
           transfer_all(message, put);
}

std::optional<Bytes> receive_message(int socket) {
    const auto get = [&](std::byte* data, size_t size) { return recv(socket, data, size, 0); };
    uint32_t size = 0;
    if (!transfer_all(std::as_writable_bytes(std::span(&size, 1)), get) || size > largest_message) return std::nullopt;
    Bytes message(size);
    if (!transfer_all(std::span(message), get)) return std::nullopt;
    return message;
}

}  // namespace tepui::jit
