// Leaves the marks of trail.h. The first draws of a submission have one each. Later ones share one, so that a program
// with thousands of draws does not pay for them, unless a debug group ends or TEPUI_DEBUG=sync asks.
#include <bit>

#include "gallium/drm/context.h"

namespace tepui::drm {
namespace {

constexpr uint32_t steps_of_one_draw = 64, draws_a_later_step = 64;

}  // namespace

void Context::leave_mark(const pipe::Draw* draw, const pipe::Dispatch* dispatch) try {
    if (!trail_.progress) {
        const Upload word = progress_words_.append(sizeof(uint32_t), sizeof(uint32_t));
        batch_.use(progress_words_.chunk(), Use::write);
        trail_.progress = word.as<uint32_t>();
        trail_.address = word.address;
    }
    trail_.steps.reserve(std::bit_ceil(trail_.steps.size() + 1));
    emit_mark(trail_.address, trail_.steps.size() + 1);
    Step& step = trail_.steps.emplace_back(Step{std::exchange(marked_draws_, draws_), draws_, group_});
    if (draw) step.draw = *draw;
    if (dispatch) step.dispatch = *dispatch;
    until_mark_ = trail_.steps.size() < steps_of_one_draw ? 1 : draws_a_later_step;
} catch (const std::bad_alloc&) {
    until_mark_ = draws_a_later_step;  // the work itself needs no mark
}

void Context::mark_command(const pipe::Draw* draw, const pipe::Dispatch* dispatch) {
    leave_mark(draw, dispatch);
    if (waits_after_draws_) device_.timeline().wait(static_cast<uint64_t>(flush()));
}

void Context::end_step() {
    if (draws_ == marked_draws_) return;
    make_room();
    if (draws_ != marked_draws_) leave_mark();
}

void Context::push_group(std::string_view name) {
    end_step();
    group_ = std::make_shared<Group>(Group{std::string(name), group_});
}

void Context::pop_group() {
    end_step();
    if (group_) group_ = std::shared_ptr(group_->parent);
}

}  // namespace tepui::drm
