// Chooses each draw's variant, and gives it its constants and textures.
#pragma once

#include <map>

#include "gallium/auxiliary/variant_cache.h"
#include "gl/draw.h"
#include "gl/legacy/key.h"

namespace tepui::gl::legacy {

struct Variant;

// What one of the profile's own draws needs beside the context's state.
struct SpecialDraw {
    Purpose purpose;
    pipe::Feedback capture;
    // Of a pixel rectangle. Depth lies in red and stencil in green.
    pipe::TextureView image;
    Vec4 image_mapping;  // the window position of the image's origin, and the texels to a pixel along x and y
};

class ShaderCache {
public:
    explicit ShaderCache(Profile& profile);
    ~ShaderCache();

    void revise(GLenum mode);
    void complete(Shading& shading);
    void complete(uint32_t dirty, pipe::DrawState& state);

    // `mode` is as for DrawPipeline::prepare.
    Status draw_special(const SpecialDraw& special, GLenum mode, const DrawCall& call);
    const SpecialDraw* special() const { return special_; }
    Purpose purpose() const { return special_ ? special_->purpose : Purpose::render; }
    // Of the last draw.
    const Key& key() const { return key_; }

private:
    // The variants of one set of the user's shaders, which may be the empty set.
    struct Family {
        explicit Family(const Stages& stages);
        bool is_obsolete() const;

        UserShaders user;
        std::vector<std::weak_ptr<Executable>> members;
        aux::VariantCache<Variant> variants;
    };

    Family& find_family(const Stages& stages);
    void complete_rasterizer(pipe::Rasterizer& rasterizer) const;
    void bind_textures(pipe::Bindings& bindings) const;
    void override_state(pipe::DrawState& state) const;

    Profile& profile_;
    std::map<std::array<const Executable*, 3>, Family> families_;
    size_t sweep_at_ = 0;
    const SpecialDraw* special_ = nullptr;
    GLenum mode_ = GL_POINTS;
    ColorTargets targets_;

    Family* family_ = nullptr;
    Key key_{};
    const Variant* variant_ = nullptr;  // null while the user's shaders run as they are
    PerStage<std::vector<uint32_t>> constants_;
};

}  // namespace tepui::gl::legacy
