// Transform feedback.
#pragma once

#include "sim/nvidia/geometry_stage.h"

namespace tepui::sim::nvidia {

class StreamOutput {
public:
    explicit StreamOutput(Machine& machine);

    // Counts it, and writes it if every buffer of its stream has room.
    void capture(const Vertices& vertices, const Primitive& primitive, uint32_t stream);

private:
    struct Target {
        nv::StreamOutBuffer buffer;
        uint32_t stream, stride;
        uint32_t* offset;
        std::vector<uint32_t> attributes;
    };

    Machine& machine_;
    bool enabled_;
    std::vector<Target> targets_;
};

}  // namespace tepui::sim::nvidia
