/*
 * The board's end of service-abi.h
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "cpu.h"
#include "cpregs.h"
#include "bare-metal.h"
#include "counters.h"
#include "fabric.h"
#include "rpu.h"
#include "service.h"

static void copy(CPUARMState *env, uint64_t address, void *data, size_t size,
                 bool to_guest)
{
    if (size > SERVICE_MAX_DATA ||
        cpu_memory_rw_debug(env_cpu(env), address, data, size, to_guest)) {
        violation("service", "cannot reach %zu bytes at 0x%" PRIx64,
                  size, address);
    }
}

static void serve(CPUARMState *env, const ARMCPRegInfo *info, uint64_t address)
{
    static uint64_t data[SERVICE_MAX_DATA / 8];  /* under the big lock */
    g_autofree char *json = NULL;
    ServiceRequest request;

    copy(env, address, &request, sizeof(request), false);
    copy(env, request.data, data, request.size, false);
    if (request.operation >= SERVICE_STDOUT &&
        request.operation <= SERVICE_STATS) {
        /* A reader that has gone away is no fault of the guest's. */
        size_t written G_GNUC_UNUSED =
            qemu_write_full(request.operation, data, request.size);
        return;
    }
    if (request.operation == SERVICE_START_FIRMWARE) {
        rpu_start((ServiceFirmware *)data);
        return;
    }

    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_catch_up();
    switch (request.operation) {
    case SERVICE_READ_COUNTERS:
        json = counters_json();
        copy(env, request.data, json, MIN(strlen(json) + 1, request.size),
             true);
        break;
    case SERVICE_RESET_COUNTERS:
        counters_reset();
        break;
    case SERVICE_MAP_MODULES:
        counters_map_modules((ServiceModule *)data,
                             request.size / sizeof(ServiceModule));
        break;
    case SERVICE_BARE_METAL_IDLE:
        data[0] = bare_metal_is_idle();
        copy(env, request.data, data, sizeof(*data), true);
        break;
    case SERVICE_RING_DOORBELL:
        bare_metal_ring(data[0], data[1]);
        break;
    case SERVICE_READ_FIRMWARE:
        rpu_read((ServiceFirmware *)data);
        copy(env, request.data, data, sizeof(ServiceFirmware), true);
        break;
    default:
        violation("service", "no operation %" PRIu64, request.operation);
    }
}

void service_attach(ARMCPU *cpu)
{
    static const ARMCPRegInfo service = {
        .name = "VBOARD_SERVICE", .state = ARM_CP_STATE_BOTH,
        .opc0 = 3, .opc1 = 3, .crn = 15, .crm = 0, .opc2 = 0,
        .access = PL0_W, .type = ARM_CP_IO | ARM_CP_NO_RAW, .writefn = serve,
    };

    define_one_arm_cp_reg(cpu, &service);
}
