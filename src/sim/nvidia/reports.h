// Semaphores and counters that the 3D class writes to memory, and the conditions that read them.
#pragma once

#include "sim/nvidia/machine.h"

namespace tepui::sim::nvidia {

void write_report(Machine& machine, const nv::ReportSemaphore& report);
void clear_counter(Machine& machine, nv::ClearedCounter counter);
bool condition_holds(const Machine& machine, nv::RenderMode mode, uint64_t address);

}  // namespace tepui::sim::nvidia
