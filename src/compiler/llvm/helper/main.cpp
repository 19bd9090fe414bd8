// tepui-jit: answers the requests on the socket that is its standard input, until that closes.
#include <unistd.h>

#include <cstdio>

#include "compiler/llvm/helper/compiler.h"

namespace tepui::jit {
namespace {

Result<Bytes> answer(const Bytes& message) {
    const Request request = TRY(decode_request(message));
    return generate_code(request.function, request.options.item_size, choose_target(request.options));
}

}  // namespace
}  // namespace tepui::jit

int main(int argument_count, char**) {
    using namespace tepui::jit;
    if (argument_count > 1 || isatty(STDIN_FILENO)) {
        std::fputs("tepui-jit compiles shaders for tepui's cpu driver, which starts it. It has no options.\n", stderr);
        return 2;
    }
    // Where rendering needs every core, frames keep most of their speed and compiling still gets a third of one.
    [[maybe_unused]] const int niceness = nice(4);
    while (const std::optional<Bytes> message = receive_message(STDIN_FILENO)) {
        if (!send_message(STDIN_FILENO, encode_reply(answer(*message)))) break;
    }
    return 0;
}
