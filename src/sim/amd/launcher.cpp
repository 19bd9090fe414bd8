#include "sim/amd/launcher.h"

#include "hw/amd/instruction.h"
#include "sim/amd/machine.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {

using namespace hw::amd;

namespace {

constexpr uint32_t lds_granule = 512, scratch_granule = 1024;

Unit unit_of(Stage stage) {
    return stage == Stage::pixel     ? Unit::pixel_shader
           : stage == Stage::compute ? Unit::compute_shader
                                     : Unit::vertex_shader;
}

}  // namespace

template <class Resources1, class Resources2>
void Program::read_resources(const Machine& machine, uint32_t user_data_register) {
    const RegisterFile& registers = machine.registers;
    const auto first = registers.get<Resources1>();
    const auto second = registers.get<Resources2>();
    launch.vgprs = 4 * (first.vgprs + 1);
    launch.sgprs = align_up(8 * (first.sgprs + 1), 16);
    launch.float_mode = first.float_mode;
    launch.dx10_clamp = first.dx10_clamp;
    launch.ieee_mode = first.ieee_mode;
    if constexpr (requires { second.lds_size; }) launch.lds_bytes = lds_granule * second.lds_size;
    if (launch.lds_bytes > 0x10000) fault("{} asks for {} bytes of LDS", Resources2::layout_name, launch.lds_bytes);

    user_count_ = second.user_sgpr;
    if constexpr (requires { second.user_sgpr_msb; }) user_count_ += 32 * second.user_sgpr_msb;
    if (user_count_ > (stage == Stage::compute ? ComputeUserData::reg_count : user_data_.size()))
        fault("{} asks for {} user SGPRs", Resources2::layout_name, user_count_);
    for (uint32_t i = 0; i < user_count_; ++i) {
        if (!registers.is_written(user_data_register + i)) continue;
        user_data_[i] = registers.read(user_data_register + i);
        user_written_ |= 1U << i;
    }

    has_scratch_ = second.scratch_en;
    if (!has_scratch_) return;
    const auto ring =
        SpiTmpringSize::unpack(registers.read(stage == Stage::compute ? ComputeTmpringSize::reg : SpiTmpringSize::reg));
    scratch_waves_ = ring.wavesize > 0 ? ring.waves : 0;
    scratch_wave_bytes_ = scratch_granule * ring.wavesize;
}

Program::Program(const Machine& machine, Stage which) : stage(which) {
    const RegisterFile& registers = machine.registers;
    switch (stage) {
    case Stage::vertex:
        launch.address = registers.address<SpiShaderPgmLoVs, SpiShaderPgmHiVs>();
        read_resources<SpiShaderPgmRsrc1Vs, SpiShaderPgmRsrc2Vs>(machine, SpiShaderUserDataVs::reg);
        break;
    case Stage::hull:
        launch.address = registers.address<SpiShaderPgmLoLs, SpiShaderPgmHiLs>();
        read_resources<SpiShaderPgmRsrc1Hs, SpiShaderPgmRsrc2Hs>(machine, SpiShaderUserDataLs::reg);
        break;
    case Stage::geometry:
        launch.address = registers.address<SpiShaderPgmLoEs, SpiShaderPgmHiEs>();
        read_resources<SpiShaderPgmRsrc1Gs, SpiShaderPgmRsrc2Gs>(machine, SpiShaderUserDataEs::reg);
        break;
    case Stage::pixel:
        launch.address = registers.address<SpiShaderPgmLoPs, SpiShaderPgmHiPs>();
        read_resources<SpiShaderPgmRsrc1Ps, SpiShaderPgmRsrc2Ps>(machine, SpiShaderUserDataPs::reg);
        break;
    case Stage::compute:
        launch.address = registers.address<ComputePgmLo, ComputePgmHi>();
        read_resources<ComputePgmRsrc1, ComputePgmRsrc2>(machine, ComputeUserData::reg);
        break;
    }
}

unsigned Program::load_user_data(WaveSetup wave, unsigned first) const {
    for (const unsigned i : SetBits(user_written_)) wave.set_sgpr(first + i, user_data_[i]);
    return first + user_count_;
}

