#include "sim/amd/shader/step.h"

#include <algorithm>

#include "sim/node/fault.h"

namespace tepui::sim::amd {

using namespace hw::amd;

namespace {

Handler handler_of(Opcode opcode) {
    if (const Handler handler = cross_lane_handler(opcode)) return handler;
    switch (const Encoding encoding = info(opcode).encoding) {
    case Encoding::sopp: return run_program_control;
    case Encoding::smem: return run_scalar_memory;
    case Encoding::vintrp: return run_interpolation;
    case Encoding::ds: return run_lds;
    case Encoding::mubuf:
    case Encoding::mtbuf: return run_buffer;
    case Encoding::mimg: return run_image;
    case Encoding::flat:
    case Encoding::global:
    case Encoding::scratch: return run_flat;
    case Encoding::exp: return run_export;
    default: return is_salu(encoding) ? run_scalar_alu : run_vector_alu;
    }
}

}  // namespace

Step::Step(const Instruction& instruction, uint64_t address)
    : Instruction(instruction),
      row(info(opcode)),
      address(address),
      end(address + 4 * size_in_dwords(instruction)),
      run(handler_of(opcode)),
      footprint(instruction) {
    if (const char* why = why_invalid(instruction)) fault("{}", why);
    if (mods.gds || mods.lds || mods.tfe || mods.lwe) fault("GDS, loads into LDS and sparse images are not simulated");
    if (run == run_vector_alu) operation = VectorOperation(instruction);
    for (const auto* ranges : {&footprint.reads, &footprint.writes}) {
        for (const RegisterRange range : *ranges) {
            if (is_vgpr(range.first)) vgprs_needed = std::max<uint16_t>(vgprs_needed, range.end() - reg::vgpr0);
            if (range.first < reg::sgpr_count) sgprs_needed = std::max<uint16_t>(sgprs_needed, range.end());
        }
    }
}

}  // namespace tepui::sim::amd
