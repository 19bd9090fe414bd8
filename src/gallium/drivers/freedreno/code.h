// The compiler's output, as it is cached in memory and on disk.
#pragma once

#include "compiler/ir3/ir3.h"
#include "util/blob.h"

namespace tepui::freedreno {

struct Code {
    ir3::Binary main;           // a vertex, fragment or compute shader
    ir3::Binary geometry;       // that the vertex shader chains to, if it has any code
    uint32_t vertex_words = 0;  // as ir3::GeometryBinaries has it
};

void serialize(BlobWriter& writer, const Code& code);
void deserialize(BlobReader& reader, Code& code);

}  // namespace tepui::freedreno
