// What the library and the compile process say to each other: a request, then its reply, on a stream socket.
#pragma once

#include <span>
#include <vector>

#include "compiler/ir/function.h"
#include "util/isa.h"
#include "util/result.h"

namespace tepui::jit {

using Bytes = std::vector<std::byte>;

// How lanes load from addresses of their own. The bits are the same either way.
enum class Gathers : uint8_t { fastest, instructions, scalar_loads };

struct Options {
    uint32_t item_size = 0;
    Isa isa = host_isa();
    Gathers gathers = Gathers::fastest;
};

struct Request {
    Options options;
    ir::Function function;
};

Bytes encode_request(const Options& options, const ir::Function& function);
Result<Request> decode_request(std::span<const std::byte> bytes);

// A reply is code that runs from its first byte at the start of any page, or the reason why there is none.
Bytes encode_reply(const Result<Bytes>& reply);
Result<Bytes> decode_reply(Bytes bytes);

// These fail once the other end has gone.
bool send_message(int socket, std::span<const std::byte> message);
std::optional<Bytes> receive_message(int socket);

}  // namespace tepui::jit
