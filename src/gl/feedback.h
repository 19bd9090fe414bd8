// Transform feedback.
#pragma once

#include "gl/buffer.h"

namespace tepui::gl {

struct Executable;

class TransformFeedback : public Object {
public:
    using Object::Object;
    ~TransformFeedback() override;

    bool is_active() const { return source != nullptr; }
    bool is_capturing() const { return is_active() && !paused; }
    void end();

    std::array<IndexedBinding, ir::max_feedback_buffers> buffers;
    // From glBeginTransformFeedback to its end.
    std::shared_ptr<Executable> source;
    GLenum mode = GL_POINTS;
    bool paused = false;
    uint64_t room = 0;  // vertices; only ES, where running out is an error, counts them down
    // pipe::Feedback::counter: of the capture that is active, and of the last that ended.
    std::shared_ptr<pipe::Buffer> counter, ended_counter;
};

struct FeedbackState {
    const std::shared_ptr<TransformFeedback> default_object = std::make_shared<TransformFeedback>(0);
    std::shared_ptr<TransformFeedback> object = default_object;
};

// 0 is the default object.
Result<TransformFeedback&> named_feedback(Context& context, GLuint name);
// How many vertices the object's last finished capture wrote. It waits for them.
Result<uint32_t> captured_vertices(Context& context, GLuint name);

}  // namespace tepui::gl
