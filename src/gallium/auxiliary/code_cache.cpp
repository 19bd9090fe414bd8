#include "gallium/auxiliary/code_cache.h"

#include "compiler/ir/serialize.h"
#include "gallium/auxiliary/shader_files.h"
#include "util/build_id.h"
#include "util/options.h"

namespace tepui::aux {

Digest digest_of(const ir::Program& program) {
    BlobWriter writer;
    ir::serialize(writer, program);
    return digest_bytes(writer.bytes().data(), writer.bytes().size());
}

// Debug options print or change what the compiler makes, so it has to run.
CodeCache::CodeCache(std::string_view chip)
    : disk_(option_text(Option::debug).empty() && !has_shader_folders() ? DiskCache::default_directory() : ""),
      seed_(hash_bytes(chip.data(), chip.size(), build_id())) {}

Digest CodeCache::name_of(const Digest& program, std::span<const std::byte> key) const {
    const Digest parts[] = {program, digest_bytes(key.data(), key.size())};
    return digest_bytes(parts, sizeof parts, seed_);
}

}  // namespace tepui::aux
