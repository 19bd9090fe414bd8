// Kernels as machine code. No failure here is an error: the interpreter serves wherever there is no code.
#pragma once

#include <atomic>
#include <memory>

#include "compiler/llvm/protocol.h"

namespace tepui::jit {

// There is at least one item, and `scratch` is aligned to 64 bytes.
using Entry = void (*)(const void* arguments, const void* items, size_t count, void* scratch);

// One kernel's code, which all who asked for the same share. Dropping it cancels a compile that has not begun.
class Code {
public:
    Code(std::string_view name, Bytes request) : name_(name), request_(std::move(request)) {}
    ~Code();

    // Null until it is ready, and for ever if it cannot be made.
    Entry entry() const { return entry_.load(std::memory_order_acquire); }

private:
    friend class Service;
    Result<void> map(const Bytes& image);

    std::string name_;
    Bytes request_;  // until it is served
    std::atomic<Entry> entry_ = nullptr;
    size_t size_ = 0;
    std::atomic<const class Service*> queued_with_ = nullptr;  // which a forked child replaces
    std::atomic<uint64_t> weight_ = 0;
};

// What TEPUI_TIER asks for.
enum class Tier { both, interpret, compile };
Tier chosen_tier();

enum class Urgency { if_cached, background, now };

// Takes what passes::lower_kernel gave. `name` is for profiles.
std::shared_ptr<Code> compile(std::string_view name, const ir::Function& function, const Options& options,
                              Urgency urgency);

// Asks for the code in the background, if nobody has yet. What has lately been urged with most weight comes first.
void urge(const std::shared_ptr<Code>& code, uint64_t weight);

// Tries a small kernel, and says why if no code comes of it.
Result<void> check_available();

}  // namespace tepui::jit
