// What the display says of itself, after the kernel's drm_mode_config.c, drm_connector.c, drm_plane.c and
// drm_property.c.
#include <algorithm>

#include "sim/node/display.h"
#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

constexpr uint32_t atomic = DRM_MODE_PROP_ATOMIC, fixed = DRM_MODE_PROP_IMMUTABLE;
constexpr uint32_t range = DRM_MODE_PROP_RANGE, signed_range = DRM_MODE_PROP_SIGNED_RANGE;
constexpr uint32_t object = DRM_MODE_PROP_OBJECT, blob = DRM_MODE_PROP_BLOB;

struct PropertyInfo {
    uint32_t owner;
    std::string_view name;
    uint32_t flags;
    int64_t low = 0, high = 0;  // or, in `low`, an object's type

    uint32_t type() const { return flags & ~(atomic | fixed); }
};

constexpr EnumArray<Property, PropertyInfo> properties{{{
    {connector_id, "CRTC_ID", atomic | object, DRM_MODE_OBJECT_CRTC},
    {crtc_id, "ACTIVE", atomic | range, 0, 1},
    {crtc_id, "MODE_ID", atomic | blob},
    {crtc_id, "OUT_FENCE_PTR", atomic | range, 0, -1},
    {plane_id, "type", fixed | DRM_MODE_PROP_ENUM},
    {plane_id, "IN_FORMATS", fixed | blob},
    {plane_id, "FB_ID", atomic | object, DRM_MODE_OBJECT_FB},
    {plane_id, "CRTC_ID", atomic | object, DRM_MODE_OBJECT_CRTC},
    {plane_id, "SRC_X", atomic | range, 0, UINT32_MAX},
    {plane_id, "SRC_Y", atomic | range, 0, UINT32_MAX},
    {plane_id, "SRC_W", atomic | range, 0, UINT32_MAX},
    {plane_id, "SRC_H", atomic | range, 0, UINT32_MAX},
    {plane_id, "CRTC_X", atomic | signed_range, INT32_MIN, INT32_MAX},
    {plane_id, "CRTC_Y", atomic | signed_range, INT32_MIN, INT32_MAX},
    {plane_id, "CRTC_W", atomic | range, 0, INT32_MAX},
    {plane_id, "CRTC_H", atomic | range, 0, INT32_MAX},
    {plane_id, "IN_FENCE_FD", atomic | signed_range, -1, INT32_MAX},
}}};

constexpr drm_mode_property_enum plane_types[] = {{0, "Overlay"}, {1, "Primary"}, {2, "Cursor"}};

// The first is preferred, and small, as a simulated GPU is slow.
constexpr std::array<uint16_t, 2> mode_sizes[] = {{640, 480}, {1920, 1080}, {1280, 720}, {1024, 768}, {320, 240}};

// Of 60 Hz, with no blanking.
std::vector<drm_mode_modeinfo> list_modes() {
    std::vector<drm_mode_modeinfo> modes;
    for (const auto [width, height] : mode_sizes) {
        const uint32_t type = DRM_MODE_TYPE_DRIVER | (modes.empty() ? DRM_MODE_TYPE_PREFERRED : 0);
        modes.push_back({width * height * 60U / 1000, width, width, width, width, 0, height, height, height, height, 0,
                         60, 0, type});
        fmt::format_to(modes.back().name, "{}x{}", width, height);
    }
    return modes;
}

// A client asks twice: for the count, and with room for that many.
template <class T>
void hand_over(const std::vector<T>& all, uint64_t pointer, uint32_t& count) {
    if (count >= all.size()) std::ranges::copy(all, user_array<T>(pointer, all.size()).begin());
    count = all.size();
}

template <class T>
void append(std::vector<std::byte>& bytes, const T& value) {
    const auto more = std::as_bytes(std::span(&value, 1));
    bytes.insert(bytes.end(), more.begin(), more.end());
}

std::optional<Property> find_property(uint32_t id) {
    return id - 1 < static_cast<uint32_t>(Property::count) ? std::optional(static_cast<Property>(id - 1))
                                                           : std::nullopt;
}

