// A surface's buffers, and EGL's side of them.
#include "wsi/gbm/surface.h"

#include <algorithm>

#include "util/log.h"
#include "wsi/flipper.h"
#include "wsi/fourcc.h"
#include "wsi/gbm/gbm.h"
#include "wsi/shared_image.h"

namespace tepui::wsi {
namespace gbm {

Chain::Chain(std::shared_ptr<Node> node, std::unique_ptr<Buffer> first)
    : node(std::move(node)), desc{{first->width, first->height}, first->fourcc, 0, {first->layout.modifier}} {
    slots_[0].buffer = std::move(first);
}

// The one that was shown longest ago, since a program may release a buffer while the display is still leaving it.
Result<Chain::Slot&> Chain::free_slot() {
    if (!slots_[0].buffer) return Failure{"the gbm_surface has been destroyed"};
    Slot& slot = *std::ranges::min_element(
        slots_, {}, [](const Slot& each) { return std::tuple(each.locked, !each.buffer, each.frame); });
    if (slot.locked) return Failure{"all buffers of the gbm_surface are locked"};
    if (slot.buffer) return slot;
    auto created = Buffer::create(slots_[0].buffer->device, node, desc);
    if (!created) throw std::bad_alloc();
    slot.buffer = created.take();
    return slot;
}

Buffer* Chain::lock_front() {
    const std::lock_guard lock(mutex_);
    if (!front_) return nullptr;
    front_->locked = true;
    return std::exchange(front_, nullptr)->buffer.get();
}

void Chain::release(const gbm_bo* buffer) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) slot.locked &= slot.buffer.get() != buffer;
}

bool Chain::has_free() {
    const std::lock_guard lock(mutex_);
    return !std::ranges::all_of(slots_, &Slot::locked);
}

void Chain::close() {
    std::unique_lock lock(mutex_);
    const auto slots = std::exchange(slots_, {});
    front_ = nullptr;
    lock.unlock();
    for (const Slot& slot : slots)
        if (Buffer* buffer = slot.buffer.get(); buffer && buffer->destroy_user_data)
            buffer->destroy_user_data(buffer, buffer->user_data);
}

}  // namespace gbm

namespace {

// Whether the first `count` of R, G, B and A are alike but for their places.
bool has_same_channels(Format a, Format b, size_t count) {
    const auto shape = [](const Channel& channel) { return std::pair(channel.kind, channel.bits); };
    return std::ranges::equal(std::span(format_info(a).channels).first(count),
                              std::span(format_info(b).channels).first(count), {}, shape, shape);
}

// Frames are drawn in one texture, which so is always preserved, and copied out.
class GbmWindow final : public Window {
public:
    GbmWindow(std::shared_ptr<gbm::Chain> chain, Format format)
        : chain_(std::move(chain)),
          texture_(device().create_texture({.format = format, .width = extent().width, .height = extent().height})) {
        chain_->has_window = true;
    }
    ~GbmWindow() override { chain_->has_window = false; }

    Extent extent() const override { return chain_->desc.extent; }
    std::shared_ptr<pipe::Texture> acquire() override { return texture_; }
    uint32_t age() override { return has_frame_; }

    Result<void> present(pipe::Context& context, const Presentation& /*presentation*/) override {
        has_frame_ = true;
        return chain_->swap([&](gbm::Buffer& buffer) {
            buffer.texture ? flipper_.copy(device(), context, buffer.texture, texture_) : write(context, buffer);
        });
    }

private:
    pipe::Device& device() const { return *chain_->node->device; }

    void write(pipe::Context& context, gbm::Buffer& dumb) const {
        const auto [width, height] = extent();
        const RowConverter convert(format_info(dumb.format()), format_info(linear_twin(texture_->desc().format)));
        const pipe::Pixels to = flipped({dumb.dumb_memory.data(), dumb.stride}, height);
        const pipe::Pixels from = context.map(*texture_, 0, {.width = width, .height = height}, {pipe::Access::read});
        for (ptrdiff_t y = 0; y < height; ++y)
            convert(to.data + y * to.row_stride, from.data + y * from.row_stride, width);
        context.unmap(*texture_);
    }

    std::shared_ptr<gbm::Chain> chain_;
    std::shared_ptr<pipe::Texture> texture_;
    Flipper flipper_;
    bool has_frame_ = false;
};

class GbmConnection final : public Connection {
public:
    // A visual is a fourcc.
    std::vector<NativeVisual> visuals(Format format) const override {
        std::vector<NativeVisual> found;
        for (const Fourcc& each : fourccs())
            if (has_same_channels(each.format, format, 4)) found.push_back({each.code});
        return found;
    }

    // Programs pair a config that has alpha with a surface that has none, and the other way round.
    Result<std::unique_ptr<Window>, WindowError> create_window(void* native, Native /*kind*/,
                                                               std::shared_ptr<pipe::Device> device,
                                                               Format format) override {
        auto* const surface = static_cast<gbm_surface*>(native);
        if (!surface || !gbm::own(surface->device)) return WindowError::invalid;
        const std::shared_ptr<gbm::Chain>& chain = static_cast<gbm::Surface*>(surface)->chain;
        if (chain->node->device != device) return WindowError::invalid;
        if (chain->has_window) return WindowError::in_use;
        if (!has_same_channels(format_of(chain->desc.fourcc), format, 3)) return WindowError::mismatch;
        return std::make_unique<GbmWindow>(chain, format);
    }
};

}  // namespace

// The default display has no device, and so only pbuffers.
Result<std::unique_ptr<Connection>> connect_gbm(void* native_display, int /*screen*/) {
    if (!native_display) return nullptr;
    if (gbm::own(static_cast<gbm_device*>(native_display))) return std::make_unique<GbmConnection>();
    const Failure foreign{"another back end made the GBM device: `tepui run` or GBM_BACKEND=tepui chooses ours"};
    log("{}", foreign.message);
    return foreign;
}

}  // namespace tepui::wsi
