/*
 * Juno's system control processor, as far as it switches the debug power domain
 *
 * It takes SCPI commands (Arm DUI 0922) in SRAM, announced on the high-priority
 * link of its mailbox, and answers at once. The domain is off at reset.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/lockable.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"
#include "hw/core/cpu.h"
#include "hw/intc/arm_gic.h"
#include "hw/irq.h"
#include "fabric.h"
#include "juno-scp.h"

#define MAILBOX_BASE 0x2b1f0000
#define MAILBOX_SPI 35
#define SRAM_BASE 0x2e000000
#define REPLY 0x200
#define REQUEST 0x300
#define STATUS 4
#define PAYLOAD 8

REG32(REPLY_STAT, 0x020)
REG32(REPLY_CLEAR, 0x030)
REG32(REQUEST_SET, 0x128)
REG32(PIDR0, 0xfe0)
REG32(PIDR3, 0xfec)
REG32(CIDR0, 0xff0)
REG32(CIDR3, 0xffc)

FIELD(HEADER, COMMAND, 0, 7)
FIELD(HEADER, SIZE, 16, 9)

enum { CAPABILITIES = 0x02, SET_DEVICE_POWER = 0x1b, GET_DEVICE_POWER = 0x1c };
enum { SUCCESS = 0, BAD_PARAMETER = 1, UNSUPPORTED = 10 };
enum { POWER_ON = 0, POWER_OFF = 3 };
enum { DEBUG_DOMAIN, GPU_DOMAIN, DOMAINS };

static struct {
    MemoryRegion mailbox, sram;
    DeviceState *gic;
    uint32_t replies;
    uint8_t power[DOMAINS];
} scp;

static void set_power(unsigned domain, uint8_t state)
{
    scp.power[domain] = state;
    fabric_unreachable = scp.power[DEBUG_DOMAIN] == POWER_ON ? NULL :
                         "the debug power domain is off";
}

/* Returns the status. Every reply's payload is one word. */
static uint32_t execute(unsigned command, const uint8_t *payload,
                        uint32_t *result)
{
    unsigned domain = lduw_le_p(payload);

    if (command == CAPABILITIES) {
        *result = 1 << 16;      /* protocol 1.0 */
        return SUCCESS;
    }
    if (command != SET_DEVICE_POWER && command != GET_DEVICE_POWER) {
        return UNSUPPORTED;
    }
    if (domain >= DOMAINS) {
        return BAD_PARAMETER;
    }
    if (command == SET_DEVICE_POWER) {
        QEMU_LOCK_GUARD(&fabric_lock);
        fabric_catch_up();
        set_power(domain, payload[2]);
    }
    *result = scp.power[domain];
    return SUCCESS;
}

static void answer(void)
{
    uint8_t *sram = memory_region_get_ram_ptr(&scp.sram);
    uint32_t header = ldl_le_p(sram + REQUEST), result = 0;

    stl_le_p(sram + REPLY + STATUS,
             execute(FIELD_EX32(header, HEADER, COMMAND),
                     sram + REQUEST + PAYLOAD, &result));
    stl_le_p(sram + REPLY + PAYLOAD, result);
    stl_le_p(sram + REPLY, FIELD_DP32(header, HEADER, SIZE, sizeof(result)));

    /*
     * Linux waits 30 ms for a reply, and a busy host can keep another core's
     * thread waiting for longer. So the core that asked takes the interrupt.
     */
    ARM_GIC_COMMON(scp.gic)->irq_target[GIC_INTERNAL + MAILBOX_SPI] =
        BIT(current_cpu->cpu_index);
}

static uint64_t mailbox_read(void *opaque, hwaddr offset, unsigned size)
{
    switch (offset) {
    case A_REPLY_STAT:
        return scp.replies;
    case A_PIDR0 ... A_PIDR3:
        return extract32(0x1bb098, (offset - A_PIDR0) * 2, 8);
    case A_CIDR0 ... A_CIDR3:
        return extract32(0xb105f00d, (offset - A_CIDR0) * 2, 8);
    }
    return 0;
}

static void mailbox_write(void *opaque, hwaddr offset, uint64_t value,
                          unsigned size)
{
    if (offset == A_REQUEST_SET && value) {
        answer();
        scp.replies |= value;
    } else if (offset == A_REPLY_CLEAR) {
        scp.replies &= ~value;
    }
    qemu_set_irq(qdev_get_gpio_in(scp.gic, MAILBOX_SPI), scp.replies != 0);
}

static const MemoryRegionOps mailbox_ops = {
    .read = mailbox_read,
    .write = mailbox_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 4 },
};

void juno_scp_create(DeviceState *gic)
{
    scp.gic = gic;
    for (unsigned domain = 0; domain < DOMAINS; domain++) {
        set_power(domain, POWER_OFF);
    }
    memory_region_init_io(&scp.mailbox, NULL, &mailbox_ops, NULL, "mailbox",
                          4 * KiB);
    memory_region_add_subregion(get_system_memory(), MAILBOX_BASE,
                                &scp.mailbox);
    memory_region_init_ram(&scp.sram, NULL, "sram", 32 * KiB, &error_fatal);
    memory_region_add_subregion(get_system_memory(), SRAM_BASE, &scp.sram);
}
