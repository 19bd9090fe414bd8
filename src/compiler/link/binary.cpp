// A binary is a header and the program's fields in order. The checksum guards against damage, not against the process
// itself, which could as well write to the program in memory.
#include "compiler/link/binary.h"

#include "compiler/ir/serialize.h"
#include "util/build_id.h"
#include "util/hash.h"

namespace tepui::link {
namespace {

struct Header {
    std::array<char, 4> magic{'t', 'p', 'g', 'b'};
    uint32_t version = 1;
    uint64_t build = 0, key = 0, checksum = 0;
};

// The fields of each structure, once for both directions.
#define FIELDS(Struct, ...)                                                     \
    template <class Archive, class T>                                           \
        requires std::is_same_v<std::remove_const_t<T>, Struct>                 \
    void fields(Archive& archive, T& object) {                                  \
        auto& [__VA_ARGS__] = object;                                           \
        [&archive](auto&... members) { (archive(members), ...); }(__VA_ARGS__); \
    }
FIELDS(Variable, name, type, is_array, array_size, referenced_by, location, index, block, counter_buffer,
       feedback_buffer, offset, array_stride, matrix_stride, row_major, top_level_size, top_level_stride, word,
       compatible)
FIELDS(Subroutines, functions, uniforms, locations)
FIELDS(Block, name, binding, size, referenced_by, variables)
FIELDS(StateUniform, name, word, words)
FIELDS(TextureEntry, word, shape, fetched)
FIELDS(StorageEntry, block, counters)
FIELDS(StageTables, first_word, word_count, textures, images, uniform_buffers, storage_buffers)
FIELDS(Port, name, type, array_size, location, declaration, slot)
FIELDS(Program, code, stages, version, es, separable, uniforms, buffer_variables, inputs, outputs, feedback_varyings,
       feedback_interleaved, uniform_blocks, storage_blocks, counter_buffers, words, locations, state, tables,
       subroutines, attributes, attribute_kinds, color_outputs, color_kinds, color_follows_shade_model, input_ports,
       output_ports)
#undef FIELDS

struct Saver {
    BlobWriter writer;

    void operator()(const std::string& text) { writer.write_string(text); }
    void operator()(const ir::Program& code) { ir::serialize(writer, code); }
    void operator()(const ir::Type* type) { writer.write<uint32_t>(type - ir::predefined_types().data()); }
    template <class T>
    void operator()(const std::vector<T>& values) {
        writer.write<uint32_t>(values.size());
        for (const T& value : values) (*this)(value);
    }
    template <class T>
    void operator()(const PerStage<T>& values) {
        for (const T& value : values) (*this)(value);
    }
    template <class T>
    void operator()(const T& value) {
        if constexpr (PlainBytes<T>) {
            writer.write(value);
        } else {
            fields(*this, value);
        }
    }
};

struct Loader {
    BlobReader& reader;

    void operator()(std::string& text) { text = reader.read_string(); }
    void operator()(ir::Program& code) { ir::deserialize(reader, code); }
    void operator()(const ir::Type*& type) {
        const auto index = reader.read<uint32_t>();
        if (index >= ir::predefined_types().size()) return reader.fail();
        type = &ir::predefined_types()[index];
    }
    template <class T>
    void operator()(std::vector<T>& values) {
        values.resize(reader.read_count());
        for (T& value : values) (*this)(value);
    }
    template <class T>
    void operator()(PerStage<T>& values) {
        for (T& value : values) (*this)(value);
    }
    template <class T>
    void operator()(T& value) {
        if constexpr (PlainBytes<T>) {
            value = reader.read<T>();
        } else {
            fields(*this, value);
        }
    }
};

}  // namespace

std::vector<std::byte> save(const Program& program, uint64_t key) {
    Saver saver;
    saver(program);
    const std::span<const std::byte> body = saver.writer.bytes();
    BlobWriter binary;
    binary.write(Header{.build = build_id(), .key = key, .checksum = hash_bytes(body.data(), body.size())});
    binary.write_bytes(body.data(), body.size());
    return binary.take();
}

Result<Program> load(std::span<const std::byte> binary, uint64_t key) {
    BlobReader reader(binary);
    const Header header = reader.read<Header>(), expected;
    if (!reader.ok() || header.magic != expected.magic)
        return Failure{"error: this is not a program binary of tepui\n"};
    if (header.version != expected.version || header.build != build_id() || header.key != key)
        return Failure{"error: the program binary is from another build of tepui, or another driver\n"};
    const std::span<const std::byte> body = binary.subspan(sizeof header);
    Program program;
    if (header.checksum == hash_bytes(body.data(), body.size())) {
        Loader{reader}(program);
        if (reader.ok() && reader.at_end()) return program;
    }
    return Failure{"error: the program binary is damaged\n"};
}

}  // namespace tepui::link
