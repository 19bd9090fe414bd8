// The matrix stacks and the user's clip planes.
#include "gl/legacy/profile.h"

namespace tepui::gl {
namespace {

using namespace legacy;

Result<MatrixStack&> stack_to_change(Context& context) {
    Profile& profile = profile_of(context);
    State& state = profile.state;
    if (state.transform.matrix_mode == GL_TEXTURE) return profile.change().texture_matrices[TRY(profile.active_unit())];
    context.touch(Dirty::constants);
    return state.transform.matrix_mode == GL_MODELVIEW ? state.modelview : state.projection;
}

Status load(Context& context, const Matrix& matrix) {
    TRY(stack_to_change(context)).top = matrix;
    return {};
}

Status multiply(Context& context, const Matrix& matrix) {
    Matrix& top = TRY(stack_to_change(context)).top;
    top = top * matrix;
    return {};
}

Matrix matrix_of(const Input& elements) { return {vector_of<16>(elements)}; }

Matrix from_rows(const std::array<double, 16>& rows) { return matrix_of({rows.data(), Scalar::f64}).transposed(); }

Result<Vec4&> find_plane(State& state, GLenum name) {
    if (name - GL_CLIP_PLANE0 >= plane_count) return bad_enum("clip plane", name);
    return state.transform.clip_planes[name - GL_CLIP_PLANE0];
}

}  // namespace

namespace api {

Status matrix_mode(Context& context, GLenum mode) {
    profile_of(context).state.transform.matrix_mode =
        TRY(one_of("matrix mode", mode, {GL_MODELVIEW, GL_PROJECTION, GL_TEXTURE}));
    return {};
}

Status push_matrix(Context& context) {
    MatrixStack& stack = TRY(stack_to_change(context));
    if (stack.saved.size() + 1 == max_matrix_depth)
        return stack_overflow("the stack holds {} matrices", max_matrix_depth);
    stack.saved.push_back(stack.top);
    return {};
}

Status pop_matrix(Context& context) {
    MatrixStack& stack = TRY(stack_to_change(context));
    if (stack.saved.empty()) return stack_underflow("no matrix has been pushed");
    stack.top = stack.saved.back();
    stack.saved.pop_back();
    return {};
}

Status load_identity(Context& context) { return load(context, {}); }

Status load_matrix(Context& context, Input elements) { return load(context, matrix_of(elements)); }

Status load_transpose_matrix(Context& context, Input elements) {
    return load(context, matrix_of(elements).transposed());
}

Status mult_matrix(Context& context, Input elements) { return multiply(context, matrix_of(elements)); }

Status mult_transpose_matrix(Context& context, Input elements) {
    return multiply(context, matrix_of(elements).transposed());
}

Status translate(Context& context, Input by) { return multiply(context, Matrix::translation(vector_of<3>(by))); }

Status scale(Context& context, Input by) { return multiply(context, Matrix::scaling(vector_of<3>(by))); }

Status rotate(Context& context, Input values) {
    const auto [degrees, x, y, z] = vector_of<4>(values);
    return multiply(context, Matrix::rotation(degrees, {x, y, z}));
}

Status ortho(Context& context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble near,
             GLdouble far) {
    const double width = right - left, height = top - bottom, depth = far - near;
    if (width == 0 || height == 0 || depth == 0) return invalid_value("the volume is flat");
    // clang-format off
    return multiply(context, from_rows({2 / width, 0,          0,          -(right + left) / width,
                                        0,         2 / height, 0,          -(top + bottom) / height,
                                        0,         0,          -2 / depth, -(far + near) / depth,
                                        0,         0,          0,          1}));
    // clang-format on
}

Status frustum(Context& context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble near,
               GLdouble far) {
    const double width = right - left, height = top - bottom, depth = far - near;
    if (width == 0 || height == 0 || depth == 0) return invalid_value("the volume is flat");
    if (near <= 0 || far <= 0) return invalid_value("the volume does not lie before the eye");
    // clang-format off
    return multiply(context, from_rows({2 * near / width, 0,                 (right + left) / width,  0,
                                        0,                2 * near / height, (top + bottom) / height, 0,
                                        0,                0,                 -(far + near) / depth,   -2 * far * near / depth,
                                        0,                0,                 -1,                      0}));
    // clang-format on
}

Status clip_plane(Context& context, GLenum name, Input equation) {
    State& state = profile_of(context).change();
    TRY(find_plane(state, name)) = transform_plane(state.modelview.top, vector_of<4>(equation));
    return {};
}

Status get_clip_plane(Context& context, GLenum name, Output out) {
    return out.put(TRY(find_plane(profile_of(context).state, name)));
}

}  // namespace api
}  // namespace tepui::gl
