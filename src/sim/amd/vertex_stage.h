// The hardware VS: gathers primitives until their vertices fill a wave, runs it, and passes them on to set-up.
#pragma once

#include "sim/amd/setup.h"

namespace tepui::sim::amd {

struct InputPrimitive {
    Primitive shape;  // of vertex IDs
    uint32_t instance = 0, id = 0;
    unsigned stream = 0;
    // From the tessellator: the vertex IDs index these, and the patch is numbered within its group.
    std::span<const std::array<float, 2>> domain;
    uint32_t patch = 0;
};

class PrimitiveSink {
public:
    virtual void add(const InputPrimitive& primitive) = 0;
    // Runs the vertices that wait.
    virtual void flush() = 0;
    // And all later stages too.
    virtual void finish() = 0;

protected:
    ~PrimitiveSink() = default;
};

// The vertices of a wave or a subgroup.
class VertexList {
public:
    // Its place, which with `reuse` may be that of an equal vertex.
    uint32_t add(uint32_t vertex, const InputPrimitive& primitive, bool reuse);
    size_t size() const { return vertices_.size(); }
    void clear() { vertices_.clear(); }
    // For the vertices from `start` on: the ID, the instance by its step rate, the primitive, and the instance. A
    // domain shader gets u, v, the patch within its group, and the primitive.
    void load_vgprs(const RegisterFile& registers, WaveSetup wave, size_t start, unsigned first_vgpr,
                    unsigned count) const;

private:
    struct Entry {
        uint32_t vertex, instance, primitive;
        std::optional<std::array<uint32_t, 3>> domain;
    };

    std::vector<Entry> vertices_;
};

class VertexStage final : public PrimitiveSink, WaveListener {
public:
    VertexStage(Machine& machine, bool rectangles);

    void add(const InputPrimitive& primitive) override;
    void flush() override;
    void finish() override;

private:
    unsigned load_streamout(WaveSetup wave, unsigned sgpr);
    void on_export(unsigned wave, const Export& data) override;

    Machine& machine_;
    Program program_;
    bool copies_, has_primitive_ids_;
    unsigned position_count_ = 0, parameter_count_;
    unsigned stream_ = 0;
    bool streams_out_;
    VertexList vertices_;
    std::vector<Primitive> primitives_;  // of lanes
    VertexOutputs outputs_;
    unsigned positions_exported_ = 0;  // a mask
    bool done_ = false;
    std::optional<Setup> setup_;  // unless rasterisation is off
};

}  // namespace tepui::sim::amd
