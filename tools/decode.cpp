#include <fmt/core.h>

#include <stdexcept>

#include "commands.h"
#include "families.h"

namespace tepui::tools {
namespace {

// Reads a capture, prints the part that was asked for, and keeps the state at one draw.
class Reading : hw::Listing {
public:
    enum class Print { nothing, summaries, everything };

    // With a `chosen` draw, only the lines since the draw before it are printed.
    Reading(const std::string& path, Print print, std::optional<uint32_t> chosen)
        : print_(print), chosen_(chosen), capture_(path) {
        for (size_t number = 0; const auto submission = capture_.next(); ++number) {
            if (wanted())
                fmt::print("submission {} to {}, with {} buffers\n", number, capture_.reader->chip,
                           submission->buffers.size());
            const Result<void> decoded = capture_.decoder->decode(*submission, *this);
            if (chosen_ && draws_ > *chosen_) return;
            if (!decoded) capture_.refuse(decoded.error());
        }
        if (chosen_) throw std::runtime_error(fmt::format("{} has {} draws, numbered from 0", path, draws_));
    }

    const hw::Table& table() const { return capture_.decoder->registers(); }
    std::string value_of(uint32_t address) const { return describe_register(table(), state, address); }

    std::string summary;
    hw::RegisterState state;

private:
    bool wanted() const override { return print_ == Print::everything && chosen_.value_or(draws_) == draws_; }

    void print(unsigned depth, std::string_view text) override {
        if (wanted()) fmt::print("{}", hw::indented(depth, text));
    }

    void end_draw(std::string_view text, const hw::RegisterState& registers) override {
        if (print_ != Print::nothing && chosen_.value_or(draws_) == draws_) fmt::print("draw {}: {}\n", draws_, text);
        if (chosen_ == draws_++) {
            summary = text;
            state = registers;
        }
    }

    Print print_;
    std::optional<uint32_t> chosen_;
    uint32_t draws_ = 0;
    Capture capture_;
};

void print_state(const Reading& reading, bool raw) {
    fmt::print("state at that draw:\n");
    if (!raw) return fmt::print("{}", describe_state(reading.table(), reading.state));
    for (const auto& [address, word] : reading.state)
        fmt::print("  {:#06x} {:#010x} {}\n", address, word, reading.table().register_name(address));
}

void print_difference(const DecodeRequest& request) {
    const Reading first(request.files[0], Reading::Print::nothing, request.draws.front());
    const Reading second(request.files[1], Reading::Print::nothing, request.draws.back());
    if (&first.table() != &second.table()) throw std::runtime_error("the captures are of different families of chips");
    fmt::print("- {}, draw {}: {}\n+ {}, draw {}: {}\n", request.files[0], request.draws.front(), first.summary,
               request.files[1], request.draws.back(), second.summary);
    std::set<uint32_t> addresses = written_registers(first.table(), first.state);
    addresses.merge(written_registers(second.table(), second.state));
    for (const uint32_t address : addresses) {
        const std::string old_value = first.value_of(address), new_value = second.value_of(address);
        if (old_value != new_value)
            fmt::print("{}\n  - {}\n  + {}\n", first.table().register_name(address), old_value, new_value);
    }
}

}  // namespace

int decode(DecodeRequest request) {
    if (request.files.size() == 2) {
        if (request.draws.empty()) request.draws = {0};
        print_difference(request);
        return 0;
    }
    const auto chosen = request.draws.empty() ? std::nullopt : std::optional(request.draws[0]);
    const Reading reading(request.files[0], request.list ? Reading::Print::summaries : Reading::Print::everything,
                          chosen);
    if (chosen && !request.list) print_state(reading, request.raw);
    return 0;
}

}  // namespace tepui::tools