int get_property(drm_mode_get_property& request) {
    const std::optional<Property> property = find_property(request.prop_id);
    if (!property) return -ENOENT;
    const PropertyInfo& info = properties[*property];
    request.flags = info.flags;
    std::ranges::fill(request.name, 0);
    info.name.copy(request.name, sizeof request.name - 1);
    std::vector<int64_t> values;
    std::vector<drm_mode_property_enum> names;
    switch (info.type()) {
    case DRM_MODE_PROP_ENUM: names.assign(std::begin(plane_types), std::end(plane_types)); break;
    case object: values = {info.low}; break;
    case blob: break;
    default: values = {info.low, info.high};
    }
    for (const drm_mode_property_enum& each : names) values.push_back(each.value);
    hand_over(values, request.values_ptr, request.count_values);
    hand_over(names, request.enum_blob_ptr, request.count_enum_blobs);
    return 0;
}

}  // namespace

Property Display::check_property(uint32_t owner, uint32_t id, uint64_t value) {
    const std::optional<Property> property = find_property(id);
    if (!property || properties[*property].owner != owner) refuse(ENOENT, "object {} has no property {}", owner, id);
    const PropertyInfo& info = properties[*property];
    const auto with_sign = static_cast<int64_t>(value);
    const bool fits = info.type() == range               ? value <= static_cast<uint64_t>(info.high)
                      : info.type() == signed_range      ? with_sign >= info.low && with_sign <= info.high
                      : info.low == DRM_MODE_OBJECT_CRTC ? value == 0 || value == crtc_id
                                                         : value <= UINT32_MAX;
    if (info.flags & fixed || !fits) refuse(EINVAL, "{} cannot be set to {}", info.name, with_sign);
    return *property;
}

std::optional<int> Display::query(const Client& client, unsigned number, const Argument& argument) const {
    using enum Property;
    const auto& values = state_.values;
    switch (number) {
    case _IOC_NR(DRM_IOCTL_MODE_GETRESOURCES): get_resources(client, argument.as<drm_mode_card_res>()); return 0;
    case _IOC_NR(DRM_IOCTL_MODE_GETPROPERTY): return get_property(argument.as<drm_mode_get_property>());
    case _IOC_NR(DRM_IOCTL_MODE_GETPROPBLOB): return get_blob(argument.as<drm_mode_get_blob>());
    case _IOC_NR(DRM_IOCTL_MODE_GETCONNECTOR): {
        auto& request = argument.as<drm_mode_get_connector>();
        if (request.connector_id != connector_id) return -ENOENT;
        get_connector(client, request);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_GETENCODER): {
        auto& request = argument.as<drm_mode_get_encoder>();
        if (request.encoder_id != encoder_id) return -ENOENT;
        request = {encoder_id, DRM_MODE_ENCODER_VIRTUAL, static_cast<uint32_t>(values[connector_crtc]), 1, 1};
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_GETCRTC): {
        auto& request = argument.as<drm_mode_crtc>();
        if (request.crtc_id != crtc_id) return -ENOENT;
        request.fb_id = values[framebuffer];
        request.x = values[source_x] >> 16;
        request.y = values[source_y] >> 16;
        request.gamma_size = 0;
        request.mode_valid = values[mode] != 0;
        request.mode = state_.mode;
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_GETPLANERESOURCES): {
        auto& request = argument.as<drm_mode_get_plane_res>();
        hand_over(std::vector<uint32_t>(client.sees_planes, plane_id), request.plane_id_ptr, request.count_planes);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_GETPLANE): {
        auto& request = argument.as<drm_mode_get_plane>();
        if (request.plane_id != plane_id) return -ENOENT;
        request.crtc_id = values[plane_crtc];
        request.fb_id = values[framebuffer];
        request.possible_crtcs = 1;
        std::vector<uint32_t> fourccs;
        for (const ScanoutFormat& format : scanout_formats()) fourccs.push_back(format.fourcc);
        hand_over(fourccs, request.format_type_ptr, request.count_format_types);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_OBJ_GETPROPERTIES): {
        auto& request = argument.as<drm_mode_obj_get_properties>();
        if (request.obj_id < connector_id || request.obj_id > plane_id) return -ENOENT;
        get_properties(client, request.obj_id, request.props_ptr, request.prop_values_ptr, request.count_props);
        return 0;
    }
    default: return std::nullopt;
    }
}

