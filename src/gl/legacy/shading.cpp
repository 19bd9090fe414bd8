#include "gl/legacy/shading.h"

#include <algorithm>
#include <cmath>

#include "gl/legacy/variant.h"
#include "gl/render_state.h"

namespace tepui::gl::legacy {
namespace {

// A change to any of these may change the key.
constexpr uint32_t key_inputs = Dirty::textures | Dirty::attributes | Dirty::rasterizer | Dirty::framebuffer;

}  // namespace

ShaderCache::ShaderCache(Profile& profile) : profile_(profile) {}

ShaderCache::~ShaderCache() = default;

ShaderCache::Family::Family(const Stages& stages) : user(stages) {
    for (const std::shared_ptr<Executable>& executable : stages)
        if (executable) members.push_back(executable);
}

bool ShaderCache::Family::is_obsolete() const {
    return std::ranges::any_of(members, &std::weak_ptr<Executable>::expired);
}

ShaderCache::Family& ShaderCache::find_family(const Stages& stages) {
    const std::array<const Executable*, 3> members{stages[Stage::vertex].get(), stages[Stage::geometry].get(),
                                                   stages[Stage::fragment].get()};
    if (const auto found = families_.find(members); found != families_.end()) {
        if (!found->second.is_obsolete()) return found->second;
        families_.erase(found);
    }
    if (families_.size() >= sweep_at_) {
        std::erase_if(families_, [](const auto& entry) { return entry.second.is_obsolete(); });
        sweep_at_ = 2 * families_.size();
    }
    return families_.try_emplace(members, stages).first->second;
}

void ShaderCache::revise(GLenum mode) {
    Context& context = profile_.context;
    if (context.dirty & Dirty::framebuffer) targets_ = describe_targets(profile_);
    // The size of points is the core's state, and a uniform here.
    if (context.dirty & Dirty::rasterizer) context.touch(Dirty::constants);
    const bool stale = std::exchange(profile_.key_is_stale, false) || mode != mode_ || (context.dirty & key_inputs);
    mode_ = mode;
    if (!stale || (context.dirty & Dirty::program)) return;
    if (make_key(profile_, family_->user, targets_, mode) != key_) context.touch(Dirty::program);
}

void ShaderCache::complete(Shading& shading) {
    Stages& stages = shading.stages;
    if (purpose() >= Purpose::bitmap) stages[Stage::vertex] = stages[Stage::geometry] = nullptr;
    if (purpose() >= Purpose::stencils || purpose() == Purpose::capture) stages[Stage::fragment] = nullptr;

    const auto point_size_source = [&] {
        return std::pair(family_ && family_->user.vertex, key_.vertex.attenuate_points);
    };
    const auto old_source = point_size_source();
    family_ = nullptr;
    family_ = &find_family(stages);
    const UserShaders& user = family_->user;
    key_ = make_key(profile_, user, targets_, mode_);
    if (point_size_source() != old_source) profile_.context.touch(Dirty::rasterizer);

    variant_ = nullptr;
    if (user.vertex && user.fragment && key_ == Key{}) return;
    variant_ = &family_->variants.find(std::as_bytes(std::span(&key_, 1)),
                                       [&] { return make_variant(*profile_.context.device, stages, user, key_); });
    shading.code = variant_->code;
    shading.attributes = &variant_->attributes;
}

void ShaderCache::complete_rasterizer(pipe::Rasterizer& rasterizer) const {
    const State& state = profile_.state;
    if (state.enables.line_stipple) {
        rasterizer.line_stipple = state.line_stipple.pattern;
        rasterizer.line_stipple_factor = state.line_stipple.factor;
    }
    if (!family_->user.vertex) rasterizer.program_point_size = key_.vertex.attenuate_points;
    float size = std::min(std::max(rasterizer.point_size, state.points.min_size), state.points.max_size);
    const bool aliased = !state.enables.point_sprite && !state.enables.point_smooth &&
                         !(targets_.multisampled && rasterizer.multisample);
    if (aliased) size = std::max(std::round(size), 1.0F);
    rasterizer.point_size = std::min(size, profile_.context.limits.point_size);
}

void ShaderCache::bind_textures(pipe::Bindings& bindings) const {
    for (uint32_t unit = 0; unit < unit_count; ++unit) {
        const UnitKey& key = key_.fragment.units[unit];
        if (!key.enabled) continue;
        resolve_texture_unit(profile_.context, unit,
                             {target_info(key.target).name, ir::ScalarKind::floating, key.shadow},
                             bindings.textures[unit], bindings.samplers[unit]);
    }
    if (purpose() < Purpose::bitmap) return;
    bindings.textures[variant_->image_entry] = special_->image;
    bindings.samplers[variant_->image_entry] = {};
}

void ShaderCache::override_state(pipe::DrawState& state) const {
    state.feedback = special_->capture;
    if (purpose() == Purpose::capture) {
        state.rasterizer.discard = true;
        return;
    }
    const DrawTarget target = *check_draw_target(profile_.context);
    state.rasterizer = {.discard = state.rasterizer.discard, .depth_clamp = true, .multisample = false};
    state.viewport = {.width = static_cast<float>(target.width), .height = static_cast<float>(target.height)};
    if (purpose() < Purpose::stencils) return;

    // Only the scissor and the write masks apply to these.
    const RenderState& gl = *profile_.context.state;
    const bool colors = purpose() == Purpose::raw_colors, depths = purpose() == Purpose::depths_and_stencils;
    const pipe::StencilFace replace{.pass = pipe::StencilOp::replace,
                                    .write_mask = static_cast<uint8_t>(gl.front.write_mask)};
    state.depth_stencil = {depths, depths && gl.depth_mask, pipe::Compare::always, !colors, replace, replace};
    state.blend = {};
    for (size_t i = 0; i < gl.targets.size(); ++i)
        state.blend.targets[i].write_mask = colors ? gl.targets[i].write_mask() : 0;
}

void ShaderCache::complete(uint32_t dirty, pipe::DrawState& state) {
    if (dirty & Dirty::rasterizer) complete_rasterizer(state.rasterizer);
    state.counted = purpose() != Purpose::capture && purpose() < Purpose::stencils;
    if (!variant_) return;
    for (const Stage stage : {Stage::vertex, Stage::geometry, Stage::fragment}) {
        if (!(dirty & Dirty::constants) || variant_->constants[stage].empty()) continue;
        variant_->constants[stage].fill(profile_, state.bindings[stage].constants, constants_[stage]);
        state.bindings[stage].constants = constants_[stage];
    }
    if (dirty & Dirty::textures) bind_textures(state.bindings[Stage::fragment]);
    if (special_) override_state(state);
}

Status ShaderCache::draw_special(const SpecialDraw& special, GLenum mode, const DrawCall& call) {
    // The state that the draw overrides is redone after it, even if it throws.
    struct Scope {
        ShaderCache& cache;

        void set(const SpecialDraw* draw) const {
            cache.special_ = draw;
            cache.profile_.context.touch(pipe::Dirty::all);
        }
        ~Scope() { set(nullptr); }
    } const scope{*this};
    scope.set(&special);
    TRY(profile_.context.draws->prepare(mode));
    profile_.context.draws->draw(call);
    return {};
}

void Profile::revise_shading(GLenum mode) { shaders->revise(mode); }

void Profile::complete_shading(Shading& shading) { shaders->complete(shading); }

void Profile::complete_state(uint32_t dirty, pipe::DrawState& draw_state) { shaders->complete(dirty, draw_state); }

}  // namespace tepui::gl::legacy
