// The data assembler. It collects the vertices that methods name between BEGIN and END, and then draws them.
#pragma once

#include "sim/nvidia/machine.h"

namespace tepui::sim::nvidia {

class Drawer {
public:
    explicit Drawer(Machine& machine) : machine_(machine) {}

    // False if the method is not one of its own.
    bool method(uint32_t address, uint32_t value, bool render_enabled);

private:
    struct Element {
        uint32_t index;
        bool edge;
    };

    void begin(const nv::Begin& how);
    void reserve(uint64_t count) const;
    void add(uint32_t index, bool may_restart);
    void add_array(uint32_t first, uint32_t count);
    void add_indexed(const nv::DrawIndexBuffer& range);
    void draw();
    void draw_primitives(bool provoking_first);
    void draw_patches(bool provoking_first);

    Machine& machine_;
    std::optional<nv::Topology> topology_;
    uint32_t instance_ = 0;
    std::vector<Element> elements_;
    std::vector<uint32_t> restarts_;  // the elements that start a run
};

}  // namespace tepui::sim::nvidia
