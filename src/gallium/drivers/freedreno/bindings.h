// Binds what a pipeline's shaders read and write. Each function puts the memory in the batch, and returns the packets.
#pragma once

#include "gallium/drivers/freedreno/descriptors.h"
#include "gallium/drivers/freedreno/encoder.h"
#include "gallium/drivers/freedreno/program.h"
#include "gallium/drm/context.h"

namespace tepui::freedreno {

// A stage of a pipeline, with the tables that it indexes.
struct BoundStage {
    Stage stage;
    const ir3::Binary* binary;
    const aux::StageInfo* info;
    const pipe::Bindings* bindings;
};

class BoundStages {
public:
    BoundStages() = default;
    BoundStages(const Pipeline& pipeline, const Program& program, const ir::PerStage<pipe::Bindings>& bindings);
    BoundStages(const Pipeline& pipeline, const Program& program, const pipe::Bindings& compute);

    // In the order of the table of storage buffers and images, which the stages share.
    const BoundStage* begin() const { return stages_.data(); }
    const BoundStage* end() const { return begin() + count_; }

private:
    std::array<BoundStage, 3> stages_{};
    size_t count_ = 0;
};

class Binder {
public:
    Binder(drm::Context& context, Encoder& encoder) : context_(context), encoder_(encoder) {}

    Snippet constants(const BoundStages& stages);
    Snippet uniform_buffers(const BoundStages& stages);
    Snippet textures(const BoundStages& stages);
    Snippet storage(const BoundStages& stages);
    Snippet attributes(const Pipeline& pipeline, std::span<const pipe::VertexAttribute> attributes);

private:
    Extent use(const pipe::BufferRange& range, drm::Use how);
    ViewWords use(const pipe::TextureView& view, const aux::TextureShape& shape, bool storage, drm::Use how);

    drm::Context& context_;
    Encoder& encoder_;
};

}  // namespace tepui::freedreno
