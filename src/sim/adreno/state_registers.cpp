#include "sim/adreno/state_registers.h"

#include "hw/table.h"
#include "sim/node/fault.h"

namespace tepui::sim::adreno {

using hw::adreno::table;

StateRegisters::StateRegisters() {
    for (const hw::Layout& layout : table().registers)
        for (uint32_t i = 0; i < layout.count; ++i)
            for (const hw::Field& field : layout.fields)
                hw::put_bits(&known_bits_[layout.number + i * layout.stride], field.low, field.bits, ~uint64_t{0});
}

void StateRegisters::write(uint32_t address, uint32_t value) {
    const uint32_t known = address < count ? known_bits_[address] : 0;
    if (!known) fault("register {:#x} is unknown", address);
    if (value & ~known) fault("{} has the unknown bits {:#x}", table().register_name(address), value & ~known);
    values_[address] = value;
    written_[address] = true;
}

void StateRegisters::never_written(uint32_t address) {
    fault("the result depends on {}, which this submission has not written", table().register_name(address));
}

}  // namespace tepui::sim::adreno