void Display::get_resources(const Client& client, drm_mode_card_res& request) const {
    std::vector<uint32_t> framebuffers;
    for (const auto& [id, image] : images_)
        if (image.owner == &client) framebuffers.push_back(id);
    hand_over(framebuffers, request.fb_id_ptr, request.count_fbs);
    hand_over<uint32_t>({crtc_id}, request.crtc_id_ptr, request.count_crtcs);
    hand_over<uint32_t>({connector_id}, request.connector_id_ptr, request.count_connectors);
    hand_over<uint32_t>({encoder_id}, request.encoder_id_ptr, request.count_encoders);
    request.min_width = request.min_height = 1;
    request.max_width = request.max_height = max_size;
}

void Display::get_connector(const Client& client, drm_mode_get_connector& request) const {
    constexpr uint32_t connected = 1;
    hand_over<uint32_t>({encoder_id}, request.encoders_ptr, request.count_encoders);
    hand_over(list_modes(), request.modes_ptr, request.count_modes);
    get_properties(client, connector_id, request.props_ptr, request.prop_values_ptr, request.count_props);
    request.encoder_id = state_.values[Property::connector_crtc] ? +encoder_id : 0;
    request.connector_type = DRM_MODE_CONNECTOR_VIRTUAL;
    request.connector_type_id = 1;
    request.connection = connected;
    request.mm_width = request.mm_height = request.subpixel = 0;
}

void Display::get_properties(const Client& client, uint32_t owner, uint64_t ids, uint64_t values,
                             uint32_t& count) const {
    std::vector<uint32_t> all_ids;
    std::vector<uint64_t> all_values;
    for (const Property property : all<Property>) {
        if (properties[property].owner != owner || (properties[property].flags & atomic && !client.is_atomic)) continue;
        all_ids.push_back(static_cast<uint32_t>(property) + 1);
        all_values.push_back(state_.values[property]);
    }
    uint32_t room = count;
    hand_over(all_ids, ids, room);
    hand_over(all_values, values, count);
}

// The mode outlives the blob that it came in.
int Display::get_blob(drm_mode_get_blob& request) const {
    std::vector<std::byte> bytes;
    if (request.blob_id == state_.values[Property::in_formats]) {
        bytes = in_formats_blob();
    } else if (request.blob_id && request.blob_id == state_.values[Property::mode]) {
        append(bytes, state_.mode);
    } else if (const auto found = blobs_.find(request.blob_id); found != blobs_.end()) {
        bytes = found->second;
    } else {
        return -ENOENT;
    }
    hand_over(bytes, request.data, request.length);
    return 0;
}

std::vector<std::byte> Display::in_formats_blob() const {
    const std::span<const ScanoutFormat> formats = scanout_formats();
    std::map<uint64_t, uint64_t> masks;  // of the formats, by modifier
    for (size_t i = 0; i < formats.size(); ++i)
        for (const uint64_t modifier : scanout_modifiers(tilings_.get(), formats[i]))
            masks[modifier] |= uint64_t{1} << i;

    drm_format_modifier_blob header{.version = FORMAT_BLOB_CURRENT,
                                    .count_formats = static_cast<uint32_t>(formats.size()),
                                    .formats_offset = sizeof header,
                                    .count_modifiers = static_cast<uint32_t>(masks.size())};
    header.modifiers_offset = align_up<uint32_t>(sizeof header + sizeof(uint32_t) * formats.size(), sizeof(uint64_t));
    std::vector<std::byte> bytes;
    append(bytes, header);
    for (const ScanoutFormat& format : formats) append(bytes, format.fourcc);
    bytes.resize(header.modifiers_offset);
    for (const auto& [modifier, mask] : masks)
        append(bytes, drm_format_modifier{.formats = mask, .modifier = modifier});
    return bytes;
}

}  // namespace tepui::sim
