// The readers of what was stored: cache files, the drivers' code in them, and program binaries. The first byte picks
// one. A checksum would keep a fuzzer from all but the first of these, so the others are reached behind it.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "compiler/glsl/compile.h"
#include "compiler/glsl/lower.h"
#include "compiler/link/binary.h"
#include "compiler/link/link.h"
#include "fuzz.h"
#include "gallium/drivers/freedreno/code.h"
#include "gallium/drivers/nouveau/program.h"
#include "gallium/drivers/radeonsi/shader.h"
#include "util/disk_cache.h"

namespace tepui::fuzzing {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;

// The input is a list of edits, so that it means much the same to every build.
Bytes damage(Bytes bytes, Input edits) {
    while (!edits.rest().empty() && !bytes.empty()) {
        const auto place = bytes.begin() + edits.two_bytes() % std::ssize(bytes);
        const uint8_t kind = edits.byte();
        const std::byte value{edits.byte()};
        switch (kind) {
        case 0: bytes.erase(place, bytes.end()); break;
        case 1: bytes.erase(place); break;
        case 2: bytes.insert(place, value); break;
        default: *place = kind % 2 ? value : *place ^ (value & std::byte{3});
        }
    }
    return bytes;
}

void read_cache_file(Input input) {
    std::string folder = fs::temp_directory_path() / "tepui-fuzz-XXXXXX";
    require(mkdtemp(folder.data()));
    const DiskCache cache(folder);
    const Bytes data(20, std::byte{7});
    cache.store({}, data);
    require(cache.load({}) == data);

    const fs::path path = *fs::directory_iterator(*fs::directory_iterator(folder));
    Bytes file(fs::file_size(path));
    std::ifstream(path).read(reinterpret_cast<char*>(file.data()), std::ssize(file));
    file = damage(file, input);
    std::ofstream(path).write(reinterpret_cast<const char*>(file.data()), std::ssize(file));
    require(cache.load({}).value_or(data) == data);
    fs::remove_all(folder);
}

template <class Code>
void read_code(Input input) {
    BlobReader reader(input.bytes());
    Code code;
    deserialize(reader, code);
    if (!reader.ok() || !reader.at_end()) return;
    BlobWriter writer;
    serialize(writer, code);
    require(writer.bytes().size() == input.bytes().size());
}

Result<Bytes> make_binary() {
    const glsl::Compiled vertex = glsl::compile(R"(#version 330
        uniform Scene { mat2 turn; float steps[3]; };
        in vec4 position;
        flat out int count;
        void main() { gl_Position = vec4(turn * position.xy, steps[gl_VertexID], 1); count = gl_InstanceID; })",
                                                {.stage = ir::Stage::vertex});
    const glsl::Compiled fragment = glsl::compile(R"(#version 330
        uniform sampler2D image;
        flat in int count;
        out vec4 color;
        void main() {
            float seen[20];
            for (int i = 0; i < count; ++i) seen[i] = texture(image, gl_FragCoord.xy * i).x;
            if (seen[count / 2] < 0.5) discard; else color = vec4(dFdx(seen[3]));
        })",
                                                  {.stage = ir::Stage::fragment});
    const glsl::Unit* const units[] = {vertex.unit.get(), fragment.unit.get()};
    return link::save(TRY(link::link(TRY(glsl::lower(units)), {.feedback_varyings = {"count"}})), 0);
}

void read_program_binary(Input input) {
    constexpr size_t checksum_at = 24, body_at = 32;
    static const Bytes whole = *make_binary();
    Bytes binary = damage(whole, input);
    require(bool(link::load(binary, 0)) == (binary == whole));

    if (binary.size() <= body_at) return;
    const uint64_t checksum = hash_bytes(&binary[body_at], binary.size() - body_at);
    std::memcpy(&binary[checksum_at], &checksum, sizeof checksum);
    const Result<link::Program> program = link::load(binary, 0);
    require(program ? bool(link::load(link::save(*program, 0), 0)) : binary != whole);
}

}  // namespace

void fuzz(Input input) {
    constexpr void (*readers[])(Input) = {read_program_binary, read_cache_file, read_code<freedreno::Code>,
                                          read_code<nouveau::Variant>, read_code<radeonsi::Shader>};
    const auto reader = input.one_of(readers);
    reader(input);
}

}  // namespace tepui::fuzzing
