#include "rig.h"

#include <algorithm>
#include <utility>

#include "compiler/nv50/assembler.h"

namespace tepui::sim::nvidia {
namespace {

constexpr uint64_t buffer_size = 64 << 10, code_offset = 256;

}  // namespace

Rig::Rig() {
    for (uint32_t i = 0; i < chips[0].classes.size(); ++i)
        push(nv::on(static_cast<nv::Subchannel>(i), nv::SetObject::reg),
             std::array{static_cast<uint32_t>(chips[0].classes[i])});
    push(nv::SelectMaxwellTextureHeaders{true});
    push(nv::ComputeProgramRegion{code});
    push(nv::ComputeBindlessTexture{0});
    push(nv::ComputeTexHeaderPool{pools, 15});
    push(nv::ComputeDescriptor{code});
}

uint64_t Rig::allocate(uint8_t kind) {
    const std::shared_ptr<Buffer> buffer = Buffer::create(buffer_size);
    buffer->kind = kind;
    list_.push_back({buffer.get()});
    return *addresses_.place(buffer, uint64_t{1} << 32, uint64_t{1} << 40, buffer_size);
}

void Rig::unlist(uint64_t address) {
    std::erase_if(list_, [&](const BufferUse& use) { return use.buffer == addresses_.find(address)->buffer.get(); });
}

uint32_t* Rig::words(uint64_t address) const {
    const Mapping& mapping = *addresses_.find(address);
    return reinterpret_cast<uint32_t*>(mapping.buffer->data() + (address - mapping.address));
}

void Rig::push(uint32_t method, std::span<const uint32_t> values, nv::PushMode mode) {
    words(commands)[end_++] = nv::PushHeader{method, static_cast<uint32_t>(values.size()), mode}.pack();
    for (const uint32_t value : values) words(commands)[end_++] = value;
}

void Rig::close_entry() {
    entries_.push_back({commands + uint64_t{4} * start_, end_ - start_});
    start_ = end_;
}

void Rig::push_from(uint32_t method, uint64_t address, bool prefetched) {
    words(commands)[end_++] = nv::PushHeader{method, 1, nv::PushMode::increment}.pack();
    close_entry();
    entries_.push_back({address, 1, prefetched});
}

void Rig::load_shader(std::string_view text) {
    const Result<std::vector<uint64_t>> assembled = nv50::assemble(text);
    ASSERT_TRUE(assembled) << assembled.error().message;
    std::memcpy(words(code + code_offset), assembled->data(), std::span(*assembled).size_bytes());
    const nv::LaunchDescriptor launch{.program_offset = code_offset,
                                      .grid_x = 1,
                                      .grid_y = 1,
                                      .grid_z = 1,
                                      .threads_x = 1,
                                      .threads_y = 1,
                                      .threads_z = 1,
                                      .valid_banks = 1,
                                      .l1_configuration = 1,
                                      .registers = 8};
    std::ranges::copy(launch.pack(), words(code));
    std::ranges::copy(nv::LaunchBank{data, 256}.pack(), words(code) + nv::launch_banks_start);
}

void Rig::launch() { push(nv::ComputeLaunch{.schedule = true}); }

testing::AssertionResult Rig::faults_with(std::initializer_list<std::string_view> parts) {
    const std::string fault = submit();
    for (const std::string_view part : parts)
        if (fault.find(part) == std::string::npos)
            return testing::AssertionFailure() << "the fault is '" << fault << "'";
    return testing::AssertionSuccess();
}

std::string Rig::submit() {
    close_entry();
    try {
        channel_->run(addresses_.view(list_), std::exchange(entries_, {}), 0b11111);
        return {};
    } catch (const Fault& caught) {
        return (caught.hang ? "hang: " : "") + caught.message;
    }
}

}  // namespace tepui::sim::nvidia
