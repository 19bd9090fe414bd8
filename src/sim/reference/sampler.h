// Texture filtering, as the OpenGL 4.6 specification's section 8.14 has it, with weights of 8 bits as GPUs have.
// An anisotropic filter is sampled as an isotropic one, which that section allows.
#pragma once

#include <optional>

#include "sim/reference/merge.h"
#include "sim/reference/texel.h"

namespace tepui::sim {

using Vector3 = std::array<float, 3>;

// A GPU's view of a texture, from its descriptor.
class Image {
public:
    virtual ~Image() = default;
    // The position is inside the level. z is the slice of a 3D image, and else the layer.
    virtual Texel texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const = 0;

    uint32_t dimensions = 2;                // the axes that are filtered
    std::array<uint32_t, 3> size{1, 1, 1};  // of level 0; the layers do not count
    uint32_t first_level = 0, last_level = 0;
    bool cube = false;     // each six layers are +x, -x, +y, -y, +z and -z
    bool integer = false;  // never blended: the nearest texel serves
};

enum class Filter : uint8_t { nearest, linear };
enum class MipFilter : uint8_t { none, nearest, linear };
// A `half_border` mode holds the coordinate to [0, 1], so that a linear filter blends half of the border in.
enum class Wrap : uint8_t {
    repeat,
    mirror,
    clamp_to_edge,
    mirror_once_to_edge,
    clamp_to_half_border,
    mirror_once_to_half_border,
    clamp_to_border,
    mirror_once_to_border,
};

struct Sampler {
    Filter min_filter = Filter::nearest, mag_filter = Filter::nearest;
    MipFilter mip_filter = MipFilter::none;
    std::array<Wrap, 3> wrap{};
    bool normalized = true;
    bool seamless_cube = true;
    float min_lod = 0, max_lod = 16, lod_bias = 0;
    Compare compare = Compare::always;
    Texel border{};  // stands in for what Image::texel returns
};

struct Lookup {
    Vector3 position{};  // on a cube, within the face
    uint32_t layer = 0;  // in range; on a cube, 6 * cube + face
    float lod = 0;       // from first_level, with the instruction's bias; the sampler's bias and clamps are yet to come
    std::array<int32_t, 3> offset{};
    std::optional<float> reference;  // compared with channel 0, and the result replaces all four
};

// From the derivatives of a position across the screen. Minus infinity if they are zero.
float level_of_detail(const Image& image, const Sampler& sampler, const Vector3& ddx, const Vector3& ddy);
// What textureQueryLod gives first: the level that is read, from first_level.
float accessed_level(const Image& image, const Sampler& sampler, float lod);

Texel sample(const Image& image, const Sampler& sampler, const Lookup& lookup);
// The four texels of a linear filter at first_level, in GL's order: (i0, j1), (i1, j1), (i1, j0), (i0, j0).
std::array<Texel, 4> gather(const Image& image, const Sampler& sampler, const Lookup& lookup);

struct CubePoint {
    uint32_t face;
    float s, t;
};
CubePoint project_onto_cube(const Vector3& direction);
// How (s, t) of the direction's face change with it.
Vector3 project_derivative(const Vector3& direction, const Vector3& derivative);

}  // namespace tepui::sim
