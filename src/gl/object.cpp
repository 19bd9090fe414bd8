#include "gl/object.h"

#include <unordered_map>
#include <vector>

namespace tepui::gl {

// Generated names are small and index a vector. Only names that an application chose itself can be large.
struct Names::Slots {
    struct Slot {
        std::shared_ptr<Object> object;
        bool in_use = false;
    };
    static constexpr GLuint dense_limit = 1 << 16;

    Slot* find(GLuint name) {
        if (name < dense_limit) return name < dense.size() ? &dense[name] : nullptr;
        const auto found = sparse.find(name);
        return found != sparse.end() ? &found->second : nullptr;
    }

    Slot& claim(GLuint name) {
        if (name < dense_limit && name >= dense.size()) dense.resize(name + 1);
        Slot& slot = name < dense_limit ? dense[name] : sparse[name];
        slot.in_use = true;
        return slot;
    }

    std::vector<Slot> dense;
    std::unordered_map<GLuint, Slot> sparse;
    // A deleted name comes back only after four billion others, so that a stale one stays an error.
    GLuint next = 1;
    const std::shared_ptr<Object> nothing;
};

Names::Names() : slots_(std::make_unique<Slots>()) {}

Names::~Names() { clear(); }

Status Names::generate(GLsizei count, GLuint* names) {
    TRY(check_not_negative("the count", count));
    for (GLuint& name : std::span(names, names ? count : 0)) name = reserve();
    return {};
}

GLuint Names::reserve() {
    while (slots_->next == 0 || in_use(slots_->next)) ++slots_->next;
    slots_->claim(slots_->next);
    return slots_->next++;
}

bool Names::in_use(GLuint name) const {
    const Slots::Slot* slot = slots_->find(name);
    return slot && slot->in_use;
}

const std::shared_ptr<Object>& Names::object(GLuint name) const {
    const Slots::Slot* slot = slots_->find(name);
    return slot ? slot->object : slots_->nothing;
}

void Names::insert(std::shared_ptr<Object> object) {
    Slots::Slot& slot = slots_->claim(object->name());
    slot.object = std::move(object);
}

void Names::erase(GLuint name) {
    Slots::Slot* slot = slots_->find(name);
    if (!slot) return;
    // The object goes last, as its destructor may come back to this table.
    const Slots::Slot old = std::exchange(*slot, {});
    slots_->sparse.erase(name);
}

void Names::clear() {
    const auto dense = std::exchange(slots_->dense, {});
    const auto sparse = std::exchange(slots_->sparse, {});
}

}  // namespace tepui::gl
