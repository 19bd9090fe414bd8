// Machine code kept on disk between runs, behind a VariantCache.
#pragma once

#include "compiler/ir/program.h"
#include "util/blob.h"
#include "util/disk_cache.h"

namespace tepui::aux {

Digest digest_of(const ir::Program& program);

// Safe to use from any thread.
class CodeCache {
public:
    explicit CodeCache(std::string_view chip);

    // What compile() gives for this program and key, which must be free of padding. The driver declares
    // serialize(BlobWriter&, const Code&) and deserialize(BlobReader&, Code&) beside its Code.
    template <class Code, class Compile>
    Code find(const Digest& program, std::span<const std::byte> key, Compile compile) const {
        const Digest name = name_of(program, key);
        if (const auto stored = disk_.load(name)) {
            BlobReader reader(*stored);
            Code code;
            deserialize(reader, code);
            if (reader.ok() && reader.at_end()) return code;
        }
        Code code = compile();
        BlobWriter writer;
        serialize(writer, code);
        disk_.store(name, writer.bytes());
        return code;
    }

private:
    Digest name_of(const Digest& program, std::span<const std::byte> key) const;

    DiskCache disk_;
    uint64_t seed_;
};

}  // namespace tepui::aux
