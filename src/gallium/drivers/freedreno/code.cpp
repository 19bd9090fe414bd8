#include "gallium/drivers/freedreno/code.h"

namespace tepui::freedreno {
namespace {

// Calls visit(fields...) with all that a Code holds. A binding fails to compile when its struct gains a field.
template <class C, class Visit>
void for_fields(C& all, Visit visit) {
    for (auto* const binary : {&all.main, &all.geometry}) {
        auto& [code, registers, stack, double_wave, private_bytes, constants, textures, ubos, uavs, inputs, outputs,
               fragment, compute, statistics] = *binary;
        visit(code, registers, stack, double_wave, private_bytes, textures, ubos, uavs, compute.local_id,
              compute.workgroup_id, compute.shared_bytes, statistics);
        auto& [first, workgroup_count, pushed, immediates, length] = constants;
        visit(first, workgroup_count, pushed, immediates, length);
        auto& [attributes, vertex_id, instance_id, header, input_primitive] = inputs;
        visit(attributes, vertex_id, instance_id, header, input_primitive);
        auto& [list, stride, slots, clip_distances, clip_locations, flags] = outputs;
        visit(list, stride, slots, clip_distances, clip_locations, flags);
        auto& [varyings, locations, flat, point, primitive, barycentrics, rhw, xy, zw, face, sample, mask_in,
               prefetches, colors, depth, stencil, mask, discards, writes, helpers, per_sample] = fragment;
        visit(varyings, locations, flat, point, primitive, barycentrics, rhw, xy, zw, face, sample, mask_in, prefetches,
              colors, depth, stencil, mask, discards, writes, helpers, per_sample);
    }
    visit(all.vertex_words);
}

template <class T>
void write(BlobWriter& writer, const T& value) {
    writer.write(value);
}
template <class T>
void write(BlobWriter& writer, const std::vector<T>& values) {
    writer.write_vector(values);
}
template <class T>
void read(BlobReader& reader, T& value) {
    value = reader.read<T>();
}
template <class T>
void read(BlobReader& reader, std::vector<T>& values) {
    values = reader.read_vector<T>();
}

}  // namespace

void serialize(BlobWriter& writer, const Code& code) {
    for_fields(code, [&](const auto&... fields) { (write(writer, fields), ...); });
}

void deserialize(BlobReader& reader, Code& code) {
    for_fields(code, [&](auto&... fields) { (read(reader, fields), ...); });
}

}  // namespace tepui::freedreno
