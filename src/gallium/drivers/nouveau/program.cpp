#include "gallium/drivers/nouveau/program.h"

#include <cstring>

#include "compiler/ir/rewrite.h"
#include "compiler/nv50/edit.h"
#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drivers/nouveau/formats.h"
#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

using ir::Op;
using ir::Stage;

constexpr uint32_t code_alignment = 128;

// All but the code.
template <class Self, class Visit>
void for_each_field(Self& shader, Visit visit) {
    const auto each = [&](auto&... fields) { (visit(fields), ...); };
    each(shader.stage, shader.header, shader.registers, shader.local_bytes, shader.stack_bytes, shader.table_bytes,
         shader.writes_memory, shader.attribute_of_slot, shader.clip_distances, shader.point_size, shader.layer,
         shader.fragment, shader.shared_bytes, shader.barriers);
}

ir::Shader for_stencil_pass(ir::Shader shader, uint32_t pass) {
    ir::rewrite(shader.function, [&](ir::Builder& builder, ir::Rewriter& rewriter, const ir::Instr& instr) {
        if (instr.op != Op::store_output || (pass == 0 && instr.immediate != ir::target::stencil)) return;
        if (pass > 0 && instr.immediate == ir::target::stencil)
            builder.emit(Op::discard_if, {(ir::UInt(builder, rewriter.operands()[0]) & 1U << (pass - 1)) == 0U});
        rewriter.replace();
    });
    passes::optimize(shader.function);
    return shader;
}

ir::Shader with_unpacking(ir::Shader shader, const VertexKey& key) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < ir::max_attributes; ++i) mask |= uint32_t{is_fetched_as_words(key.formats[i])} << i;
    if (!mask) return shader;
    aux::unpack_attributes(shader.function, mask, key.formats, ir::max_attributes);
    passes::optimize(shader.function);
    return shader;
}

void upload(Variant& variant, drm::Allocator& allocator) {
    const auto header_bytes = [](const Shader& shader) {
        return shader.stage == Stage::compute ? 0 : sizeof shader.header;
    };
    size_t size = 0;
    for (Shader& shader : variant.shaders) {
        if (shader.code.empty()) throw std::bad_alloc();
        const size_t start = align_up<size_t>(size + header_bytes(shader), code_alignment);
        shader.offset = start - header_bytes(shader);
        size = start + std::span(shader.code).size_bytes();
    }
    variant.memory = allocator.allocate(size, drm::Heap::commands);
    for (Shader& shader : variant.shaders) {
        std::byte* to = variant.memory->data + shader.offset;
        std::memcpy(to, shader.header.data(), header_bytes(shader));
        std::memcpy(to + header_bytes(shader), shader.code.data(), std::span(shader.code).size_bytes());
        shader.code = std::vector<uint64_t>();
    }
}

}  // namespace

void serialize(BlobWriter& writer, const Variant& variant) {
    writer.write<uint32_t>(variant.shaders.size());
    for (const Shader& shader : variant.shaders) {
        for_each_field(shader, [&](const auto& field) { writer.write(field); });
        writer.write_vector(shader.code);
    }
}

void deserialize(BlobReader& reader, Variant& variant) {
    variant.shaders.resize(reader.read_count(sizeof(Shader::header)));
    for (Shader& shader : variant.shaders) {
        for_each_field(shader, [&]<class T>(T& field) { field = reader.read<T>(); });
        shader.code = reader.read_vector<uint64_t>();
    }
}

Program::Program(ir::Program source) : drm::Program(std::move(source)) {
    const std::optional<ir::Shader>& vertex = source_.shaders[Stage::vertex];
    if (!info(Stage::vertex).outputs[ir::slot::edge_flag]) return;
    for (const ir::Instr& instr : vertex->function.instrs) {
        if (instr.op != Op::store_output || instr.immediate != ir::slot::edge_flag) continue;
        const ir::Instr& value = vertex->function.definition(vertex->function.operands(instr)[0]);
        if (value.op == Op::load_input) edge_flags_ = value.immediate / 4;
    }
}

template <class Key>
const Variant& Program::find(Device& device, const Key& key) const {
    static_assert(PlainBytes<Key>);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(&key, 1));
    return variants_.find(bytes, [&] {
        const nv50::Options options{device.gpu().chip.is_second_generation() ? nv50::Chip::gm20b : nv50::Chip::gm107};
        auto made = std::make_unique<Variant>(
            device.code_cache().find<Variant>(digest_, bytes, [&] { return compile(key, options); }));
        upload(*made, device.allocator());
        return made;
    });
}

const Variant& Program::variant(Device& device, const DrawKey& key) const { return find(device, key); }
const Variant& Program::variant(Device& device, const nv50::ComputeKey& key) const { return find(device, key); }

Variant Program::compile(const nv50::ComputeKey& key, const nv50::Options& options) const {
    return {{Shader{edited("compute", nv50::compile_compute(*source_.shaders[Stage::compute], key, options)),
                    Stage::compute}}};
}

Variant Program::compile(const DrawKey& key, const nv50::Options& options) const {
    Variant variant;
    const auto add = [&](Stage stage, nv50::Binary binary) {
        variant.shaders.push_back({edited(name_of(stage), std::move(binary)), stage});
    };
    const ir::Shader& fragment = *source_.shaders[Stage::fragment];
    add(Stage::fragment, writes_stencil()
                             ? nv50::compile_fragment(for_stencil_pass(fragment, key.fragment.stencil_pass),
                                                      key.fragment.compiler, options)
                             : nv50::compile_fragment(fragment, key.fragment.compiler, options));

    nv50::VertexKey stage_key = key.vertex.last;
    std::span<const ir::FeedbackWord> feedback;
    if (key.vertex.feedback) feedback = source_.feedback;
    if (has_geometry()) {
        stage_key.wanted = variant.shaders.back().slots_read;
        add(Stage::geometry, nv50::compile_vertex(*source_.shaders[Stage::geometry], stage_key, feedback, options));
        stage_key = {.resources = key.vertex.vertex_resources, .last = false};
        feedback = {};
    }
    stage_key.wanted = variant.shaders.back().slots_read;
    add(Stage::vertex, nv50::compile_vertex(with_unpacking(*source_.shaders[Stage::vertex], key.vertex), stage_key,
                                            feedback, options));
    return variant;
}

}  // namespace tepui::nouveau
