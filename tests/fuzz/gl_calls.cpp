// Sequences of GL calls. The first byte picks the API; then come two bytes for a command, and three for each number.
// The calls may be wrong in any way that GL can notice, but each pointer has the memory that its call promises.
// TEST_TRACE=1 prints them.
#include <sys/mman.h>

#include <cmath>
#include <cstring>
#include <list>
#include <map>
#include <random>
#include <set>

#include "fuzz.h"
#include "gl_scene.h"
#include "signatures.h"

namespace tepui::fuzzing {
namespace {

using gl::Word;

constexpr int64_t most_small = 70;  // more than a tile of the cpu driver
constexpr int64_t extremes[] = {INT32_MAX, INT32_MIN, INT32_MAX - 3, 1 << 30, 1 << 20, UINT32_MAX, -(1 << 20)};
constexpr int64_t extreme_offsets[] = {INT64_MAX, INT64_MIN, INT64_MAX - 255, int64_t{1} << 40, INT32_MAX + 1LL, -4};
constexpr double extreme_reals[] = {NAN, INFINITY, -INFINITY, 1e38, -1e38, 1e300, 1e-40, 3e9, -3e9, 1e5, -0.0};

using Family = std::vector<const gl::EntryPoint*>;

// Commands are drawn by definition, so that the hundreds of forms of glVertex and its kin do not crowd out the rest.
// Those that draw, and those that leave a state in which little else works, come more often.
std::vector<Family> find_families(const gl::Context& context) {
    const std::map<std::string_view, size_t> weights = {
        {"draw_arrays", 15}, {"draw_elements", 8}, {"dispatch_compute", 3}, {"use_program", 5},
        {"enable", 20},      {"begin", 4},         {"vertex", 20},          {"end", 20},
        {"end_list", 10},    {"call_list", 4}};
    std::map<std::string_view, Family> named;
    for (const gl::EntryPoint& entry : gl::entry_points()) {
        const std::string_view definition = entry.definition;
        named[!context.available[entry.index] ? ""
              : definition == "direct"        ? entry.name
                                              : definition]
            .push_back(&entry);
    }
    std::vector<Family> families;
    for (const auto& [name, family] : named)
        families.insert(families.end(), weights.contains(name) ? weights.at(name) : 1, family);
    return families;
}

// An error's sentence without its numbers and enums.
std::string cause_of(std::string sentence) {
    std::erase_if(sentence, [](char c) { return c < 'g' || c == 'x'; });
    return sentence;
}

// For pointers to more than gl.xml can tell: zeros, as many as small numbers can ask for.
class Expanse {
public:
    Expanse() { require(start_ != MAP_FAILED); }
    ~Expanse() { munmap(start_, size); }

    std::span<std::byte> next() {
        used_ += stride;
        return {static_cast<std::byte*>(start_) + used_ - stride, stride};
    }

private:
    static constexpr size_t size = 1 << 30, stride = 1024;

