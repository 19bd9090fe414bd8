#include "gl/pixel/transfer.h"

namespace tepui::gl {
namespace {

struct Parameter {
    GLenum pack, unpack;
    GLint PixelStore::* field;
    Need pack_need, unpack_need;
};

constexpr Need unpack_subimage{10, 30, Ext::EXT_unpack_subimage};

constexpr Parameter parameters[] = {
    {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, &PixelStore::alignment, need::always, need::always},
    {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, &PixelStore::row_length, need::es3, unpack_subimage},
    {GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS, &PixelStore::skip_pixels, need::es3, unpack_subimage},
    {GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS, &PixelStore::skip_rows, need::es3, unpack_subimage},
    {GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT, &PixelStore::image_height, need::desktop, need::es3},
    {GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES, &PixelStore::skip_images, need::desktop, need::es3},
    {GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES, &PixelStore::swap_bytes, need::desktop, need::desktop},
    {GL_PACK_LSB_FIRST, GL_UNPACK_LSB_FIRST, &PixelStore::lsb_first, need::desktop, need::desktop},
};

GLint* find_parameter(const Context& context, GLenum name) {
    for (const Parameter& parameter : parameters) {
        if (name == parameter.pack && context.has(parameter.pack_need)) return &(context.pixels->pack.*parameter.field);
        if (name == parameter.unpack && context.has(parameter.unpack_need))
            return &(context.pixels->unpack.*parameter.field);
    }
    return nullptr;
}

}  // namespace

std::optional<Value> get_pixel_store(const Context& context, GLenum name) {
    if (const GLint* const field = find_parameter(context, name)) return *field;
    return std::nullopt;
}

namespace api {

Status pixel_store(Context& context, GLenum name, Input input) {
    GLint* const field = find_parameter(context, name);
    if (!field) return bad_enum("pixel storage parameter", name);
    GLint value = input.as_int();
    switch (name) {
    case GL_PACK_SWAP_BYTES:
    case GL_UNPACK_SWAP_BYTES:
    case GL_PACK_LSB_FIRST:
    case GL_UNPACK_LSB_FIRST: value = input.as_double() != 0; break;
    case GL_PACK_ALIGNMENT:
    case GL_UNPACK_ALIGNMENT:
        if (value != 1 && value != 2 && value != 4 && value != 8)
            return invalid_value("an alignment of {} is not 1, 2, 4 or 8", value);
        break;
    default: TRY(check_not_negative(enum_name(name), value));
    }
    *field = value;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
