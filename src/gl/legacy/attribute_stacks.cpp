// glPushAttrib and glPushClientAttrib. Pushing a group makes the steps that will bring it back.
#include "gl/legacy/attribute_stacks.h"

#include <functional>

#include "gl/framebuffer/framebuffer.h"
#include "gl/get.h"
#include "gl/legacy/lighting.h"
#include "gl/legacy/pixel_transfer.h"
#include "gl/pixel/transfer.h"
#include "gl/render_state.h"
#include "gl/texture/units.h"

namespace tepui::gl {
namespace legacy {

class SavedState {
public:
    // These must outlive the context's stacks.
    template <class... Fields>
    void keep(Fields&... fields) {
        (keep_bytes(fields), ...);
    }
    void on_restore(std::function<void()> step) { steps_.push_back(std::move(step)); }

    void restore() const {
        const std::byte* next = bytes_.data();
        for (const std::span<std::byte> field : fields_) {
            std::copy_n(next, field.size(), field.begin());
            next += field.size();
        }
        for (const auto& step : steps_) step();
    }

private:
    template <class Field>
    void keep_bytes(Field& field) {
        static_assert(std::is_trivially_copyable_v<Field>);
        const std::span<std::byte> bytes = fields_.emplace_back(std::as_writable_bytes(std::span(&field, 1)));
        bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    }

