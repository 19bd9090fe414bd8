// How each kind of command goes into the open list.
#include <algorithm>
#include <cstring>

#include "compiler/ir/module.h"
#include "gl/legacy/commands.h"
#include "gl/legacy/lists.h"
#include "gl/pixel/transfer.h"
#include "util/arithmetic.h"

namespace tepui::gl::legacy {
namespace {

using Kind = DisplayList::Call::Kind;

size_t parameter_size(GLenum name) {
    switch (name) {
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_SPECULAR:
    case GL_EMISSION:
    case GL_POSITION:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_FOG_COLOR:
    case GL_OBJECT_PLANE:
    case GL_EYE_PLANE:
    case GL_TEXTURE_ENV_COLOR:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA: return 4;
    case GL_SPOT_DIRECTION:
    case GL_COLOR_INDEXES:
    case GL_POINT_DISTANCE_ATTENUATION: return 3;
    default: return 1;
    }
}

size_t count_in(const Word& word) { return std::max<int64_t>(word.integer, 0); }

// How many scalars the last argument points to.
size_t input_length(const EntryPoint& entry, std::span<const Word> arguments) {
    const std::string_view name = entry.definition;
    const auto from_end = [&](size_t i) { return arguments[arguments.size() - i]; };
    if (name.ends_with("_p")) return 1;
    if (name.ends_with("uniform")) return entry.input_scalars * count_in(from_end(2));
    if (name.ends_with("uniform_matrix")) return entry.input_scalars * count_in(from_end(3));
    if (entry.input_scalars) return entry.input_scalars;
    if (name.ends_with("_matrix")) return 16;
    if (name == "clip_plane") return 4;
    if (name == "clear_buffer") return arguments[0].integer == GL_COLOR ? 4 : 1;
    return arguments.size() > 1 ? parameter_size(from_end(2).integer) : 1;
}

void append_call(DisplayList& list, const EntryPoint& entry, std::span<const Word> arguments) {
    const void* data = entry.input_size ? arguments.back().pointer : nullptr;
    const size_t first = list.words.size(), bytes = data ? entry.input_size * input_length(entry, arguments) : 0;
    list.words.insert(list.words.end(), arguments.begin(), arguments.end());
    list.words.resize(list.words.size() + divide_up(bytes, sizeof(Word)));
    if (bytes) std::memcpy(&list.words[first + arguments.size()], data, bytes);
    list.calls.push_back({&entry, first, data ? Kind::with_data : Kind::plain});
}

void append_action(DisplayList& list, const EntryPoint& entry, Action action) {
    list.actions.push_back(std::move(action));
    list.calls.push_back({&entry, list.actions.size() - 1, Kind::action});
}

// Puts the unpacking state of another time in place, without a buffer, for as long as it lives.
class UnpackScope {
public:
    UnpackScope(Context& context, const PixelStore& store)
        : context_(context),
          store_(std::exchange(context.pixels->unpack, store)),
          buffer_(std::exchange(context.buffers->pixel_unpack, nullptr)) {}
    UnpackScope(const UnpackScope&) = delete;
    UnpackScope& operator=(const UnpackScope&) = delete;
    ~UnpackScope() {
        context_.pixels->unpack = store_;
        context_.buffers->pixel_unpack = std::move(buffer_);
    }

private:
    Context& context_;
    PixelStore store_;
    std::shared_ptr<Buffer> buffer_;
};

void append_with_memory(Profile& profile, const EntryPoint& entry, std::span<const Word> arguments,
                        const ClientMemory& memory) {
    std::vector<std::byte> copy;
    if (!memory.is_null()) {
        const MappedMemory mapped(profile.context, memory, Direction::unpack);
        copy.assign(mapped.data(), mapped.data() + memory.size);
    }
    append_action(*profile.lists->open, entry,
                  [&entry, saved = std::vector(arguments.begin(), arguments.end()), copy = std::move(copy),
                   store = profile.context.pixels->unpack](Profile& running) {
                      std::vector<Word> words = saved;
                      words.back().pointer = copy.empty() ? nullptr : copy.data();
                      const UnpackScope scope(running.context, store);
                      return entry.invoke(running.context, words.data());
                  });
}

// Arguments that are wrong leave nothing to copy, and give their error when the list runs.
Result<ClientMemory> find_image(Context& context, std::string_view name, std::span<const Word> arguments) {
    const bool is_texture = name.starts_with("tex_"), is_bitmap = name == "bitmap" || name == "polygon_stipple";
    const unsigned axes = is_texture ? name[name.size() - 2] - '0' : 2;
    const size_t first_size = !is_texture ? 0 : name.starts_with("tex_sub") ? 2 + axes : 3, last = arguments.size() - 1;
    Extent size{1, 1, 1};
    for (unsigned i = 0; i < axes; ++i)
        size[i] = last == 0 ? 32 : static_cast<int32_t>(arguments[first_size + i].integer);
    const Result<ClientFormat> format =
        is_bitmap ? client_format(context, GL_COLOR_INDEX, GL_BITMAP)
                  : client_format(context, arguments[last - 2].integer, arguments[last - 1].integer);
    const bool too_large =
        is_texture && std::max({size[0], size[1], size[2]}) > int64_t{context.limits.texture_2d_size} + 2;
    if (!format || is_empty(size) || too_large) return ClientMemory{};
    return TRY(client_image(context, Direction::unpack, *format, size, axes, arguments[last].pointer)).memory;
}

Result<ClientMemory> find_bytes(Context& context, std::string_view name, std::span<const Word> arguments) {
    const size_t count = count_in(arguments[arguments.size() - 2]);
    const void* pointer = arguments.back().pointer;
    if (name == "draw_buffers" || name == "uniform_subroutinesuiv") {
        const size_t most = name == "draw_buffers" ? ir::max_color_targets : ir::max_subroutine_locations;
        return ClientMemory{nullptr, reinterpret_cast<uintptr_t>(pointer), count <= most ? count * sizeof(GLuint) : 0};
    }
    if (name.starts_with("compressed")) return client_memory(context, Direction::unpack, pointer, count);
    const size_t element = name.ends_with("usv") ? sizeof(GLushort) : sizeof(GLuint);
    return client_memory(context, Direction::unpack, pointer, count <= max_pixel_map_size ? count * element : 0);
}

bool is_proxy_request(const Context& context, std::string_view name, std::span<const Word> arguments) {
    if (name.find("tex_image_") == std::string_view::npos) return false;
    const std::optional<ImageTarget> target = find_image_target(context, arguments[0].integer);
    return target && target->proxy;
}

Status expand(Profile& profile, const EntryPoint& entry, Word* words) {
    ListState& lists = *profile.lists;
    struct Scope {
        ListState& lists;
        ~Scope() { lists.expanding = nullptr; }
    } const scope{lists};
    const size_t calls = lists.open->calls.size();
    lists.expanding = &entry;
    const Status status = entry.invoke(profile.context, words);
    if (status || lists.open->calls.size() > calls) return status;
    return record_action(profile, [code = status.error().code, sentence = std::string(error_sentence())](Profile&) {
        return Status(make_error(code, "{}", fmt::make_format_args(sentence)));
    });
}

}  // namespace

Status record_action(Profile& profile, Action action) {
    ListState& lists = *profile.lists;
    const EntryPoint& entry = *lists.expanding;
    append_action(*lists.open, entry, std::move(action));
    if (lists.mode == GL_COMPILE) return {};
    TRY(admit(profile, entry));
    lists.expanding = nullptr;
    const Status status = lists.open->actions.back()(profile);
    lists.expanding = &entry;
    return status;
}

Status compile(Profile& profile, const EntryPoint& entry, Word* words) {
    Context& context = profile.context;
    const std::span<const Word> arguments(words, entry.arguments);
    switch (const Listing listing = traits_of(profile, entry).listing) {
    case Listing::executes: return execute(profile, entry, words);
    case Listing::refuses: return invalid_operation("it cannot be part of a display list");
    case Listing::expands: return expand(profile, entry, words);
    case Listing::copies: append_call(*profile.lists->open, entry, arguments); break;
    case Listing::image:
    case Listing::bytes:
        if (is_proxy_request(context, entry.definition, arguments)) return execute(profile, entry, words);
        append_with_memory(
            profile, entry, arguments,
            TRY((listing == Listing::image ? find_image : find_bytes)(context, entry.definition, arguments)));
        break;
    }
    return profile.lists->mode == GL_COMPILE ? Status{} : execute(profile, entry, words);
}

}  // namespace tepui::gl::legacy
