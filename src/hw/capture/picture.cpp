#include "hw/capture/picture.h"

#include <png.h>

#include <algorithm>

namespace tepui::hw {

void Picture::flip() {
    for (uint32_t y = 0; y < height / 2; ++y) std::swap_ranges(&at(0, y), &at(0, y) + width, &at(0, height - 1 - y));
}

Result<std::string> encode_png(const Picture& picture) {
    png_image image{
        .version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, 0);
    if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0, nullptr))
        return Failure{image.message};
    bytes.resize(size);
    return bytes;
}

}  // namespace tepui::hw
