/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest's end of service-abi.h. */
#ifndef GUEST_SERVICE_H
#define GUEST_SERVICE_H

#include <stddef.h>

#include "../qemu/service-abi.h"

#define BOOT_MODULES "/vboard/boot.list"

void service(unsigned int operation, const void *data, size_t size);

/* The counters as JSON, in a static buffer. */
const char *service_counters(void);

/* Tells the board where the modules are. All count but those it boots with. */
void service_map_modules(void);

#endif
