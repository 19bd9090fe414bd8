// The `format` and `type` of pixels in the user's memory.
#pragma once

#include "gl/pixel/internal_format.h"

namespace tepui::gl {

struct ClientFormat {
    GLenum format, type;
    // Luminance lies in red, and a colour index in the stencil channel. GL_BITMAP is described as a byte to each bit.
    FormatInfo info;
    uint8_t element_size;  // the unit of byte swapping and of a buffer's offset

    bool is_luminance() const;
    bool is_color() const { return info.is_color() || format == GL_COLOR_INDEX; }
};

Result<ClientFormat> client_format(const Context& context, GLenum format, GLenum type);

// Fails unless such pixels may fill an image of that internal format. The result is the image's effective format, which
// in ES is always sized.
Result<const InternalFormat&> check_upload(const Context& context, const InternalFormat& internal,
                                           const ClientFormat& pixels);

// What an unsized format becomes in ES when no type says otherwise.
const InternalFormat& es_default_format(const InternalFormat& unsized);

// Colour for colour, integers for integers, and depth or stencil for a format that has it.
Status check_same_kind(const InternalFormat& internal, const ClientFormat& pixels);

// The format and type that are closest to an internal format's texels.
GLenum natural_format(const InternalFormat& internal);
GLenum natural_type(const InternalFormat& internal);

}  // namespace tepui::gl
