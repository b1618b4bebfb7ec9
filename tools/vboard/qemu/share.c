/*
 * Keeps the shared directory alive across a system suspend
 *
 * Linux resets every virtio device when it resumes, but its 9P driver never
 * sets its queue up again. So a running 9P device ignores writes to its status.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "standard-headers/linux/virtio_config.h"
#include "standard-headers/linux/virtio_ids.h"
#include "standard-headers/linux/virtio_mmio.h"
#include "share.h"

static uint64_t read_transport(MemoryRegion *transport, hwaddr offset)
{
    uint64_t value = 0;

    memory_region_dispatch_read(transport, offset, &value, MO_32,
                                MEMTXATTRS_UNSPECIFIED);
    return value;
}

static uint64_t read_status(void *transport, hwaddr offset, unsigned size)
{
    return read_transport(transport, VIRTIO_MMIO_STATUS);
}

static void write_status(void *transport, hwaddr offset, uint64_t value,
                         unsigned size)
{
    if (read_transport(transport, VIRTIO_MMIO_DEVICE_ID) != VIRTIO_ID_9P ||
        !(read_status(transport, 0, size) & VIRTIO_CONFIG_S_DRIVER_OK)) {
        memory_region_dispatch_write(transport, VIRTIO_MMIO_STATUS, value,
                                     MO_32, MEMTXATTRS_UNSPECIFIED);
    }
}

void share_guard(SysBusDevice *virtio_transport)
{
    static const MemoryRegionOps ops = {
        .read = read_status,
        .write = write_status,
        .endianness = DEVICE_LITTLE_ENDIAN,
    };
    MemoryRegion *transport = sysbus_mmio_get_region(virtio_transport, 0);
    MemoryRegion *status = g_new(MemoryRegion, 1);

    memory_region_init_io(status, NULL, &ops, transport, "virtio-status", 4);
    memory_region_add_subregion(transport, VIRTIO_MMIO_STATUS, status);
}
