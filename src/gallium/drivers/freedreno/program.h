// A linked program, and the machine code and packets that it has for each state.
#pragma once

#include "gallium/auxiliary/variant_cache.h"
#include "gallium/drivers/freedreno/clamp.h"
#include "gallium/drivers/freedreno/code.h"
#include "gallium/drivers/freedreno/device.h"
#include "gallium/drivers/freedreno/stages.h"
#include "gallium/drm/program.h"

namespace tepui::freedreno {

// The words of a double from the fifth on are fetched as this attribute plus its own number.
constexpr uint32_t upper_attributes = ir::max_attributes;

// The components of each attribute that is made of doubles, or zero.
using Doubles = std::array<uint8_t, ir::max_attributes>;

// All that a pipeline depends on. State that the program cannot notice is left at its default.
struct PipelineKey {
    Clamps vertex_clamps, geometry_clamps, fragment_clamps;  // the last are a compute shader's too
    Doubles doubles{};
    ir3::FragmentKey fragment;
    uint8_t clip_distances = 0;
    bool point_size = false, layer = false, point_coordinate_flipped = false;
    bool binning = false;  // positions alone
    std::array<uint8_t, 3> unused{};
};

struct Pipeline {
    ir::PerStage<const ir3::Binary*> binaries{};
    uint32_t vertex_words = 0;
    uint32_t fetches = 0;  // a mask of the attributes that VFD_FETCH_INSTR has, in order

    drm::MemoryRef memory;  // holds the code and the state
    PrivateMemory private_memory;
    Snippet state;
    std::vector<uint32_t> feedback_state;  // packets, if the program captures anything
};

// Safe to use from any thread.
class Program final : public drm::Program {
public:
    using drm::Program::Program;

    // What stands in for it where triangles are drawn in this mode, and have edge flags. Else null.
    const std::shared_ptr<Program>& with_edge_flags(pipe::FillMode mode) const;

    const Pipeline& pipeline(Device& device, const PipelineKey& key) const;

private:
    const Code& vertex_code(const Device& device, const PipelineKey& key, const ir3::Binary* fragment) const;
    const Code& last_code(const Device& device, const PipelineKey& key) const;
    template <class Key, class Compile>
    const Code& find_code(const Device& device, const Key& key, Compile compile) const;

    mutable aux::VariantCache<std::shared_ptr<Program>> outlines_;
    mutable aux::VariantCache<Code> codes_;
    mutable aux::VariantCache<Pipeline> pipelines_;
};

inline const Program& own(const pipe::Program& program) { return static_cast<const Program&>(program); }

// In pipeline.cpp. Gives a pipeline that has its binaries all the rest.
void build_pipeline(Pipeline& pipeline, Device& device, const Program& program, const PipelineKey& key);

}  // namespace tepui::freedreno
