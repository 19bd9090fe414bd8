// The IR as bytes, for the same build to read: whoever stores them must key them to it. Equal functions give equal
// bytes.
#pragma once

#include "compiler/ir/program.h"
#include "util/blob.h"

namespace tepui::ir {

void serialize(BlobWriter& writer, const Function& function);
void serialize(BlobWriter& writer, const Shader& shader);
void serialize(BlobWriter& writer, const Program& program);

// These take any bytes. Unless what they read is whole and valid, they fail the reader and return false.
bool deserialize(BlobReader& reader, Function& function);
bool deserialize(BlobReader& reader, Shader& shader);
bool deserialize(BlobReader& reader, Program& program);

}  // namespace tepui::ir
