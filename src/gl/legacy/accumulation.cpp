#include "gl/legacy/accumulation.h"

#include <algorithm>
#include <cstring>

#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/rectangles.h"
#include "gl/legacy/render_mode.h"
#include "gl/render_state.h"

namespace tepui::gl {
namespace legacy {
namespace {

bool has_buffer(const Context& context) { return context.framebuffers->draw->window != nullptr; }

// The part of the buffer that passes the scissor test.
class Area final : public PixelSource {
public:
    Area(Profile& profile, const pipe::Framebuffer& target, float returned_scale = 1)
        : rect(scissored(*profile.context.state, target).value_or(pipe::Rect{})),
          buffer_(made(profile.accumulation)),
          scale_(returned_scale) {
        if (buffer_.width != target.width || buffer_.height != target.height)
            buffer_ = {target.width, target.height, std::vector<Vec4>(size_t{target.width} * target.height)};
    }

    std::span<Vec4> row(int32_t y) const {
        return std::span(buffer_.pixels).subspan(size_t{buffer_.width} * (rect.y + y) + rect.x, rect.width);
    }

    void scale_and_add(float scale, const Vec4& addend) const {
        for (int32_t y = 0; y < rect.height; ++y)
            for (Vec4& pixel : row(y))
                for (size_t i = 0; i < 4; ++i) pixel[i] = (scale != 0 ? pixel[i] * scale : 0) + addend[i];
    }

    void add(Context& context, const Image& image, float weight) const {
        const std::optional<Clipped> inside = clip({{rect.x, rect.y, 0}, {rect.width, rect.height, 1}}, image.size);
        if (!inside) return;
        const MappedImage mapped(context, image, inside->inside, pipe::Access::read);
        const RowConverter convert(format_info(Format::rgba32_float), image.texel_info(),
                                   image.format->sampling_swizzle());
        std::vector<Vec4> colors(inside->inside.size[0]);
        for (int32_t y = 0; y < inside->inside.size[1]; ++y) {
            convert(reinterpret_cast<std::byte*>(colors.data()), row_of(mapped.pixels(), y), colors.size());
            for (size_t x = 0; x < colors.size(); ++x)
                for (size_t i = 0; i < 4; ++i) row(y)[x][i] += weight * colors[x][i];
        }
    }

    void read(const Region& part, const FormatInfo&, const pipe::Pixels& to) const override {
        for (int32_t y = 0; y < part.size[1]; ++y) {
            auto* out = reinterpret_cast<float*>(row_of(to, y));
            for (const Vec4& pixel : row(part.offset[1] + y).subspan(part.offset[0], part.size[0]))
                for (const float value : pixel) *out++ = value * scale_;
        }
    }

    const pipe::Rect rect;

private:
    Accumulation& buffer_;
    float scale_;
};

bool is_discarded(Profile& profile) {
    return is_intercepting_primitives(profile) || profile.context.state->rasterizer_discard ||
           !render_condition_passes(profile.context);
}

}  // namespace

std::optional<Value> get_accumulation_state(const Profile& profile, GLenum name) {
    if (name < GL_ACCUM_RED_BITS || name > GL_ACCUM_ALPHA_BITS) return std::nullopt;
    return has_buffer(profile.context) ? 16 : 0;
}

Result<bool> Profile::clear(GLbitfield mask) {
    if ((mask & GL_ACCUM_BUFFER_BIT) && has_buffer(context) && !is_discarded(*this))
        Area(*this, TRY(complete_draw_framebuffer(context)).target).scale_and_add(0, state.accum_clear);
    return !is_intercepting_primitives(*this);
}

}  // namespace legacy

namespace api {

using namespace legacy;

void clear_accum(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    Vec4& color = profile_of(context).state.accum_clear = {red, green, blue, alpha};
    for (float& value : color) value = std::clamp(value, -1.0F, 1.0F);
}

Status accum(Context& context, GLenum operation, GLfloat value) {
    Profile& profile = profile_of(context);
    TRY(one_of("accumulation", operation, {GL_ACCUM, GL_LOAD, GL_RETURN, GL_MULT, GL_ADD}));
    if (!has_buffer(context)) return invalid_operation("the framebuffer has no accumulation buffer");
    if (context.framebuffers->read->window != context.framebuffers->draw->window)
        return invalid_operation("the read and draw framebuffers differ");
    const pipe::Framebuffer& target = TRY(complete_draw_framebuffer(context)).target;
    if (is_discarded(profile)) return {};

    const Area area(profile, target, value);
    switch (operation) {
    case GL_MULT: area.scale_and_add(value, {}); return {};
    case GL_ADD: area.scale_and_add(1, {value, value, value, value}); return {};
    case GL_RETURN:
        return draw_image(profile, Purpose::raw_colors, Format::rgba32_float, {area.rect.width, area.rect.height, 1},
                          {{static_cast<float>(area.rect.x), static_cast<float>(area.rect.y)}}, area);
    default:
        const Image image = TRY(readable_image(context, Aspect::color));
        if (operation == GL_LOAD) area.scale_and_add(0, {});
        area.add(context, image, value);
        return {};
    }
}

}  // namespace api
}  // namespace tepui::gl
