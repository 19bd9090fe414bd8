// A rectangle of pixels is drawn as two triangles with an image, so that its fragments meet all that others do.
#pragma once

#include "gl/legacy/key.h"
#include "gl/pixel/image.h"

namespace tepui::gl::legacy {

// Where an image goes in the window.
struct Placement {
    std::array<float, 2> origin, zoom{1, 1};
};

// Makes the rows of a part of the image, in the given format.
class PixelSource {
public:
    virtual void read(const Region& part, const FormatInfo& format, const pipe::Pixels& to) const = 0;

protected:
    ~PixelSource() = default;
};

// Only the part that lands on the framebuffer is read. `format` holds depth and stencil if the purpose has either.
Status draw_image(Profile& profile, Purpose purpose, Format format, const Extent& size, const Placement& placement,
                  const PixelSource& source);

}  // namespace tepui::gl::legacy
