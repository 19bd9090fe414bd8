// From vertex arrays and current values to a driver's vertex attributes.
#pragma once

#include "compiler/link/program.h"
#include "gallium/auxiliary/uploader.h"
#include "gl/context.h"

namespace tepui::gl {

using AttributeSources = std::array<link::AttributeSource, ir::max_attributes>;
using Attributes = std::array<pipe::VertexAttribute, ir::max_attributes>;

// The attributes that lie in the application's memory, and must be copied for each draw.
struct ClientArrays {
    struct Array {
        uintptr_t address;
        uint32_t element_size;
    };

    uint32_t mask = 0;
    std::array<Array, ir::max_attributes> arrays;
};

// GL_INVALID_OPERATION if an enabled array is in a mapped buffer.
Status check_vertex_buffers(const Context& context);

// Fills in all that does not depend on the draw.
void update_attributes(const Context& context, const AttributeSources& sources, aux::Uploader& uploader,
                       Attributes& attributes, ClientArrays& client);

// Copies the elements that a draw uses. `client_indices` stands for draw.indices if that is null.
void upload_client_arrays(Context& context, const ClientArrays& client, const pipe::Draw& draw,
                          const void* client_indices, aux::Uploader& uploader, Attributes& attributes);

}  // namespace tepui::gl
