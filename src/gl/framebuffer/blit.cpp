#include <algorithm>
#include <cmath>

#include "gl/framebuffer/framebuffer.h"
#include "gl/render_state.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

// One axis of the two rectangles; either may run backwards.
struct Span {
    double from0, from1, to0, to1;

    bool is_scaled() const { return std::abs(from1 - from0) != std::abs(to1 - to0); }
    bool is_moved() const { return from0 != to0 || from1 != to1; }
};

// Narrows [start, start + length) to the pixels whose centres lie in the destination and come from inside the source.
std::optional<aux::BlitAxis> clip_axis(const Span& span, uint32_t source_length, int32_t start, int32_t length) {
    if (span.from0 == span.from1 || span.to0 == span.to1) return std::nullopt;
    const double step = (span.from1 - span.from0) / (span.to1 - span.to0);
    const double edge0 = span.to0 - span.from0 / step, edge1 = span.to0 + (source_length - span.from0) / step;
    const double low = std::max({std::min(span.to0, span.to1), std::ceil(std::min(edge0, edge1) - 0.5), 1.0 * start});
    const double high =
        std::min({std::max(span.to0, span.to1), std::ceil(std::max(edge0, edge1) - 0.5), 1.0 * start + length});
    if (low >= high) return std::nullopt;
    return aux::BlitAxis{static_cast<int32_t>(low), static_cast<int32_t>(high - low),
                         span.from0 + (low - span.to0) * step, step};
}

Error mismatch(const Image& to, const Image& from) {
    return invalid_operation("{} cannot be blitted to {}", enum_name(from.requested), enum_name(to.requested));
}

Status check_color(const Context& context, const Image& to, const Image& from, GLenum filter) {
    const FormatInfo &target = to.texel_info(), &source = from.texel_info();
    if ((target.is_integer() || source.is_integer()) && target.kind() != source.kind()) return mismatch(to, from);
    if (source.is_integer() && filter == GL_LINEAR) return invalid_operation("integers cannot be filtered");
    const auto format_of = [](const Image& image) { return internal_format_of(linear_twin(image.format->format)); };
    if (context.is_es() && from.samples && format_of(to) != format_of(from)) return mismatch(to, from);
    return {};
}

Status check_depth_stencil(const Image& to, const Image& from) {
    const Channel a = to.component(Component::depth), b = from.component(Component::depth);
    return a && b && (a.kind != b.kind || a.bits != b.bits) ? Status(mismatch(to, from)) : Status();
}

struct Pair {
    const Attachment *to, *from;
    uint32_t aspects;
};

// The buffers that both framebuffers have, checked.
Result<std::vector<Pair>> find_pairs(const Context& context, const Framebuffer& draw, const Framebuffer& read,
                                     GLbitfield mask, GLenum filter) {
    std::vector<Pair> pairs;
    if (const Attachment* const from = read.source(Aspect::color); from && (mask & GL_COLOR_BUFFER_BIT)) {
        for (const unsigned i : SetBits(draw.summary.colors)) {
            pairs.push_back({draw.color(draw.draw_buffers[i]), from, 1});
            TRY(check_color(context, *pairs.back().to->image(), *from->image(), filter));
        }
    }
    for (const Aspect aspect : {Aspect::depth, Aspect::stencil}) {
        const bool depth = aspect == Aspect::depth;
        const Pair pair{draw.source(aspect), read.source(aspect),
                        depth ? pipe::Aspects::depth : pipe::Aspects::stencil};
        if (!pair.to || !pair.from || !(mask & (depth ? GL_DEPTH_BUFFER_BIT : GL_STENCIL_BUFFER_BIT))) continue;
        TRY(check_depth_stencil(*pair.to->image(), *pair.from->image()));
        if (!pairs.empty() && *pairs.back().to == *pair.to && *pairs.back().from == *pair.from) {
            pairs.back().aspects |= pair.aspects;
        } else {
            pairs.push_back(pair);
        }
    }
    for (const Pair& pair : pairs)
        if (context.is_es() && *pair.to == *pair.from) return invalid_operation("the source is also the destination");
    return pairs;
}

Status check_samples(const Context& context, const Framebuffer& draw, const Framebuffer& read, const Span& x,
                     const Span& y) {
    if (draw.target.samples == 1 && read.target.samples == 1) return {};
    if (context.is_es() && draw.target.samples > 1) return invalid_operation("the draw framebuffer is multisampled");
    if (context.is_es() ? x.is_moved() || y.is_moved() : x.is_scaled() || y.is_scaled())
        return invalid_operation("the rectangles of a multisampled blit differ");
    return {};
}

}  // namespace

namespace api {

Status blit_framebuffer(Context& context, Subject from, Subject to, GLint from_x0, GLint from_y0, GLint from_x1,
                        GLint from_y1, GLint to_x0, GLint to_y0, GLint to_x1, GLint to_y1, GLbitfield mask,
                        GLenum filter) {
    if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT))
        return invalid_value("{:#x} is not a set of buffers", mask);
    if (filter != GL_NEAREST && filter != GL_LINEAR) return bad_enum("filter", filter);
    if (filter == GL_LINEAR && (mask & ~GL_COLOR_BUFFER_BIT)) return invalid_operation("only colour can be filtered");
    const Framebuffer& read = TRY(complete_framebuffer(context, from, GL_READ_FRAMEBUFFER));
    const Framebuffer& draw = TRY(complete_framebuffer(context, to, GL_DRAW_FRAMEBUFFER));
    const Span x{1.0 * from_x0, 1.0 * from_x1, 1.0 * to_x0, 1.0 * to_x1};
    const Span y{1.0 * from_y0, 1.0 * from_y1, 1.0 * to_y0, 1.0 * to_y1};
    TRY(check_samples(context, draw, read, x, y));
    const std::vector<Pair> pairs = TRY(find_pairs(context, draw, read, mask, filter));

    const std::optional<pipe::Rect> rect = scissored(*context.state, draw.target);
    if (!rect || !render_condition_passes(context)) return {};
    const auto across = clip_axis(x, read.target.width, rect->x, rect->width);
    const auto up = clip_axis(y, read.target.height, rect->y, rect->height);
    if (!across || !up) return {};
    const bool srgb = context.state->framebuffer_srgb;
    context.framebuffers->pass.end();
    for (const Pair& pair : pairs) {
        context.framebuffers->blitter.blit({
            .to = pair.to->surface().attachment(srgb),
            .from = pair.from->surface().attachment(srgb),
            .aspects = {pair.aspects},
            .x = *across,
            .y = *up,
            .swizzle = pair.from->image()->format->sampling_swizzle(),
            .filter = filter == GL_LINEAR ? pipe::Filter::linear : pipe::Filter::nearest,
        });
    }
    return {};
}

}  // namespace api
}  // namespace tepui::gl
