// The classes that move memory: inline uploads, the copy engine, and the 2D engine's scaled copies.
#pragma once

#include "sim/nvidia/machine.h"

namespace tepui::sim::nvidia {

class Uploader {
public:
    explicit Uploader(Machine& machine) : machine_(machine) {}

    void launch(const nv::UploadLaunch& how);
    void receive(uint32_t word);
    bool is_waiting() const { return left_ > 0; }

private:
    Machine& machine_;
    uint64_t address_ = 0;
    uint32_t left_ = 0;
};

void copy(Machine& machine, const nv::CopyLaunch& how);
void blit(Machine& machine);

}  // namespace tepui::sim::nvidia