void Program::load_scratch_offset(WaveSetup wave, unsigned sgpr, unsigned wave_index) const {
    if (!has_scratch_) return;
    if (wave_index >= scratch_waves_) hang("a wave waits for scratch memory, as TMPRING_SIZE has too little");
    // From the ring's end, so that a ring smaller than the register says is noticed.
    wave.set_sgpr(sgpr, (scratch_waves_ - 1 - wave_index) * scratch_wave_bytes_);
}

void Program::load_merged_sgprs(WaveSetup wave, unsigned wave_index, const RegisterFile& registers,
                                uint32_t address_register) const {
    constexpr unsigned scratch_sgpr = 5, first_user_sgpr = 8;
    for (unsigned i = 0; i < 2; ++i)
        if (registers.is_written(address_register + i)) wave.set_sgpr(i, registers.read(address_register + i));
    load_scratch_offset(wave, scratch_sgpr, wave_index);
    load_user_data(wave, first_user_sgpr);
}

void WaveListener::on_export(unsigned /*wave*/, const Export& data) {
    fault("this stage cannot export to target {}", data.target);
}

void WaveListener::on_message(unsigned /*wave*/, uint16_t message, uint32_t /*m0*/, uint64_t /*exec*/) {
    fault("this stage cannot send message {:#x}", message);
}

Launcher::Launcher(Machine& machine) : machine_(machine), unit_(*this, machine.chip.address_config()) {}

void Launcher::begin(const Program& program, unsigned waves, WaveListener& listener) {
    stage_ = program.stage;
    listener_ = &listener;
    stores_start_ = stores_end_ = 0;
    if (stage_ == Stage::hull) patch_pages_.clear();
    unit_.begin(program.launch, waves);
}

void Launcher::run() {
    static constexpr const char* names[] = {"vertex shader", "hull shader", "geometry shader", "pixel shader",
                                            "compute shader"};
    locate([&] { unit_.run(); }, [&] { return std::string(names[static_cast<unsigned>(stage_)]); });
    record_stores();
}

void Launcher::record_stores() {
    machine_.caches.write(unit_of(stage_), stores_start_, stores_end_ - stores_start_);
    stores_start_ = stores_end_ = 0;
}

// The vertex grouper orders loads from the rings between stages. No register says where they are, but a copy shader
// reads nothing else, and a domain shader's ring is where the hull shader has just stored.
bool Launcher::is_in_ring(uint64_t address) const {
    if (stage_ >= Stage::pixel) return false;
    const auto stages = machine_.registers.get<VgtShaderStagesEn>();
    return (stage_ == Stage::vertex && stages.gs_en) || (stages.hs_en && patch_pages_.contains(address / page_size));
}

uint8_t* Launcher::access(uint64_t address, uint64_t size, MemoryAccess how) {
    if (how.writes) {
        std::byte* data = machine_.memory->writable(address, size);
        machine_.caches.read(Unit::store_or_atomic, address, size);
        if (address != stores_end_) {
            record_stores();
            stores_start_ = address;
        }
        stores_end_ = address + size;
        if (stage_ == Stage::hull) patch_pages_.insert(address / page_size);
        return reinterpret_cast<uint8_t*>(data);
    }
    if (stores_end_ != 0) record_stores();
    const Unit unit = how.path == MemoryPath::instruction   ? Unit::instruction_cache
                      : how.coherent && is_in_ring(address) ? Unit::store_or_atomic
                      : how.coherent                        ? Unit::coherent_load
                      : how.path == MemoryPath::scalar      ? Unit::scalar_cache
                                                            : unit_of(stage_);
    const std::byte* data = machine_.memory->readable(address, size);
    machine_.caches.read(unit, address, size);
    return reinterpret_cast<uint8_t*>(const_cast<std::byte*>(data));
}

void Launcher::receive_message(unsigned wave, uint16_t message, uint32_t m0, uint64_t exec) {
    if ((message & message::kind_mask) != message::interrupt) listener_->on_message(wave, message, m0, exec);
}

uint64_t Launcher::border_colors() {
    return stage_ == Stage::compute ? machine_.registers.address<TaCsBcBaseAddr, TaCsBcBaseAddrHi>()
                                    : machine_.registers.address<TaBcBaseAddr, TaBcBaseAddrHi>();
}

}  // namespace tepui::sim::amd
