// The one table of GL's internal formats.
#include "gl/pixel/internal_format.h"

namespace tepui::gl {
namespace {

using enum Format;
using enum InternalFormat::Flags;
using namespace es_type;
using need::always;
using need::desktop;

constexpr Need never{};
constexpr Need gl30{30, 30}, gl31{31, 30}, gl33{33, 30};
constexpr Need es2{41, 20, Ext::ARB_ES2_compatibility};
constexpr Need legacy = need::compatibility;
constexpr Need not_core{.gl = 10, .es = 20, .compatibility = true};
constexpr Need legacy_es{.gl = 10, .extension = Ext::EXT_texture_storage, .compatibility = true};
constexpr Need norm16{.gl = 10, .extension = Ext::EXT_texture_norm16};
constexpr Need rgb10{.gl = 10, .extension = Ext::EXT_texture_type_2_10_10_10_REV};
constexpr Need bgra{.extension = Ext::EXT_texture_format_BGRA8888};
constexpr Need srgb{.gl = 21, .extension = Ext::EXT_sRGB};
constexpr Need srgb_r8{.extension = Ext::EXT_texture_sRGB_R8};
constexpr Need srgb_rg8{.extension = Ext::EXT_texture_sRGB_RG8};
constexpr Need s3tc{.extension = Ext::EXT_texture_compression_s3tc};
constexpr Need s3tc_srgb{.extension = Ext::EXT_texture_sRGB, .or_extension = Ext::EXT_texture_compression_s3tc_srgb};
constexpr Need rgtc{.gl = 30, .extension = Ext::EXT_texture_compression_rgtc};
constexpr Need etc1{.extension = Ext::OES_compressed_ETC1_RGB8_texture};
constexpr Need etc2{43, 30, Ext::ARB_ES3_compatibility};
constexpr Need render_snorm{.extension = Ext::EXT_render_snorm};
constexpr Need render_float{.extension = Ext::EXT_color_buffer_float};
constexpr Need render_rgb_half{.extension = Ext::EXT_color_buffer_half_float};
constexpr Need render_half{.extension = Ext::EXT_color_buffer_float, .or_extension = Ext::EXT_color_buffer_half_float};

// clang-format off
constexpr InternalFormat table[] = {
    // Sized colour
    {GL_R8,                 GL_RED,  r8_unorm,       always, always, u8, buffer | image},
    {GL_RG8,                GL_RG,   rg8_unorm,      always, always, u8, buffer | image},
    {GL_RGB8,               GL_RGB,  rgbx8_unorm,    always, always, u8},
    {GL_RGBA8,              GL_RGBA, rgba8_unorm,    always, always, u8, buffer | es_image},
    {GL_R8_SNORM,           GL_RED,  r8_snorm,       gl31, render_snorm, i8, image},
    {GL_RG8_SNORM,          GL_RG,   rg8_snorm,      gl31, render_snorm, i8, image},
    {GL_RGB8_SNORM,         GL_RGB,  rgbx8_snorm,    gl31, never, i8},
    {GL_RGBA8_SNORM,        GL_RGBA, rgba8_snorm,    gl31, render_snorm, i8, es_image},
    {GL_R16,                GL_RED,  r16_unorm,      norm16, always, u16, buffer | image},
    {GL_RG16,               GL_RG,   rg16_unorm,     norm16, always, u16, buffer | image},
    {GL_RGB16,              GL_RGB,  rgbx16_unorm,   norm16, never, u16},
    {GL_RGBA16,             GL_RGBA, rgba16_unorm,   norm16, always, u16, buffer | image},
    {GL_R16_SNORM,          GL_RED,  r16_snorm,      norm16, render_snorm, i16, image},
    {GL_RG16_SNORM,         GL_RG,   rg16_snorm,     norm16, render_snorm, i16, image},
    {GL_RGB16_SNORM,        GL_RGB,  rgbx16_snorm,   norm16, never, i16},
    {GL_RGBA16_SNORM,       GL_RGBA, rgba16_snorm,   norm16, render_snorm, i16, image},
    {GL_R16F,               GL_RED,  r16_float,      gl30, render_half, f16 | f32, buffer | image},
    {GL_RG16F,              GL_RG,   rg16_float,     gl30, render_half, f16 | f32, buffer | image},
    {GL_RGB16F,             GL_RGB,  rgbx16_float,   gl30, render_rgb_half, f16 | f32},
    {GL_RGBA16F,            GL_RGBA, rgba16_float,   gl30, render_half, f16 | f32, buffer | es_image},
    {GL_R32F,               GL_RED,  r32_float,      gl30, render_float, f32, buffer | es_image},
    {GL_RG32F,              GL_RG,   rg32_float,     gl30, render_float, f32, buffer | image},
    {GL_RGB32F,             GL_RGB,  rgbx32_float,   gl30, never, f32, buffer},
    {GL_RGBA32F,            GL_RGBA, rgba32_float,   gl30, render_float, f32, buffer | es_image},
    {GL_R8UI,               GL_RED,  r8_uint,        gl30, always, u8, buffer | image},
    {GL_RG8UI,              GL_RG,   rg8_uint,       gl30, always, u8, buffer | image},
    {GL_RGB8UI,             GL_RGB,  rgbx8_uint,     gl30, never, u8},
    {GL_RGBA8UI,            GL_RGBA, rgba8_uint,     gl30, always, u8, buffer | es_image},
    {GL_R8I,                GL_RED,  r8_sint,        gl30, always, i8, buffer | image},
    {GL_RG8I,               GL_RG,   rg8_sint,       gl30, always, i8, buffer | image},
    {GL_RGB8I,              GL_RGB,  rgbx8_sint,     gl30, never, i8},
    {GL_RGBA8I,             GL_RGBA, rgba8_sint,     gl30, always, i8, buffer | es_image},
    {GL_R16UI,              GL_RED,  r16_uint,       gl30, always, u16, buffer | image},
    {GL_RG16UI,             GL_RG,   rg16_uint,      gl30, always, u16, buffer | image},
    {GL_RGB16UI,            GL_RGB,  rgbx16_uint,    gl30, never, u16},
    {GL_RGBA16UI,           GL_RGBA, rgba16_uint,    gl30, always, u16, buffer | es_image},
    {GL_R16I,               GL_RED,  r16_sint,       gl30, always, i16, buffer | image},
    {GL_RG16I,              GL_RG,   rg16_sint,      gl30, always, i16, buffer | image},
    {GL_RGB16I,             GL_RGB,  rgbx16_sint,    gl30, never, i16},
    {GL_RGBA16I,            GL_RGBA, rgba16_sint,    gl30, always, i16, buffer | es_image},
    {GL_R32UI,              GL_RED,  r32_uint,       gl30, always, u32, buffer | es_image},
    {GL_RG32UI,             GL_RG,   rg32_uint,      gl30, always, u32, buffer | image},
    {GL_RGB32UI,            GL_RGB,  rgbx32_uint,    gl30, never, u32, buffer},
    {GL_RGBA32UI,           GL_RGBA, rgba32_uint,    gl30, always, u32, buffer | es_image},
    {GL_R32I,               GL_RED,  r32_sint,       gl30, always, i32, buffer | es_image},
    {GL_RG32I,              GL_RG,   rg32_sint,      gl30, always, i32, buffer | image},
    {GL_RGB32I,             GL_RGB,  rgbx32_sint,    gl30, never, i32, buffer},
    {GL_RGBA32I,            GL_RGBA, rgba32_sint,    gl30, always, i32, buffer | es_image},
    {GL_RGB565,             GL_RGB,  b5g6r5_unorm,   es2, always, u565 | u8},
    {GL_RGBA4,              GL_RGBA, a4b4g4r4_unorm, always, always, u4444 | u8},
    {GL_RGB5_A1,            GL_RGBA, a1b5g5r5_unorm, always, always, u5551 | u8 | u1010102},
    {GL_RGB10_A2,           GL_RGBA, rgb10a2_unorm,  always, always, u1010102, image},
    {GL_RGB10_A2UI,         GL_RGBA, rgb10a2_uint,   gl33, always, u1010102, image},
    {GL_R11F_G11F_B10F,     GL_RGB,  rg11b10_float,  gl30, render_float, f111110 | f16 | f32, image},
    {GL_RGB9_E5,            GL_RGB,  rgb9e5_float,   gl30, never, f9995 | f16 | f32},
    {GL_SR8_EXT,            GL_RED,  r8_srgb,        srgb_r8, never, u8},
    {GL_SRG8_EXT,           GL_RG,   rg8_srgb,       srgb_rg8, never, u8},
    {GL_SRGB8,              GL_RGB,  rgbx8_srgb,     always, never, u8},
    {GL_SRGB8_ALPHA8,       GL_RGBA, rgba8_srgb,     always, always, u8},
    {GL_BGRA8_EXT,          GL_RGBA, bgra8_unorm,    bgra, always, u8},
    {GL_R3_G3_B2,           GL_RGB,  b5g6r5_unorm,   desktop},
    {GL_RGB4,               GL_RGB,  b5g6r5_unorm,   desktop},
    {GL_RGB5,               GL_RGB,  b5g6r5_unorm,   desktop},
    {GL_RGB10,              GL_RGB,  rgb10x2_unorm,  rgb10, never, u1010102},
    {GL_RGB12,              GL_RGB,  rgbx16_unorm,   desktop},
    {GL_RGBA2,              GL_RGBA, a4b4g4r4_unorm, desktop},
    {GL_RGBA12,             GL_RGBA, rgba16_unorm,   desktop},
    // Depth and stencil
    {GL_DEPTH_COMPONENT16,  GL_DEPTH_COMPONENT, d16_unorm,            always, always, u16 | u32},
    {GL_DEPTH_COMPONENT24,  GL_DEPTH_COMPONENT, d24_unorm_x8,         always, always, u32},
    {GL_DEPTH_COMPONENT32,  GL_DEPTH_COMPONENT, d24_unorm_x8,         desktop},
    {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, d32_float,            gl30, always, f32},
    {GL_DEPTH24_STENCIL8,   GL_DEPTH_STENCIL,   d24_unorm_s8_uint,    always, always, u24_8},
    {GL_DEPTH32F_STENCIL8,  GL_DEPTH_STENCIL,   d32_float_s8x24_uint, gl30, always, f32_8},
    {GL_STENCIL_INDEX8,     GL_STENCIL_INDEX,   s8_uint,              always, always, u8},
    {GL_STENCIL_INDEX1,     GL_STENCIL_INDEX,   s8_uint,              desktop},
    {GL_STENCIL_INDEX4,     GL_STENCIL_INDEX,   s8_uint,              desktop},
    {GL_STENCIL_INDEX16,    GL_STENCIL_INDEX,   s8_uint,              desktop},
    // Alpha, luminance and intensity
    {GL_ALPHA4,                     GL_ALPHA,           a8_unorm,      legacy},
    {GL_ALPHA8,                     GL_ALPHA,           a8_unorm,      legacy_es, never, u8, buffer},
    {GL_ALPHA12,                    GL_ALPHA,           rgba16_unorm,  legacy},
    {GL_ALPHA16,                    GL_ALPHA,           rgba16_unorm,  legacy, never, 0, buffer},
    {GL_LUMINANCE4,                 GL_LUMINANCE,       r8_unorm,      legacy},
    {GL_LUMINANCE8,                 GL_LUMINANCE,       r8_unorm,      legacy_es, never, u8, buffer},
    {GL_LUMINANCE12,                GL_LUMINANCE,       r16_unorm,     legacy},
    {GL_LUMINANCE16,                GL_LUMINANCE,       r16_unorm,     legacy, never, 0, buffer},
    {GL_LUMINANCE4_ALPHA4,          GL_LUMINANCE_ALPHA, ra8_unorm,     legacy_es, never, u8},
    {GL_LUMINANCE8_ALPHA8,          GL_LUMINANCE_ALPHA, ra8_unorm,     legacy_es, never, u8, buffer},
    {GL_LUMINANCE12_ALPHA12,        GL_LUMINANCE_ALPHA, rgba16_unorm,  legacy},
    {GL_LUMINANCE16_ALPHA16,        GL_LUMINANCE_ALPHA, rgba16_unorm,  legacy, never, 0, buffer},
    {GL_INTENSITY4,                 GL_INTENSITY,       r8_unorm,      legacy},
    {GL_INTENSITY8,                 GL_INTENSITY,       r8_unorm,      legacy, never, 0, buffer},
    {GL_INTENSITY12,                GL_INTENSITY,       r16_unorm,     legacy},
    {GL_INTENSITY16,                GL_INTENSITY,       r16_unorm,     legacy, never, 0, buffer},
    {GL_LUMINANCE6_ALPHA2,          GL_LUMINANCE_ALPHA, ra8_unorm,     legacy},
    {GL_LUMINANCE12_ALPHA4,         GL_LUMINANCE_ALPHA, rgba16_unorm,  legacy},
    {GL_SLUMINANCE8,                GL_LUMINANCE,       r8_srgb,       legacy},
    {GL_SLUMINANCE8_ALPHA8,         GL_LUMINANCE_ALPHA, rgba8_srgb,    legacy},
    {GL_ALPHA8_SNORM,               GL_ALPHA,           rgba8_snorm,   legacy},
    {GL_LUMINANCE8_SNORM,           GL_LUMINANCE,       r8_snorm,      legacy},
    {GL_LUMINANCE8_ALPHA8_SNORM,    GL_LUMINANCE_ALPHA, rgba8_snorm,   legacy},
    {GL_INTENSITY8_SNORM,           GL_INTENSITY,       r8_snorm,      legacy},
    {GL_ALPHA16_SNORM,              GL_ALPHA,           rgba16_snorm,  legacy},
    {GL_LUMINANCE16_SNORM,          GL_LUMINANCE,       r16_snorm,     legacy},
    {GL_LUMINANCE16_ALPHA16_SNORM,  GL_LUMINANCE_ALPHA, rgba16_snorm,  legacy},
    {GL_INTENSITY16_SNORM,          GL_INTENSITY,       r16_snorm,     legacy},
    {GL_ALPHA16F_ARB,               GL_ALPHA,           rgba16_float,  legacy_es, never, f16, buffer},
    {GL_LUMINANCE16F_ARB,           GL_LUMINANCE,       r16_float,     legacy_es, never, f16, buffer},
    {GL_LUMINANCE_ALPHA16F_ARB,     GL_LUMINANCE_ALPHA, rgba16_float,  legacy_es, never, f16, buffer},
    {GL_INTENSITY16F_ARB,           GL_INTENSITY,       r16_float,     legacy, never, 0, buffer},
    {GL_ALPHA32F_ARB,               GL_ALPHA,           rgba32_float,  legacy_es, never, f32, buffer},
    {GL_LUMINANCE32F_ARB,           GL_LUMINANCE,       r32_float,     legacy_es, never, f32, buffer},
    {GL_LUMINANCE_ALPHA32F_ARB,     GL_LUMINANCE_ALPHA, rgba32_float,  legacy_es, never, f32, buffer},
    {GL_INTENSITY32F_ARB,           GL_INTENSITY,       r32_float,     legacy, never, 0, buffer},
    {GL_ALPHA8UI_EXT,               GL_ALPHA,           rgba8_uint,    legacy, never, 0, buffer},
    {GL_LUMINANCE8UI_EXT,           GL_LUMINANCE,       r8_uint,       legacy, never, 0, buffer},
    {GL_LUMINANCE_ALPHA8UI_EXT,     GL_LUMINANCE_ALPHA, rgba8_uint,    legacy, never, 0, buffer},
    {GL_INTENSITY8UI_EXT,           GL_INTENSITY,       r8_uint,       legacy, never, 0, buffer},
    {GL_ALPHA8I_EXT,                GL_ALPHA,           rgba8_sint,    legacy, never, 0, buffer},
    {GL_LUMINANCE8I_EXT,            GL_LUMINANCE,       r8_sint,       legacy, never, 0, buffer},
    {GL_LUMINANCE_ALPHA8I_EXT,      GL_LUMINANCE_ALPHA, rgba8_sint,    legacy, never, 0, buffer},
    {GL_INTENSITY8I_EXT,            GL_INTENSITY,       r8_sint,       legacy, never, 0, buffer},
    {GL_ALPHA16UI_EXT,              GL_ALPHA,           rgba16_uint,   legacy, never, 0, buffer},
    {GL_LUMINANCE16UI_EXT,          GL_LUMINANCE,       r16_uint,      legacy, never, 0, buffer},
    {GL_LUMINANCE_ALPHA16UI_EXT,    GL_LUMINANCE_ALPHA, rgba16_uint,   legacy, never, 0, buffer},
    {GL_INTENSITY16UI_EXT,          GL_INTENSITY,       r16_uint,      legacy, never, 0, buffer},
    {GL_ALPHA16I_EXT,               GL_ALPHA,           rgba16_sint,   legacy, never, 0, buffer},
    {GL_LUMINANCE16I_EXT,           GL_LUMINANCE,       r16_sint,      legacy, never, 0, buffer},
    {GL_LUMINANCE_ALPHA16I_EXT,     GL_LUMINANCE_ALPHA, rgba16_sint,   legacy, never, 0, buffer},
    {GL_INTENSITY16I_EXT,           GL_INTENSITY,       r16_sint,      legacy, never, 0, buffer},
    {GL_ALPHA32UI_EXT,              GL_ALPHA,           rgba32_uint,   legacy, never, 0, buffer},
    {GL_LUMINANCE32UI_EXT,          GL_LUMINANCE,       r32_uint,      legacy, never, 0, buffer},
    {GL_LUMINANCE_ALPHA32UI_EXT,    GL_LUMINANCE_ALPHA, rgba32_uint,   legacy, never, 0, buffer},
    {GL_INTENSITY32UI_EXT,          GL_INTENSITY,       r32_uint,      legacy, never, 0, buffer},
    {GL_ALPHA32I_EXT,               GL_ALPHA,           rgba32_sint,   legacy, never, 0, buffer},
    {GL_LUMINANCE32I_EXT,           GL_LUMINANCE,       r32_sint,      legacy, never, 0, buffer},
    {GL_LUMINANCE_ALPHA32I_EXT,     GL_LUMINANCE_ALPHA, rgba32_sint,   legacy, never, 0, buffer},
    {GL_INTENSITY32I_EXT,           GL_INTENSITY,       r32_sint,      legacy, never, 0, buffer},
    // Unsized. ES goes by the type too: see es_unsized
    {GL_RED,                         GL_RED,             r8_unorm,          always, never, 0, unsized},
    {GL_RG,                          GL_RG,              rg8_unorm,         always, never, 0, unsized},
    {GL_RGB,                         GL_RGB,             rgbx8_unorm,       always, never, 0, unsized},
    {GL_RGBA,                        GL_RGBA,            rgba8_unorm,       always, never, 0, unsized},
    {GL_BGRA,                        GL_RGBA,            bgra8_unorm,       bgra, never, 0, unsized},
    {GL_SRGB,                        GL_RGB,             rgbx8_srgb,        srgb, never, 0, unsized},
    {GL_SRGB_ALPHA,                  GL_RGBA,            rgba8_srgb,        srgb, never, 0, unsized},
    {GL_DEPTH_COMPONENT,             GL_DEPTH_COMPONENT, d24_unorm_x8,      always, never, 0, unsized},
    {GL_DEPTH_STENCIL,               GL_DEPTH_STENCIL,   d24_unorm_s8_uint, always, never, 0, unsized},
    {GL_STENCIL_INDEX,               GL_STENCIL_INDEX,   s8_uint,           desktop, never, 0, unsized},
    {GL_ALPHA,                       GL_ALPHA,           a8_unorm,          not_core, never, 0, unsized},
    {GL_LUMINANCE,                   GL_LUMINANCE,       r8_unorm,          not_core, never, 0, unsized},
    {GL_LUMINANCE_ALPHA,             GL_LUMINANCE_ALPHA, ra8_unorm,         not_core, never, 0, unsized},
    {GL_INTENSITY,                   GL_INTENSITY,       r8_unorm,          legacy, never, 0, unsized},
    {1,                              GL_LUMINANCE,       r8_unorm,          legacy, never, 0, unsized},
    {2,                              GL_LUMINANCE_ALPHA, ra8_unorm,         legacy, never, 0, unsized},
    {3,                              GL_RGB,             rgbx8_unorm,       legacy, never, 0, unsized},
    {4,                              GL_RGBA,            rgba8_unorm,       legacy, never, 0, unsized},
    {GL_SLUMINANCE,                  GL_LUMINANCE,       r8_srgb,           legacy, never, 0, unsized},
    {GL_SLUMINANCE_ALPHA,            GL_LUMINANCE_ALPHA, rgba8_srgb,        legacy, never, 0, unsized},
    {GL_RED_SNORM,                   GL_RED,             r8_snorm,          desktop, never, 0, unsized},
    {GL_RG_SNORM,                    GL_RG,              rg8_snorm,         desktop, never, 0, unsized},
    {GL_RGB_SNORM,                   GL_RGB,             rgbx8_snorm,       desktop, never, 0, unsized},
    {GL_RGBA_SNORM,                  GL_RGBA,            rgba8_snorm,       desktop, never, 0, unsized},
    {GL_ALPHA_SNORM,                 GL_ALPHA,           rgba8_snorm,       legacy, never, 0, unsized},
    {GL_LUMINANCE_SNORM,             GL_LUMINANCE,       r8_snorm,          legacy, never, 0, unsized},
    {GL_LUMINANCE_ALPHA_SNORM,       GL_LUMINANCE_ALPHA, rgba8_snorm,       legacy, never, 0, unsized},
    {GL_INTENSITY_SNORM,             GL_INTENSITY,       r8_snorm,          legacy, never, 0, unsized},
    {GL_COMPRESSED_RED,              GL_RED,             r8_unorm,          desktop, never, 0, generic},
    {GL_COMPRESSED_RG,               GL_RG,              rg8_unorm,         desktop, never, 0, generic},
    {GL_COMPRESSED_RGB,              GL_RGB,             rgbx8_unorm,       desktop, never, 0, generic},
    {GL_COMPRESSED_RGBA,             GL_RGBA,            rgba8_unorm,       desktop, never, 0, generic},
    {GL_COMPRESSED_SRGB,             GL_RGB,             rgbx8_srgb,        desktop, never, 0, generic},
    {GL_COMPRESSED_SRGB_ALPHA,       GL_RGBA,            rgba8_srgb,        desktop, never, 0, generic},
    {GL_COMPRESSED_ALPHA,            GL_ALPHA,           a8_unorm,          legacy, never, 0, generic},
    {GL_COMPRESSED_LUMINANCE,        GL_LUMINANCE,       r8_unorm,          legacy, never, 0, generic},
    {GL_COMPRESSED_LUMINANCE_ALPHA,  GL_LUMINANCE_ALPHA, ra8_unorm,         legacy, never, 0, generic},
    {GL_COMPRESSED_INTENSITY,        GL_INTENSITY,       r8_unorm,          legacy, never, 0, generic},
    {GL_COMPRESSED_SLUMINANCE,       GL_LUMINANCE,       r8_srgb,           legacy, never, 0, generic},
    {GL_COMPRESSED_SLUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, rgba8_srgb,        legacy, never, 0, generic},
    // Compressed
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT,              GL_RGB,  bc1_rgb_unorm,     s3tc},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT,             GL_RGB,  bc1_rgb_srgb,      s3tc_srgb},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT,             GL_RGBA, bc1_rgba_unorm,    s3tc},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,       GL_RGBA, bc1_rgba_srgb,     s3tc_srgb},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT,             GL_RGBA, bc2_unorm,         s3tc},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,       GL_RGBA, bc2_srgb,          s3tc_srgb},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT,             GL_RGBA, bc3_unorm,         s3tc},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,       GL_RGBA, bc3_srgb,          s3tc_srgb},
    {GL_COMPRESSED_RED_RGTC1,                      GL_RED,  bc4_unorm,         rgtc, never, u8},
    {GL_COMPRESSED_SIGNED_RED_RGTC1,               GL_RED,  bc4_snorm,         rgtc, never, i8},
    {GL_COMPRESSED_RG_RGTC2,                       GL_RG,   bc5_unorm,         rgtc, never, u8},
    {GL_COMPRESSED_SIGNED_RG_RGTC2,                GL_RG,   bc5_snorm,         rgtc, never, i8},
    {GL_COMPRESSED_R11_EAC,                        GL_RED,  eac_r11_unorm,     etc2},
    {GL_COMPRESSED_SIGNED_R11_EAC,                 GL_RED,  eac_r11_snorm,     etc2},
    {GL_COMPRESSED_RG11_EAC,                       GL_RG,   eac_rg11_unorm,    etc2},
    {GL_COMPRESSED_SIGNED_RG11_EAC,                GL_RG,   eac_rg11_snorm,    etc2},
    {GL_COMPRESSED_RGB8_ETC2,                      GL_RGB,  etc2_rgb8_unorm,   etc2},
    {GL_COMPRESSED_SRGB8_ETC2,                     GL_RGB,  etc2_rgb8_srgb,    etc2},
    {GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2,  GL_RGBA, etc2_rgb8a1_unorm, etc2},
    {GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, GL_RGBA, etc2_rgb8a1_srgb,  etc2},
    {GL_COMPRESSED_RGBA8_ETC2_EAC,                 GL_RGBA, etc2_rgba8_unorm,  etc2},
    {GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC,          GL_RGBA, etc2_rgba8_srgb,   etc2},
    {GL_ETC1_RGB8_OES,                             GL_RGB,  etc2_rgb8_unorm,   etc1},
};
// clang-format on

}  // namespace

std::span<const InternalFormat> internal_formats() { return table; }

}  // namespace tepui::gl
