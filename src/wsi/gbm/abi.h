// What libgbm reads of a back end's objects: version 1 of the interface in Mesa's gbm_backend_abi.h, which Mesa 22.3
// and 25.0 have and do not install. Later versions only append to these, and libgbm keeps to the version that a back
// end names.
#pragma once

#include <gbm.h>

constexpr uint32_t gbm_abi_version = 1;

struct gbm_device {
    void* loader_private[2];
    uint32_t abi_version;
    int fd;
    const char* name;

    void (*destroy)(gbm_device*);
    int (*is_format_supported)(gbm_device*, uint32_t format, uint32_t usage);
    int (*count_planes)(gbm_device*, uint32_t format, uint64_t modifier);

    gbm_bo* (*bo_create)(gbm_device*, uint32_t width, uint32_t height, uint32_t format, uint32_t usage,
                         const uint64_t* modifiers, unsigned count);
    gbm_bo* (*bo_import)(gbm_device*, uint32_t type, void* buffer, uint32_t usage);
    void* (*bo_map)(gbm_bo*, uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t flags, uint32_t* stride,
                    void** token);
    void (*bo_unmap)(gbm_bo*, void* token);
    int (*bo_write)(gbm_bo*, const void* bytes, size_t size);
    int (*bo_fd)(gbm_bo*);
    int (*bo_planes)(gbm_bo*);
    gbm_bo_handle (*bo_handle)(gbm_bo*, int plane);
    int (*bo_plane_fd)(gbm_bo*, int plane);
    uint32_t (*bo_stride)(gbm_bo*, int plane);
    uint32_t (*bo_offset)(gbm_bo*, int plane);
    uint64_t (*bo_modifier)(gbm_bo*);
    void (*bo_destroy)(gbm_bo*);

    gbm_surface* (*surface_create)(gbm_device*, uint32_t width, uint32_t height, uint32_t format, uint32_t usage,
                                   const uint64_t* modifiers, unsigned count);
    gbm_bo* (*surface_lock_front)(gbm_surface*);
    void (*surface_release)(gbm_surface*, gbm_bo*);
    int (*surface_has_free)(gbm_surface*);
    void (*surface_destroy)(gbm_surface*);
};

struct gbm_bo {
    gbm_device* device;
    uint32_t width, height, stride, fourcc;
    gbm_bo_handle handle;
    void* user_data;
    void (*destroy_user_data)(gbm_bo*, void*);
};

struct gbm_surface {
    gbm_device* device;
    uint32_t width, height, fourcc, usage;
    uint64_t* modifiers;
    unsigned modifier_count;
};

struct gbm_backend {
    uint32_t abi_version;
    const char* name;
    gbm_device* (*create_device)(int fd, uint32_t abi_version);
};

static_assert(sizeof(void*) != 8 || (sizeof(gbm_device) == 200 && sizeof(gbm_bo) == 48 && sizeof(gbm_surface) == 40));
