// Transform feedback. Where each buffer has got to is saved in a report whenever capture stops, and read back into the
// push buffer when it resumes.
#pragma once

#include "gallium/drivers/nouveau/program.h"
#include "gallium/drivers/nouveau/stream.h"
#include "gallium/drm/context.h"

namespace tepui::nouveau {

class Feedback {
public:
    Feedback(Device& device, drm::Context& context, Stream& stream)
        : device_(device), context_(context), stream_(stream) {}

    bool is_active() const { return buffers_ != 0; }
    void start(const pipe::Feedback& feedback, const ir::Program& program);
    void set_layout(const ir::Program& program, const Shader& last_vertex_stage);
    // Whatever reads the buffers must wait for idle after this.
    void stop();

private:
    Device& device_;
    drm::Context& context_;
    Stream& stream_;
    uint32_t buffers_ = 0;
    uint64_t reports_ = 0;
};

}  // namespace tepui::nouveau
