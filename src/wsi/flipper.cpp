#include "wsi/flipper.h"

#include <utility>

namespace tepui::wsi {

void Flipper::copy(pipe::Device& device, pipe::Context& context, const std::shared_ptr<pipe::Texture>& to,
                   const std::shared_ptr<pipe::Texture>& from) {
    if (std::exchange(context_, &context) != &context) blitter_.emplace(device, context);
    const auto width = static_cast<int32_t>(to->desc().width), height = static_cast<int32_t>(to->desc().height);
    blitter_->blit({.to = {to, linear_twin(to->desc().format)},
                    .from = {from, linear_twin(from->desc().format)},
                    .aspects = {1},
                    .x = {.length = width},
                    .y = {.length = height, .source = static_cast<double>(height), .step = -1}});
    context.flush();
}

}  // namespace tepui::wsi
