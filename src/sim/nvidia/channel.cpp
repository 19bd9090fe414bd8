#include "sim/nvidia/channel.h"

#include <algorithm>
#include <utility>

#include "hw/table.h"
#include "sim/nvidia/compute.h"
#include "sim/nvidia/reports.h"
#include "sim/nvidia/targets.h"

namespace tepui::sim::nvidia {
namespace {

using nv::last_of;

constexpr uint32_t macro_budget = 1 << 26;

std::string name_of(uint32_t method) { return nv::table().register_name(nv::table_address(method)); }

uint32_t shader_caches(uint32_t value) {
    const auto caches = nv::InvalidateShaderCaches::unpack(value);
    return (caches.instruction ? step::instructions : 0) | (caches.constant ? step::constants : 0);
}

}  // namespace

Channel::Channel(const Chip& chip)
    : machine_(chip), macros_(*this, macro_budget), drawer_(machine_), uploader_(machine_) {}

void Channel::call_method(uint32_t method, uint32_t value) {
    locate([&] { class_method(method, value); }, [&] { return name_of(method); });
}

void Channel::run(const Memory& memory, std::span<const PushEntry> entries, uint32_t objects) {
    machine_.memory = &memory;
    objects_ = objects;
    nv::PushReader reader;
    for (const PushEntry& entry : entries) {
        const uint64_t size = uint64_t{4} * entry.dwords;
        std::vector<uint32_t> words(entry.dwords);
        std::copy_n(machine_.readable(entry.prefetched ? Unit::prefetch : Unit::host, entry.address, size), size,
                    reinterpret_cast<std::byte*>(words.data()));
        for (uint32_t i = 0; i < entry.dwords; ++i) {
            const uint64_t address = entry.address + uint64_t{4} * i;
            const auto call = [&](uint32_t method, uint32_t value) {
                locate([&] { receive(method, value); },
                       [&] { return fmt::format("{} = {:#x} at {:#x}", name_of(method), value, address); });
            };
            if (!reader.read(words[i], call)) fault("{:#010x} at {:#x} is no header of a method", words[i], address);
        }
    }
    if (reader.values_owed() > 0) fault("the submission ends {} values short of its last header", reader.values_owed());
    // The kernel's fence waits for idle, and invalidates nothing.
    machine_.caches.pass(step::idle | step::host_wait | step::submission);
    releases_.clear();
}

void Channel::receive(uint32_t method, uint32_t value) {
    if ((method & nv::method_mask) < nv::first_class_method) return host_method(method, value);
    if (nv::index_in<nv::CallMacroData>(method) < nv::CallMacroData::reg_count) return macros_.resume(value);
    if (macros_.is_waiting()) hang("a macro still waits for a parameter");

    const nv::Subchannel subchannel = nv::subchannel_of(method);
    if (!(bound_ >> static_cast<unsigned>(subchannel) & 1)) fault("no SET_OBJECT has given its subchannel a class");
    // The GPU finishes the work of one class before it turns to another.
    if (std::exchange(current_, subchannel) != subchannel) machine_.caches.pass(step::idle);

    if (const uint32_t macro = nv::index_in<nv::CallMacro>(method); macro < nv::CallMacro::reg_count)
        return macros_.start(macro, value);
    class_method(method, value);
}

void Channel::host_method(uint32_t method, uint32_t value) {
    const uint32_t address = nv::table_address(method);
    machine_.methods.write(address, value);
    if (address == nv::SetReference::reg) return machine_.caches.pass(step::idle | step::host_wait);
    if (address == nv::SetObject::reg && nv::subchannel_of(method) != nv::Subchannel::software) {
        const auto index = static_cast<unsigned>(nv::subchannel_of(method));
        if (!(objects_ >> index & 1) || machine_.chip.classes[index] != static_cast<int32_t>(value))
            fault("the channel has no object of this class for subchannel {}", index);
        bound_ |= 1U << index;
    }
    if (address != last_of<nv::HostSemaphore>) return;

    const auto semaphore = machine_.methods.get<nv::HostSemaphore>();
    const bool exactly = semaphore.operation == nv::HostOperation::acquire_equal;
    if (!exactly && semaphore.operation != nv::HostOperation::acquire_at_least) fault("the operation is not simulated");
    const auto ahead = static_cast<int32_t>(machine_.memory->read<uint32_t>(semaphore.address) - semaphore.payload);
    if (exactly ? ahead != 0 : ahead < 0) hang("nothing will release the semaphore at {:#x}", semaphore.address);
    if (std::ranges::count(releases_, semaphore.address)) machine_.caches.pass(step::idle | step::host_wait);
}

void Channel::class_method(uint32_t method, uint32_t value) {
    const uint32_t address = nv::table_address(method);
    machine_.methods.write(address, value);
    if (address == nv::UploadData::reg) return uploader_.receive(value);
    if (uploader_.is_waiting()) fault("it interrupts an inline upload");
    if (constant_method(address, value) || cache_method(address, value)) return;
    if (!drawer_.method(address, value, draws_)) action(address, value);
    machine_.caches.end_work();
}

// Whichever line an invalidation names, all of the cache counts as fresh.
bool Channel::cache_method(uint32_t address, uint32_t value) {
    uint32_t steps = step::idle;
    switch (address) {
    case nv::WaitForIdle::reg: break;
    case nv::InvalidateShaderCaches::reg: steps |= shader_caches(value); break;
    case nv::InvalidateShaderCachesNoWfi::reg:
    case nv::ComputeInvalidateShaderCachesNoWfi::reg: steps = shader_caches(value); break;
    case nv::InvalidateTextureDataCacheNoWfi::reg: steps = step::textures; break;
    case nv::InvalidateTextureDataCache::reg:
    case nv::ComputeInvalidateTextureDataCache::reg: steps |= step::textures; break;
    case nv::InvalidateSamplerCache::reg:
    case nv::ComputeInvalidateSamplerCache::reg: steps |= step::samplers; break;
    // Texels are cached by their header. For a new one, Mesa invalidates nothing else.
    case nv::InvalidateTextureHeaderCache::reg:
    case nv::ComputeInvalidateTextureHeaderCache::reg: steps |= step::headers | step::textures; break;
    default: return false;
    }
    machine_.caches.pass(steps);
    return true;
}

// These loads go down the pipeline in order with draws, and through the constant cache.
bool Channel::constant_method(uint32_t address, uint32_t value) {
    const auto selected = [&] {
        const auto buffer = machine_.methods.get<nv::ConstantBufferSelector>();
        if (buffer.address % 256 != 0 || buffer.size % 16 != 0 || buffer.size > 0x10000)
            fault("a constant buffer starts at a multiple of 256, and has at most 4,096 whole vectors");
        return ConstantBank{buffer.address, buffer.size};
    };
    if (address == nv::LoadConstantBufferOffset::reg) {
        constant_offset_ = value;
    } else if (nv::index_in<nv::LoadConstantBuffer>(address) < nv::LoadConstantBuffer::reg_count) {
        const ConstantBank buffer = selected();
        if (constant_offset_ >= buffer.size) fault("it loads past the {} bytes of the selected buffer", buffer.size);
        std::memcpy(machine_.inline_destination(buffer.address + constant_offset_, 4), &value, 4);
        constant_offset_ += 4;
    } else if (const uint32_t group = nv::index_in<nv::BindGroupConstantBuffer>(address);
               group < nv::BindGroupConstantBuffer::reg_count) {
        const auto binding = nv::BindGroupConstantBuffer::unpack(value);
        ConstantBanks& banks = machine_.bind_groups[group];
        if (binding.bank >= banks.size()) fault("there is no constant bank {}", binding.bank);
        banks[binding.bank] = binding.valid ? std::optional(selected()) : std::nullopt;
    } else {
        return false;
    }
    return true;
}

void Channel::action(uint32_t address, uint32_t value) {
    const MethodState& methods = machine_.methods;
    const auto condition = [&]<class Address>(Address) {
        const auto mode = static_cast<nv::RenderMode>(value);
        if (mode <= nv::RenderMode::always) return mode == nv::RenderMode::always;
        return condition_holds(machine_, mode, methods.get<Address>().address);
    };
    switch (address) {
    case nv::MacroCodePointer::reg: code_pointer_ = value; return;
    case nv::MacroCode::reg: return macros_.load_code(code_pointer_++, value);
    case nv::MacroStartPointer::reg: start_pointer_ = value; return;
    case nv::MacroStart::reg: return macros_.set_start(start_pointer_++, value);
    case nv::RenderEnable::reg: draws_ = condition(nv::RenderEnableAddress{}); return;
    case nv::ComputeRenderEnable::reg: dispatches_ = condition(nv::ComputeRenderEnableAddress{}); return;
    case nv::BlitRenderEnable::reg: blits_ = condition(nv::BlitRenderEnableAddress{}); return;
    case nv::ClearSurface::reg: return draws_ ? clear(machine_, nv::ClearSurface::unpack(value)) : void();
    case nv::ComputeLaunch::reg:
        return dispatches_ && nv::ComputeLaunch::unpack(value).schedule ? dispatch(machine_) : void();
    case last_of<nv::BlitPixels>: return blits_ ? blit(machine_) : void();
    case nv::CopyLaunch::reg: return copy(machine_, nv::CopyLaunch::unpack(value));
    case nv::UploadLaunch::reg: return uploader_.launch(nv::UploadLaunch::unpack(value));
    case nv::ClearReportValue::reg: return clear_counter(machine_, nv::ClearReportValue::unpack(value).counter);
    case last_of<nv::ReportSemaphore>:
        releases_.push_back(methods.get<nv::ReportSemaphore>().address);
        return write_report(machine_, methods.get<nv::ReportSemaphore>());
    default:
        if (const uint32_t buffer = nv::index_in<nv::StreamOutWritePointer>(address); buffer < 4)
            machine_.stream_offsets[buffer] = value;
    }
}

}  // namespace tepui::sim::nvidia