    std::vector<std::span<std::byte>> fields_;
    std::vector<std::byte> bytes_;
    std::vector<std::function<void()>> steps_;
};

struct AttributeStacks {
    std::vector<SavedState> server, client;
};

namespace {

// The enables of the groups in `mask`. GL_ENABLE_BIT has them all.
void save_enables(Profile& profile, GLbitfield mask, SavedState& saved) {
    RenderState& core = *profile.context.state;
    Enables& own = profile.state.enables;
    const auto has = [&](GLbitfield group) { return mask & (group | GL_ENABLE_BIT); };
    if (has(GL_COLOR_BUFFER_BIT)) {
        saved.keep(own.alpha_test, own.index_logic_op, core.dither, core.color_logic_op, core.framebuffer_srgb);
        for (TargetState& target : core.targets) saved.keep(target.blend);
    }
    if (has(GL_DEPTH_BUFFER_BIT)) saved.keep(core.depth_test);
    if (has(GL_EVAL_BIT)) saved.keep(own.maps, own.auto_normal);
    if (has(GL_FOG_BIT)) saved.keep(own.fog, own.color_sum);
    if (has(GL_LIGHTING_BIT)) saved.keep(own.lighting, own.lights, own.color_material);
    if (has(GL_LINE_BIT)) saved.keep(own.line_stipple, core.line_smooth);
    if (has(GL_MULTISAMPLE_BIT))
        saved.keep(core.multisample, core.alpha_to_coverage, core.alpha_to_one, core.sample_coverage,
                   core.sample_shading);
    if (has(GL_POINT_BIT)) saved.keep(own.point_smooth, own.point_sprite);
    if (has(GL_POLYGON_BIT))
        saved.keep(own.polygon_stipple, core.cull, core.polygon_smooth, core.offset_fill, core.offset_line,
                   core.offset_point);
    if (has(GL_SCISSOR_BIT)) saved.keep(core.scissor_test);
    if (has(GL_STENCIL_BUFFER_BIT)) saved.keep(core.stencil_test);
    if (has(GL_TEXTURE_BIT)) saved.keep(own.units);
    if (has(GL_TRANSFORM_BIT)) saved.keep(own.normalize, own.rescale_normal, core.clip_distance, core.depth_clamp);
    if (has(0)) saved.keep(own.program_two_side, core.program_point_size, core.seamless_cube);
}

// It belongs to a framebuffer, and is brought back only if that one is still bound.
template <class Field>
void save_buffer_choice(Context& context, const std::shared_ptr<Framebuffer>& bound, Field Framebuffer::* field,
                        SavedState& saved) {
    saved.on_restore([&context, &bound, field, owner = std::weak_ptr(bound), choice = (*bound).*field] {
        if (owner.lock() != bound || (*bound).*field == choice) return;
        (*bound).*field = choice;
        bound->changed(context);
    });
}

// An object that has been deleted since is not bound again.
template <class T>
std::shared_ptr<T> if_named(const NameTable<T>& names, const std::shared_ptr<T>& object) {
    return object && names.find(object->name()) == object.get() ? object : nullptr;
}

void save_parameters(Context& context, const std::shared_ptr<Texture>& texture, SavedState& saved) {
    saved.on_restore([&context, texture, parameters = texture->parameters] {
        if (std::exchange(texture->parameters, parameters) != parameters) texture->changed(context);
    });
}

void save_textures(Context& context, SavedState& saved) {
    TextureState& state = *context.textures;
    saved.keep(state.active);
    for (const std::shared_ptr<Texture>& texture : state.defaults) save_parameters(context, texture, saved);
    for (const TextureUnit& unit : state.units)
        for (const std::shared_ptr<Texture>& texture : unit.textures)
            if (texture) save_parameters(context, texture, saved);
    saved.on_restore([&context, units = state.units] {
        for (size_t i = 0; i < units.size(); ++i) {
            TextureUnit& unit = context.textures->units[i];
            unit.lod_bias = units[i].lod_bias;
            for (const Target target : all<Target>)
                unit.textures[target] = if_named(context.shared->textures, units[i].textures[target]);
        }
    });
}

void save_color_buffer(Profile& profile, SavedState& saved) {
    RenderState& core = *profile.context.state;
    FramebufferState& framebuffers = *profile.context.framebuffers;
    saved.keep(profile.state.color_buffer, core.targets, core.blend_color, core.logic_op, framebuffers.clear.color,
               framebuffers.clamp_fragment_color, framebuffers.clamp_read_color);
    save_buffer_choice(profile.context, framebuffers.draw, &Framebuffer::draw_buffers, saved);
}

SavedState save_server_state(Profile& profile, GLbitfield mask) {
    Context& context = profile.context;
    RenderState& core = *context.state;
    FramebufferState& framebuffers = *context.framebuffers;
    State& own = profile.state;
    SavedState saved;
    commit_tracked_color(profile);
    save_enables(profile, mask, saved);
    if (mask & GL_ACCUM_BUFFER_BIT) saved.keep(own.accum_clear);
    if (mask & GL_COLOR_BUFFER_BIT) save_color_buffer(profile, saved);
    if (mask & GL_CURRENT_BIT) saved.keep(context.vertices->current, own.raster);
    if (mask & GL_DEPTH_BUFFER_BIT) saved.keep(core.depth_func, core.depth_mask, framebuffers.clear.depth);
    if (mask & GL_EVAL_BIT) saved.keep(own.grids);
    if (mask & GL_FOG_BIT) saved.keep(own.fog);
    if (mask & GL_HINT_BIT)
        saved.keep(own.hints, core.line_smooth_hint, core.polygon_smooth_hint, core.compression_hint,
                   core.derivative_hint, core.mipmap_hint);
    if (mask & GL_LIGHTING_BIT) saved.keep(own.lighting, core.provoking_vertex, framebuffers.clamp_vertex_color);
    if (mask & GL_LINE_BIT) saved.keep(own.line_stipple, core.line_width);
    if (mask & GL_LIST_BIT) saved.keep(own.list_base);
    if (mask & GL_MULTISAMPLE_BIT)
        saved.keep(core.sample_coverage_value, core.sample_coverage_invert, core.min_sample_shading);
    if (mask & GL_PIXEL_MODE_BIT) {
        saved.keep(own.pixel_mode);
        saved.on_restore([&profile] { update_pixel_transfer(profile); });
        save_buffer_choice(context, framebuffers.read, &Framebuffer::read_buffer, saved);
    }
    if (mask & GL_POINT_BIT)
        saved.keep(own.points, core.point_size, core.point_fade_threshold, core.point_coord_origin);
    if (mask & GL_POLYGON_BIT)
        saved.keep(core.cull_face, core.front_face, core.polygon_mode, core.offset_factor, core.offset_units);
    if (mask & GL_POLYGON_STIPPLE_BIT) saved.keep(own.polygon_stipple);
    if (mask & GL_SCISSOR_BIT) saved.keep(core.scissor);
    if (mask & GL_STENCIL_BUFFER_BIT) saved.keep(core.front, core.back, framebuffers.clear.stencil);
    if (mask & GL_TEXTURE_BIT) {
        saved.keep(own.units);
        save_textures(context, saved);
    }
    if (mask & GL_TRANSFORM_BIT) saved.keep(own.transform);
    if (mask & GL_VIEWPORT_BIT) saved.keep(core.viewport, core.depth_range);
    return saved;
}

void save_binding(Context& context, std::shared_ptr<Buffer>& binding, SavedState& saved) {
    saved.on_restore([&context, &binding, buffer = binding] { binding = if_named(context.shared->buffers, buffer); });
}

SavedState save_client_state(Profile& profile, GLbitfield mask) {
    Context& context = profile.context;
    SavedState saved;
    if (mask & GL_CLIENT_PIXEL_STORE_BIT) {
        saved.keep(context.pixels->pack, context.pixels->unpack);
        save_binding(context, context.buffers->pixel_pack, saved);
        save_binding(context, context.buffers->pixel_unpack, saved);
    }
    if (mask & GL_CLIENT_VERTEX_ARRAY_BIT) {
        RenderState& core = *context.state;
        saved.keep(profile.state.client_unit, profile.state.locked, core.primitive_restart,
                   core.primitive_restart_fixed_index, core.restart_index);
        save_binding(context, context.buffers->array, saved);
        saved.on_restore(
            [&context, array = context.vertices->array, state = VertexArrayState(*context.vertices->array)] {
                if (array->name() != 0 && !if_named(context.vertex_array_names, array)) return;
                context.vertices->array = array;
                static_cast<VertexArrayState&>(*array) = state;
                array->elements = if_named(context.shared->buffers, state.elements);
            });
    }
    return saved;
}

Status push(Profile& profile, std::vector<SavedState>& stack, SavedState (*save)(Profile&, GLbitfield),
            GLbitfield mask) {
    if (stack.size() == max_attribute_depth)
        return stack_overflow("the stack holds {} sets of state", max_attribute_depth);
    stack.push_back(save(profile, mask));
    return {};
}

Status pop(Profile& profile, std::vector<SavedState>& stack) {
    if (stack.empty()) return stack_underflow("no state has been pushed");
    commit_tracked_color(profile);
    stack.back().restore();
    stack.pop_back();
    profile.context.touch(Dirty::everything);
    return {};
}

}  // namespace

std::optional<Value> get_stack_depth(const Profile& profile, GLenum name) {
    if (name == GL_ATTRIB_STACK_DEPTH) return profile.stacks ? profile.stacks->server.size() : 0;
    if (name == GL_CLIENT_ATTRIB_STACK_DEPTH) return profile.stacks ? profile.stacks->client.size() : 0;
    return std::nullopt;
}

}  // namespace legacy

namespace api {

using namespace legacy;

Status push_attrib(Context& context, GLbitfield mask) {
    return push(profile_of(context), made(profile_of(context).stacks).server, save_server_state, mask);
}

Status pop_attrib(Context& context) { return pop(profile_of(context), made(profile_of(context).stacks).server); }

Status push_client_attrib(Context& context, GLbitfield mask) {
    return push(profile_of(context), made(profile_of(context).stacks).client, save_client_state, mask);
}

Status pop_client_attrib(Context& context) { return pop(profile_of(context), made(profile_of(context).stacks).client); }

}  // namespace api
}  // namespace tepui::gl
