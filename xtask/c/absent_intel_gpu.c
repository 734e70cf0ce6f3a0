// Pretends that the machine has an Intel GPU, for `cargo xtask shader-stats`.
//
// This library is loaded with LD_PRELOAD, and answers in place of libdrm and the kernel's i915 driver. It answers
// just enough for ANV, Mesa's Vulkan driver for Intel, to open the GPU whose PCI id is in the variable
// UPSWEEP_INTEL_GPU and to compile for it. No kernel can run.

#define _GNU_SOURCE
#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

// The pretended GPU has one slice, as the integrated GPUs do. The compiler's choices do not depend on the number of
// execution units.
enum { SUBSLICES = 6, UNITS_PER_SUBSLICE = 16, UNIT_MASK_BYTES = UNITS_PER_SUBSLICE / 8 };

static int pci_id(void) {
    return strtol(getenv("UPSWEEP_INTEL_GPU"), NULL, 16);
}

// Describes the pretended GPU. Its render node is a sparse file in memory, in which each buffer object can be mapped
// at an offset of its own.
static drmDevicePtr device(void) {
    static char path[32], *nodes[DRM_NODE_MAX];
    static drmPciBusInfo bus;
    static drmPciDeviceInfo chip;
    static drmDevice gpu = {.nodes = nodes, .available_nodes = 1 << DRM_NODE_RENDER, .bustype = DRM_BUS_PCI,
                            .businfo.pci = &bus, .deviceinfo.pci = &chip};
    if (nodes[DRM_NODE_RENDER] == NULL) {
        int memory = memfd_create("gpu", 0);
        if (ftruncate(memory, 1L << 40) != 0) {
            abort();
        }
        snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
        nodes[DRM_NODE_PRIMARY] = nodes[DRM_NODE_RENDER] = path;
        chip = (drmPciDeviceInfo){.vendor_id = 0x8086, .device_id = pci_id(), .revision_id = 8};
    }
    return &gpu;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr found[], int room) {
    if (found != NULL) {
        found[0] = device();
    }
    return 1;
}

int drmGetDevice2(int file, uint32_t flags, drmDevicePtr *found) {
    *found = device();
    return 0;
}

drmVersionPtr drmGetVersion(int file) {
    static drmVersion version = {.version_major = 1, .version_minor = 6, .name = "i915", .name_len = 4};
    return &version;
}

void drmFreeDevice(drmDevicePtr *gpu) {}
void drmFreeDevices(drmDevicePtr gpus[], int count) {}
void drmFreeVersion(drmVersionPtr version) {}

static int parameter(int which) {
    switch (which) {
    case I915_PARAM_CHIPSET_ID: return pci_id();
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return 12000000;
    case I915_PARAM_MMAP_GTT_VERSION: return 4;
    case I915_PARAM_PERF_REVISION: return 0;
    default: return 1; // The other parameters ask whether the kernel has some feature.
    }
}

// Answers one of i915's queries. The driver sends each query twice: first to learn the length of the answer, and then
// with zeroed memory of that length.
static void answer(struct drm_i915_query_item *query) {
    int has_room = query->length > 0;
    struct drm_i915_query_topology_info *topology = (void *)query->data_ptr;
    struct drm_i915_query_engine_info *engines = (void *)query->data_ptr;
    struct drm_i915_query_memory_regions *memory = (void *)query->data_ptr;
    switch (query->query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
        query->length = sizeof *topology + 2 + SUBSLICES * UNIT_MASK_BYTES;
        if (has_room) {
            *topology = (struct drm_i915_query_topology_info){
                .max_slices = 1, .max_subslices = SUBSLICES, .max_eus_per_subslice = UNITS_PER_SUBSLICE,
                .subslice_offset = 1, .subslice_stride = 1, .eu_offset = 2, .eu_stride = UNIT_MASK_BYTES,
            };
            topology->data[0] = 1;
            topology->data[1] = (1 << SUBSLICES) - 1;
            memset(&topology->data[2], 0xff, SUBSLICES * UNIT_MASK_BYTES);
        }
        break;
    case DRM_I915_QUERY_ENGINE_INFO:
        query->length = sizeof *engines + sizeof engines->engines[0];
        if (has_room) {
            engines->num_engines = 1;
        }
        break;
    case DRM_I915_QUERY_MEMORY_REGIONS:
        query->length = sizeof *memory + sizeof memory->regions[0];
        if (has_room) {
            memory->num_regions = 1;
            memory->regions[0].probed_size = memory->regions[0].unallocated_size = 8L << 30;
        }
        break;
    default:
        query->length = -EINVAL;
    }
}

int ioctl(int file, unsigned long request, ...) {
    static uint32_t handles;
    va_list rest;
    va_start(rest, request);
    union {
        uint32_t new_handle;
        drm_i915_getparam_t parameter;
        struct drm_get_cap capability;
        struct drm_i915_gem_create object;
        struct drm_i915_gem_userptr user_object;
        struct drm_i915_gem_mmap_offset mapping;
        struct drm_i915_gem_context_param context;
        struct drm_i915_gem_get_aperture aperture;
        struct drm_i915_query query;
    } *asked = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE) {
        return syscall(SYS_ioctl, file, request, asked);
    }
    switch (_IOC_NR(request)) {
    case _IOC_NR(DRM_IOCTL_I915_GETPARAM): *asked->parameter.value = parameter(asked->parameter.param); break;
    case _IOC_NR(DRM_IOCTL_GET_CAP): asked->capability.value = 1; break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE): asked->new_handle = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE):
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE_EXT): asked->object.handle = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_USERPTR): asked->user_object.handle = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP_OFFSET): asked->mapping.offset = (uint64_t)asked->mapping.handle << 28; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_APERTURE): asked->aperture.aper_size = 1L << 32; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM):
        asked->context.value = asked->context.param == I915_CONTEXT_PARAM_GTT_SIZE ? 1L << 48 : 0;
        break;
    case _IOC_NR(DRM_IOCTL_I915_QUERY): answer((void *)asked->query.items_ptr); break;
    }
    return 0;
}
