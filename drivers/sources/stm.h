/* SPDX-License-Identifier: GPL-2.0-only */
/* The System Trace Macrocell: stm.c has its registers, and stm-ports.c its stimulus ports. */
#ifndef CSTRACE_STM_H
#define CSTRACE_STM_H

#include <linux/stm.h>
#include <cstrace/regs.h>

#define STM_PORT_SIZE	256
#define STM_MAX_PORTS	65536

/* The address of a write within its port decides the packet. */
#define STM_DATA	0x00
#define STM_FLAG	0x60
#define STM_TRIGGER	0x70
#define STM_UNTIMED	0x08
#define STM_UNMARKED	0x10	/* for data */
#define STM_LOSSY	0x80

enum { PORT_ENABLE, PORT_SELECT, HWEVENT_ENABLE, HWEVENT_SELECT, NR_STM_SETTINGS };

/**
 * struct cs_stm - an STM
 * @cs: its place in the core
 * @class: its place in the stm class
 * @ports: its stimulus ports
 * @ports_address: the same, for mmap()
 * @widest: the most bytes that one packet holds
 * @nr_banks: of 32 hardware events each
 * @settings: as written to sysfs
 * @running: its ports take writes; read with preemption off
 * @on_demand: a writer has started it, so the last to leave stops it
 * @writers: the first port of each writer that needs it to run
 * @powered: the same for those that need its clocks, running or not
 * @lossy: ports whose writer would rather lose data than wait
 *
 * cs_mutex guards changes, except to @lossy.
 */
struct cs_stm {
	struct cs_device cs;
	struct stm_data class;
	void __iomem *ports;
	phys_addr_t ports_address;
	unsigned int widest;
	unsigned int nr_banks;
	u32 settings[NR_STM_SETTINGS];
	bool running;
	bool on_demand;
	DECLARE_BITMAP(writers, STM_MAX_PORTS);
	DECLARE_BITMAP(powered, STM_MAX_PORTS);
	DECLARE_BITMAP(lossy, STM_MAX_PORTS);
};

int cs_stm_map_ports(struct cs_stm *stm, unsigned int nr_ports);
int cs_stm_offer_ports(struct cs_stm *stm);

#endif
