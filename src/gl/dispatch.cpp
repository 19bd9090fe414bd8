#include "gl/dispatch.h"

#include <algorithm>
#include <stdexcept>

#include "gl/legacy_hooks.h"
#include "util/float_mode.h"

namespace tepui::gl {
namespace {

thread_local Context* current;

Status call(Context& context, const EntryPoint& entry, Word* words) {
    if (!context.available[entry.index]) [[unlikely]] {
        if (context.lost) return make_error(GL_CONTEXT_LOST, "the context has been reset", {});
        return invalid_operation("it is not part of {}", context.version_string);
    }
    try {
        return context.intercepting ? context.legacy->intercept(entry, words) : entry.invoke(context, words);
    } catch (const std::bad_alloc&) {
    } catch (const std::length_error&) {
    }
    // Work that stopped half way may have consumed dirty bits.
    context.touch(Dirty::everything);
    return out_of_memory("an allocation failed");
}

bool is_available(const Context& context, const EntryPoint& entry) {
    if (context.lost && !entry.survives_reset) return false;
    if (context.has(Need{.gl = entry.gl, .es = entry.es, .compatibility = entry.compatibility})) return true;
    for (const Ext* extension = &entry_point_extensions()[entry.first_extension]; *extension != Ext::none; ++extension)
        if (context.has(*extension)) return true;
    return false;
}

}  // namespace

void dispatch(const EntryPoint& entry, Word* words) noexcept {
    Context* context = current;
    if (!context) return;
    const DefaultFloatMode float_mode;
    const ShareLock lock(*context->shared);
    if (const Status status = call(*context, entry, words); !status) context->record(status.error(), entry.name);
}

Context* current_context() { return current; }

void set_current_context(Context* context) { current = context; }

std::unique_ptr<bool[]> find_available_entry_points(const Context& context) {
    auto available = std::make_unique<bool[]>(entry_points().size());
    for (const EntryPoint& entry : entry_points()) available[entry.index] = is_available(context, entry);
    return available;
}

Proc get_proc_address(std::string_view name) {
    const auto procs = proc_names();
    const auto found =
        std::ranges::lower_bound(procs, name, {}, [](const ProcName& proc) { return std::string_view(proc.name); });
    return found != procs.end() && found->name == name ? found->proc : nullptr;
}

}  // namespace tepui::gl
