// glXUseXFont: the server draws each glyph on a pixmap, and a display list gets it as a bitmap.
#include <algorithm>
#include <vector>

#include "gl/frontend.h"
#include "glx/entry_point.h"

#define CALL(name) reinterpret_cast<decltype(&name)>(gl::get_proc_address(#name))

namespace tepui::glx {
namespace {

// The rows of the bitmap, bottom first, each padded to a byte.
std::vector<GLubyte> draw_glyph(Display* display, const XFontStruct& font, XChar2b code, const XCharStruct& metrics) {
    const int width = metrics.rbearing - metrics.lbearing, height = metrics.ascent + metrics.descent;
    if (width <= 0 || height <= 0) return {};
    const int stride = (width + 7) / 8;
    std::vector<GLubyte> bits(static_cast<size_t>(stride) * height);

    const Pixmap pixmap = XCreatePixmap(display, DefaultRootWindow(display), width, height, 1);
    XGCValues values{.foreground = 0, .font = font.fid};
    GC graphics = XCreateGC(display, pixmap, GCForeground | GCFont, &values);
    XFillRectangle(display, pixmap, graphics, 0, 0, width, height);
    XSetForeground(display, graphics, 1);
    XDrawString16(display, pixmap, graphics, -metrics.lbearing, metrics.ascent, &code, 1);
    if (XImage* image = XGetImage(display, pixmap, 0, 0, width, height, 1, XYPixmap)) {
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x)
                bits[(height - 1 - y) * stride + x / 8] |= XGetPixel(image, x, y) << (7 - x % 8);
        XDestroyImage(image);
    }
    XFreeGC(display, graphics);
    XFreePixmap(display, pixmap);
    return bits;
}

Status use_font(Font name, int first, int count, int first_list) {
    Display* const display = current_display();
    if (!display) return {};
    const std::unique_ptr<XFontStruct, decltype([](XFontStruct* info) { XFreeFontInfo(nullptr, info, 1); })> font(
        XQueryFont(display, name));
    if (!font) return error(Code::bad_font, "{:#x} is not a font", name);

    CALL(glPushClientAttrib)(GL_CLIENT_PIXEL_STORE_BIT);
    for (const GLenum each : {GL_UNPACK_LSB_FIRST, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS})
        CALL(glPixelStorei)(each, 0);
    CALL(glPixelStorei)(GL_UNPACK_ALIGNMENT, 1);
    for (int i = 0; i < std::min(count, 1 << 16); ++i) {
        const unsigned number = static_cast<unsigned>(first) + i;
        const XChar2b code{static_cast<uint8_t>(number >> 8), static_cast<uint8_t>(number)};
        int direction = 0, ascent = 0, descent = 0;
        XCharStruct metrics{};
        XTextExtents16(font.get(), &code, 1, &direction, &ascent, &descent, &metrics);
        const std::vector<GLubyte> bits = draw_glyph(display, *font, code, metrics);
        const bool blank = bits.empty();
        CALL(glNewList)(static_cast<GLuint>(first_list) + i, GL_COMPILE);
        CALL(glBitmap)(blank ? 0 : metrics.rbearing - metrics.lbearing, blank ? 0 : metrics.ascent + metrics.descent,
                       -metrics.lbearing, metrics.descent, metrics.width, 0, bits.data());
        CALL(glEndList)();
    }
    CALL(glPopClientAttrib)();
    return {};
}

}  // namespace

EntryPoints font_entry_points() {
    static const EntryPoint entries[] = {GLX_ENTRY(glXUseXFont, use_font, use_x_font)};
    return entries;
}

}  // namespace tepui::glx
