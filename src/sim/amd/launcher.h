// The shader processor input: starts a stage's waves, and connects them to memory and to whoever takes their exports.
#pragma once

#include <set>

#include "sim/amd/caches.h"
#include "sim/amd/shader/compute_unit.h"

namespace tepui::sim::amd {

class RegisterFile;
struct Machine;

// The hardware's stages: `hull` is the merged LS and HS, `geometry` the merged ES and GS, and `vertex` may be a
// geometry shader's copy shader.
enum class Stage : uint8_t { vertex, hull, geometry, pixel, compute };

// What a stage's registers say of its program.
struct Program {
    Program(const Machine& machine, Stage stage);

    // Sets the user SGPRs from `first` on, and returns the next. Those whose register was never written stay so.
    unsigned load_user_data(WaveSetup wave, unsigned first = 0) const;
    // Sets an SGPR to the wave's offset in the scratch ring, if the program asks for it.
    void load_scratch_offset(WaveSetup wave, unsigned sgpr, unsigned wave_index) const;
    // Sets what the merged stages have alike: the address in two registers, the scratch offset and the user SGPRs.
    void load_merged_sgprs(WaveSetup wave, unsigned wave_index, const RegisterFile& registers,
                           uint32_t address_register) const;

    Stage stage;
    Launch launch;

private:
    template <class Resources1, class Resources2>
    void read_resources(const Machine& machine, uint32_t user_data_register);

    std::array<uint32_t, 32> user_data_{};
    uint32_t user_count_ = 0, user_written_ = 0;
    bool has_scratch_ = false;
    uint32_t scratch_waves_ = 0, scratch_wave_bytes_ = 0;
};

// Each faults, unless a stage overrides it.
class WaveListener {
public:
    virtual void on_export(unsigned wave, const Export& data);
    virtual void on_message(unsigned wave, uint16_t message, uint32_t m0, uint64_t exec);

protected:
    ~WaveListener() = default;
};

class Launcher final : ShaderBus {
public:
    explicit Launcher(Machine& machine);

    void begin(const Program& program, unsigned waves, WaveListener& listener);
    WaveSetup wave(unsigned index) { return unit_.wave(index); }
    void run();
    void forget_code() { unit_.forget_code(); }

private:
    uint8_t* access(uint64_t address, uint64_t size, MemoryAccess how) override;
    void receive_export(unsigned wave, const Export& data) override { listener_->on_export(wave, data); }
    void receive_message(unsigned wave, uint16_t message, uint32_t m0, uint64_t exec) override;
    uint64_t border_colors() override;
    void record_stores();
    bool is_in_ring(uint64_t address) const;

    Machine& machine_;
    ComputeUnit unit_;
    Stage stage_{};
    WaveListener* listener_ = nullptr;
    uint64_t stores_start_ = 0, stores_end_ = 0;  // neighbouring stores, which the caches have yet to hear of
    std::set<uint64_t> patch_pages_;              // that the last group of the hull shader stored to
};

constexpr uint64_t first_lanes(size_t count) { return hw::bit_mask(count < wave_size ? count : wave_size); }

}  // namespace tepui::sim::amd
