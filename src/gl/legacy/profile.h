// The compatibility profile of one context. Its methods are the core's hooks, each defined beside what it concerns.
#pragma once

#include "gl/legacy/state.h"
#include "gl/legacy_hooks.h"
#include "gl/vertex_array.h"

namespace tepui::gl::legacy {

class Immediate;
class ShaderCache;
struct Accumulation;
struct AttributeStacks;
struct Evaluators;
struct ListState;
struct PixelTransfer;
struct RenderMode;
struct Traits;

// The conventional attributes, as indices into a vertex array and the current values.
namespace attribute {
constexpr uint32_t position = conventional_attribute(link::AttributeSource::vertex);
constexpr uint32_t normal = conventional_attribute(link::AttributeSource::normal);
constexpr uint32_t color = conventional_attribute(link::AttributeSource::color);
constexpr uint32_t secondary_color = conventional_attribute(link::AttributeSource::secondary_color);
constexpr uint32_t fog_coord = conventional_attribute(link::AttributeSource::fog_coord);
constexpr uint32_t tex_coord = conventional_attribute(link::AttributeSource::tex_coord0);
constexpr uint32_t edge_flag = tex_coord + unit_count;
constexpr uint32_t index = edge_flag + 1;
static_assert(index < attribute_count);
}  // namespace attribute

class Profile final : public Legacy {
public:
    explicit Profile(Context& owner);
    ~Profile() override;

    Status intercept(const EntryPoint& entry, Word* words) override;
    void set_current(uint32_t attribute, const CurrentValue& value) override;
    void flush() override;
    Status draw(const DrawCall& call) override;
    Result<bool> clear(GLbitfield mask) override;
    void revise_shading(GLenum mode) override;
    void complete_shading(Shading& shading) override;
    void fill_uniform(std::string_view name, std::span<uint32_t> words) override;
    void complete_state(uint32_t dirty, pipe::DrawState& draw_state) override;
    std::optional<Result<Value>> get(GLenum name) override;
    std::optional<const void*> get_pointer(GLenum name) override;
    std::optional<Result<bool>> is_enabled(GLenum capability) override;
    std::optional<Status> set_enabled(GLenum capability, bool enabled) override;
    GLenum* find_hint(GLenum target) override;
    Result<Object&> find_list(GLuint name) override;
    Status set_point_parameter(GLenum name, Input value) override;

    // The state, for a change that shaders may depend on. One to their constants alone can touch those instead.
    State& change() {
        key_is_stale = true;
        context.touch(Dirty::constants);
        return state;
    }
    Vec4 current(uint32_t attribute) const;
    // The active texture unit, if it has fixed-function state.
    Result<uint32_t> active_unit() const;
    // As glClampColor and the draw framebuffer decide.
    bool clamps(GLenum mode) const;
    // A colour of the state, as fragments and queries see it.
    Vec4 fragment_color(const Vec4& color) const;
    void update_intercepting();

    Context& context;
    State state;
    bool key_is_stale = true;
    std::vector<Traits> traits;  // by EntryPoint::index: see traits_of()

    // For VertexSource.
    PropertyMask material_arrays = 0;  // the properties that the vertices carry
    std::shared_ptr<VertexArray> spare_array;

    const std::shared_ptr<Immediate> immediate;
    const std::shared_ptr<ShaderCache> shaders;
    // Null until a command needs them: see made().
    std::shared_ptr<ListState> lists;
    std::shared_ptr<AttributeStacks> stacks;
    std::shared_ptr<PixelTransfer> transfer;
    std::shared_ptr<Accumulation> accumulation;
    std::shared_ptr<RenderMode> render_mode;
    std::shared_ptr<Evaluators> evaluators;
};

inline Profile& profile_of(const Context& context) { return static_cast<Profile&>(*context.legacy); }

template <class Part>
Part& made(std::shared_ptr<Part>& part) {
    if (!part) part = std::make_shared<Part>();
    return *part;
}

// The numbers of a command's last arguments. Integers stand for their own value in a vector, and for a fraction in a
// colour. Programs do set vectors through the commands that take one number; the rest is then zero.
template <size_t n>
std::array<float, n> vector_of(const Input& input) {
    std::array<float, n> result{};
    for (size_t i = 0; i < (input.size ? input.size : n); ++i) result[i] = input.as_float(i);
    return result;
}
Vec4 color_of(const Input& input);
// The value, if it is one of `allowed`.
Result<GLenum> one_of(const char* what, GLenum value, std::initializer_list<GLenum> allowed);

}  // namespace tepui::gl::legacy