    void* start_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    size_t used_ = 0;
};

class Caller {
public:
    // Few random calls are valid. So one that fails is tried again with one number changed at a time, and a change
    // stays unless it brings back a cause that was overcome.
    void make_call(gl::Context& context, Input& input) {
        static std::map<gl::Api, std::vector<Family>> by_api;
        std::vector<Family>& families = by_api[context.desc.api];
        if (families.empty()) families = find_families(context);
        const size_t choice = input.two_bytes();
        const Family& family = families[choice % families.size()];
        const gl::EntryPoint& entry = *family[choice / families.size() % family.size()];

        std::string error = attempt(context, entry, input.rest());
        std::string numbers(input.rest().substr(0, input.rest().size() - input_.rest().size()));
        input = input_;
        std::minstd_rand random(std::hash<std::string>()(numbers));
        std::set<std::string> causes;
        for (size_t tries = 3 * numbers.size(); tries > 0 && !error.empty(); --tries) {
            causes.insert(cause_of(error));
            std::string changed = numbers;
            const size_t first = random() % numbers.size() / 3 * 3;
            for (char& byte : std::span(changed).subspan(first, std::min<size_t>(3, changed.size() - first)))
                byte = static_cast<char>(random() >> 8);
            const std::string next = attempt(context, entry, changed);
            if (next == error || (cause_of(next) != cause_of(error) && causes.contains(cause_of(next)))) continue;
            numbers = changed;
            error = next;
        }
    }

private:
    // Returns the error's sentence, if there is one.
    std::string attempt(gl::Context& context, const gl::EntryPoint& entry, std::string_view numbers) {
        static const bool traces = getenv("TEST_TRACE");
        const std::span<const Parameter> parameters = signatures()[entry.index];
        input_ = Input(numbers);

        // Numbers come first, as they may count what a pointer leads to.
        std::vector<Word> words(parameters.size() + 1);
        for (size_t i = 0; i < parameters.size(); ++i)
            if (parameters[i].element_size == 0) words[i] = value(parameters[i]);
        for (size_t i = 0; i < parameters.size(); ++i)
            if (parameters[i].element_size != 0) words[i].pointer = pointer(parameters[i], words);
        for (const Parameter& parameter : parameters) {
            const bool is_indirect = parameter.binding == GL_DRAW_INDIRECT_BUFFER_BINDING ||
                                     parameter.binding == GL_DISPATCH_INDIRECT_BUFFER_BINDING;
            if (is_indirect && !write_small_commands(parameter.binding)) return {};
        }
        if (traces) trace(entry, parameters, words);
        context.error = GL_NO_ERROR;
        gl::dispatch(entry, words.data());
        return context.error ? gl::error_sentence() : "";
    }

    int64_t integer(const Parameter& parameter, uint8_t kind, uint16_t bits) const {
        const bool picks_vertices = parameter.range == Range::vertex && has_client_arrays_;
        const bool counts_bytes = parameter.type == Type::byte_count || parameter.type == Type::offset;
        if (kind < 80) return kind < 48 && parameter.type != Type::size ? 0 : 1;
        if (kind < 184) return bits % 10 * (counts_bytes ? 4 : 1);
        if (kind < 224 || picks_vertices) return bits % (counts_bytes ? 300 : most_small);
        if (kind < 232) return -1 - bits % 4;
        if (parameter.range == Range::small) return bits % 10;
        if (counts_bytes) return extreme_offsets[bits % std::size(extreme_offsets)];
        return kind < 238 && parameter.type != Type::size ? bits : extremes[bits % std::size(extremes)];
    }

    Word value(const Parameter& parameter) {
        const uint8_t kind = input_.byte();
        const uint16_t bits = input_.two_bytes();
        const auto member = [&](size_t index) { return parameter.enums[index % parameter.enums.size()]; };
        const bool is_member =
            !parameter.enums.empty() && (parameter.type == Type::enumeration ? kind < 240 : kind % 2);
        const double real = is_member    ? member(bits)
                            : kind < 128 ? bits % 5 - 1
                            : kind < 224 ? static_cast<int16_t>(bits) / (kind < 200 ? 32768.0 : 256.0)
                                         : extreme_reals[bits % std::size(extreme_reals)];
        switch (parameter.type) {
        case Type::null: return {.pointer = nullptr};
        case Type::string: return {.pointer = string(bits)};
        case Type::f32: return {.f32 = static_cast<float>(real)};
        case Type::f64: return {.f64 = real};
        case Type::bits: return {.integer = is_member ? member(bits) | member(bits >> 8) : bits >> kind % 16};
        case Type::enumeration:
            if (parameter.range == Range::vertex && has_client_arrays_) return {.integer = GL_UNSIGNED_BYTE};
            return {.integer = is_member ? member(bits) : bits};
        default: return {.integer = is_member ? member(bits) : integer(parameter, kind, bits)};
        }
    }

    // It is padded, as its call may give it any small length.
    const void* string(size_t choice) {
        const std::string_view text = gl_strings()[choice % gl_strings().size()];
        return std::memcpy(inputs_.next().data(), text.data(), text.size());
    }

