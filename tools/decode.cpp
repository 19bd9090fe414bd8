#include <fmt/core.h>

#include <ranges>
#include <set>
#include <stdexcept>

#include "commands.h"
#include "hw/adreno/decoder.h"
#include "hw/amd/decoder.h"
#include "hw/nvidia/decoder.h"
#include "simulators.h"

namespace tepui::tools {
namespace {

template <class T>
T or_throw(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return result.take();
}

std::unique_ptr<hw::CaptureDecoder> make_decoder(std::string_view vendor) {
    if (vendor == "adreno") return hw::adreno::make_decoder();
    if (vendor == "amd") return hw::amd::make_decoder();
    if (vendor == "nvidia") return hw::nvidia::make_decoder();
    return nullptr;
}

// Reads a capture, prints the part that was asked for, and keeps the state at one draw.
class Reading : hw::Listing {
public:
    enum class Print { nothing, summaries, everything };

    // With a `chosen` draw, only the lines since the draw before it are printed.
    Reading(const std::string& path, Print print, std::optional<uint32_t> chosen) : print_(print), chosen_(chosen) {
        hw::CaptureReader reader = or_throw(hw::CaptureReader::open(path));
        const Simulator* simulator = find_simulator(reader.chip());
        if (simulator) decoder_ = make_decoder(simulator->vendor);
        if (!decoder_)
            throw std::runtime_error(fmt::format("{} is of a chip that this build lacks: {:?}", path, reader.chip()));

        for (size_t number = 0; const auto submission = or_throw(reader.next()); ++number) {
            if (wanted())
                fmt::print("submission {} to {}, with {} buffers\n", number, reader.chip(), submission->buffers.size());
            decoder_->decode(*submission, *this);
            if (chosen_ && draws_ > *chosen_) return;
        }
        if (chosen_) throw std::runtime_error(fmt::format("{} has {} draws, numbered from 0", path, draws_));
    }

    const hw::Table& table() const { return decoder_->registers(); }

    std::string summary;
    hw::RegisterState state;

private:
    bool wanted() const override { return print_ == Print::everything && chosen_.value_or(draws_) == draws_; }

    void print(unsigned depth, std::string_view text) override {
        if (!wanted()) return;
        if (text.ends_with('\n')) text.remove_suffix(1);
        for (const auto line : std::views::split(text, '\n'))
            fmt::print("{:{}}{}\n", "", 2 * depth + 2, std::string_view(line.begin(), line.end()));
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
    std::unique_ptr<hw::CaptureDecoder> decoder_;
};

// The addresses of the registers that have been written: of one with several dwords, the first.
std::set<uint32_t> written_registers(const Reading& reading) {
    std::set<uint32_t> addresses;
    for (const auto& [address, value] : reading.state) {
        const auto word = reading.table().find_register(address);
        addresses.insert(address - (word ? word->dword : 0));
    }
    return addresses;
}

std::string value_of(const Reading& reading, uint32_t address) {
    const auto word = reading.table().find_register(address);
    std::vector<uint32_t> words(word ? word->layout->dwords : 1);
    const auto first = reading.state.lower_bound(address), end = reading.state.lower_bound(address + words.size());
    if (first == end) return "never written";
    for (auto each = first; each != end; ++each) words[each->first - address] = each->second;
    return word ? hw::describe(*word->layout, words) : fmt::format("{:#x}", words[0]);
}

void print_state(const Reading& reading) {
    fmt::print("state at that draw:\n");
    for (const uint32_t address : written_registers(reading))
        fmt::print("  {}: {}\n", reading.table().register_name(address), value_of(reading, address));
}

void print_difference(const DecodeRequest& request) {
    const Reading first(request.files[0], Reading::Print::nothing, request.draws.front());
    const Reading second(request.files[1], Reading::Print::nothing, request.draws.back());
    if (&first.table() != &second.table()) throw std::runtime_error("the captures are of different families of chips");
    fmt::print("- {}, draw {}: {}\n+ {}, draw {}: {}\n", request.files[0], request.draws.front(), first.summary,
               request.files[1], request.draws.back(), second.summary);
    std::set<uint32_t> addresses = written_registers(first);
    addresses.merge(written_registers(second));
    for (const uint32_t address : addresses) {
        const std::string old_value = value_of(first, address), new_value = value_of(second, address);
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
    if (chosen && !request.list) print_state(reading);
    return 0;
}

}  // namespace tepui::tools
