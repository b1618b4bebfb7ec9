/* SPDX-License-Identifier: GPL-2.0-only */
/* The Trace Memory Controller, which is built as an ETB, an ETF or an ETR. */
#ifndef CSTRACE_TMC_H
#define CSTRACE_TMC_H

#include <cstrace/regs.h>
#include <cstrace/sink.h>

#define TMC_RSZ		0x004
#define TMC_STS		0x00c
#define TMC_RRD		0x010
#define TMC_RRP		0x014
#define TMC_RWP		0x018
#define TMC_TRG		0x01c
#define TMC_CTL		0x020
#define TMC_MODE	0x028
#define TMC_CBUFLEVEL	0x030
#define TMC_BUFWM	0x034
#define TMC_RRPHI	0x038
#define TMC_RWPHI	0x03c
#define TMC_AXICTL	0x110
#define TMC_DBALO	0x118
#define TMC_DBAHI	0x11c
#define TMC_FFSR	0x300
#define TMC_FFCR	0x304
#define TMC_PSCR	0x308

#define TMC_STS_FULL		BIT(0)
#define TMC_STS_READY		BIT(2)
#define TMC_STS_MEM_ERROR	BIT(5)

/* The first TMC. Its successors in SoC-600 keep their pointers from run to run. */
#define TMC_PART_SOC400		0x961

enum tmc_buffer_mode {
	TMC_BUFFER_AUTO,
	TMC_BUFFER_FLAT,
	TMC_BUFFER_SG,
	TMC_BUFFER_CATU,
	TMC_BUFFER_RESERVED,
};

/**
 * struct tmc - one TMC
 * @cs: the core's view
 * @devid: its DEVID register
 * @stop_on_flush: in a sysfs session, a flush that a trigger asks for ends the capture
 * @ffcr: what FFCR holds during a capture
 * @end: where its write pointer was at the last stop
 * @buffer_mode: ETR: the user's choice
 * @mode_used: ETR: the kind of buffer at the last start
 * @can_scatter: ETR: firmware says that scatter-gather works
 * @axictl: ETR: the bus attributes to use
 * @written: ETR: what these registers hold, to save writing them again
 */
struct tmc {
	struct cs_device cs;
	u32 devid;
	bool stop_on_flush;
	u32 ffcr;
	u64 end;

	enum tmc_buffer_mode buffer_mode;
	enum tmc_buffer_mode mode_used;
	bool can_scatter;
	u32 axictl;
	struct {
		u32 axictl;
		u32 rsz;
		u32 dbalo;
		u32 dbahi;
	} written;
};

static inline struct tmc *to_tmc(struct cs_device *cs)
{
	return container_of(cs, struct tmc, cs);
}

/* tmc.c */
extern const struct attribute_group tmc_group, tmc_mgmt_group;

void tmc_reset(struct cs_device *cs);
int tmc_enable(struct cs_device *cs);
int tmc_peek(struct cs_device *cs, unsigned int offset, u32 *value);
void tmc_go(struct cs_device *cs);
int tmc_flush(struct cs_device *cs, u32 *status);
int tmc_halt(struct cs_device *cs, bool stopped);

/* tmc-etr.c */
int tmc_etr_probe(struct tmc *tmc);

/* tmc-sg.c */
struct cs_buffer *tmc_sg_alloc(struct device *dev, size_t size);

#endif