    const void* pointer(const Parameter& parameter, std::span<const Word> words) {
        const bool is_offset = parameter.binding && is_bound(parameter.binding);
        const auto offset = [&] { return value({.type = Type::offset}).pointer; };
        const bool is_list = parameter.type == Type::bytes && parameter.element_size > 1;  // of pointers
        if (is_offset && !is_list) return offset();
        has_client_arrays_ |= parameter.binding == GL_ARRAY_BUFFER_BINDING;

        const int64_t count = parameter.counted_by < 0 ? 1 : std::max<int64_t>(words[parameter.counted_by].integer, 0);
        const std::span<std::byte> memory =
            parameter.elements ? blocks_.emplace_back(count * parameter.elements * parameter.element_size)
                               : (parameter.is_output ? outputs_ : inputs_).next();
        if (parameter.is_output) return memory.data();
        if (parameter.type == Type::bytes && !is_list) return fill_with_data(memory);

        Word values[4];
        for (Word& each : values)
            each = !is_list ? value(parameter) : Word{.pointer = is_offset ? offset() : string(7)};
        for (size_t i = 0; i < memory.size() / parameter.element_size; ++i)
            std::memcpy(&memory[i * parameter.element_size], &values[i % 4], parameter.element_size);
        return memory.data();
    }

    // Noise, floats or small integers.
    const void* fill_with_data(std::span<std::byte> memory) {
        const uint8_t kind = input_.byte() % 3;
        std::minstd_rand random(input_.two_bytes());
        for (size_t i = 0; i + 4 <= memory.size(); i += 4) {
            const uint32_t noise = random() * 3;
            const uint32_t word = kind == 0   ? noise
                                  : kind == 1 ? std::bit_cast<uint32_t>(noise % 9 / 4.0F - 1)
                                              : noise % 7;
            std::memcpy(&memory[i], &word, sizeof word);
        }
        return memory.data();
    }

    static bool is_bound(GLenum binding) {
        GLint buffer = 0;
        call("glGetIntegerv", {binding, &buffer});
        return buffer != 0;
    }

    // So that wherever an indirect command is read, it asks for little work.
    bool write_small_commands(GLenum binding) {
        const GLenum target =
            binding == GL_DRAW_INDIRECT_BUFFER_BINDING ? GL_DRAW_INDIRECT_BUFFER : GL_DISPATCH_INDIRECT_BUFFER;
        std::array<uint32_t, 64> words{};
        for (std::minstd_rand random(input_.byte()); uint32_t& word : words) word = random() % 7;
        call("glGetError");
        call("glBufferData", {target, sizeof words, words.data(), GL_STREAM_DRAW});
        return is_bound(binding) && call("glGetError") == GL_NO_ERROR;
    }

    static void trace(const gl::EntryPoint& entry, std::span<const Parameter> parameters, std::span<const Word> words) {
        std::string line;
        for (size_t i = 0; i < parameters.size(); ++i) {
            const Type type = parameters[i].type;
            line += i > 0 ? ", " : "";
            line += parameters[i].element_size  ? fmt::format("{}", words[i].pointer)
                    : type == Type::f32         ? fmt::format("{}", words[i].f32)
                    : type == Type::f64         ? fmt::format("{}", words[i].f64)
                    : type == Type::enumeration ? gl::enum_name(words[i].integer)
                                                : fmt::format("{}", words[i].integer);
        }
        fmt::print(stderr, "{}({});\n", entry.name, line);
    }

    Input input_{{}};  // the numbers of the present attempt
    bool has_client_arrays_ = false;
    // GL keeps some pointers, so all memory outlives the context.
    Expanse inputs_, outputs_;
    std::list<std::vector<std::byte>> blocks_;
};

}  // namespace

void fuzz(Input input) {
    constexpr gl::Api apis[] = {gl::Api::compatibility, gl::Api::core, gl::Api::es};
    Caller caller;
    const auto context = make_scene(input.one_of(apis));
    for (int calls = 0; calls < 300 && !input.rest().empty(); ++calls) caller.make_call(*context, input);
    call("glFinish");
    gl::make_current(nullptr, nullptr, nullptr);
}

}  // namespace tepui::fuzzing
