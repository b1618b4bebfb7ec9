// SPDX-License-Identifier: GPL-2.0-only
/*
 * The state of an ETMv3's or PTM's hardware: identifying and claiming it, starting
 * and stopping it, and the shadow that spares most writes and outlives a power-down.
 */
#include "etm3.h"

#define ETMOSLAR	0x300
#define ETMOSLSR	0x304
#define ETMPDCR		0x310
#define ETMPDSR		0x314

#define IDR_VERSION		GENMASK(11, 4)
#define CCR_RANGES		GENMASK(3, 0)
#define CCR_COUNTERS		GENMASK(15, 13)
#define CCR_SEQUENCER		BIT(16)
#define CCR_OUTPUTS		GENMASK(22, 20)
#define CCR_FIFOFULL		BIT(23)
#define CCR_CONTEXTS		GENMASK(25, 24)
#define CCR_START_STOP		BIT(26)
#define CCER_TIMESTAMPS		BIT(22)
#define CCER_RETURN_STACK	BIT(23)
#define CR_PORT_SHAPE		(BIT(21) | GENMASK(17, 16) | BIT(13) | GENMASK(6, 4))
#define CR_PORT_ON		BIT(11)
#define OSLSR_IMPLEMENTED	(BIT(3) | BIT(0))
#define PDCR_STAY_UP		BIT(3)
#define PDSR_POWERED		BIT(0)
#define PDSR_STATE_LOST		BIT(1)
#define PDSR_OS_LOCKED		BIT(5)

#define PART_ETM11		0x920

enum { ETM_V3_2 = 0x22, ETM_V3_3, ETM_V3_5 = 0x25, PFT_V1_0 = 0x30, PFT_V1_1 };

static void list_row(struct etm3 *etm, unsigned int first, unsigned int count)
{
	for (; count; count--, first += 4)
		etm->offsets[etm->nr_offsets++] = first;
}

static void list_registers(struct etm3 *etm)
{
	const struct etm3_caps *caps = &etm->caps;

	etm->nr_offsets = 0;
	list_row(etm, ETMTRIGGER, 1);
	list_row(etm, ETMTSSCR, caps->start_stop);
	list_row(etm, ETMTECR2, !caps->ptm);
	list_row(etm, ETMTEEVR, 1);
	list_row(etm, ETMTECR1, 1);
	list_row(etm, ETMFFRR, caps->stall && !caps->ptm);
	list_row(etm, ETMFFLR, caps->stall);
	list_row(etm, ETMACVR(0), caps->comparators);
	list_row(etm, ETMACTR(0), caps->comparators);
	list_row(etm, ETMCNTRLDVR(0), caps->counters);
	list_row(etm, ETMCNTENR(0), caps->counters);
	list_row(etm, ETMCNTRLDEVR(0), caps->counters);
	list_row(etm, ETMSQEVR(0), caps->transitions);
	list_row(etm, ETMEXTOUTEVR(0), caps->outputs);
	list_row(etm, ETMCIDCVR(0), caps->contexts);
	list_row(etm, ETMCIDCMR, !!caps->contexts);
	list_row(etm, ETMSYNCFR, 1);
	list_row(etm, ETMTSEVR, caps->timestamps);
	list_row(etm, ETMTRACEIDR, 1);
	etm->nr_settings = etm->nr_offsets;
	list_row(etm, ETMCNTVR(0), caps->counters);
	list_row(etm, ETMSQR, !!caps->transitions);
	list_row(etm, ETMSR, 1);
}

static void read_caps(struct etm3 *etm, unsigned int version)
{
	struct etm3_caps *caps = &etm->caps;

	etm->ccr = cs_read(&etm->cs, ETMCCR);
	etm->ccer = cs_read(&etm->cs, ETMCCER);
	etm->scr = cs_read(&etm->cs, ETMSCR);
	caps->ptm = version >= PFT_V1_0;
	caps->modes = version == ETM_V3_5 || version == PFT_V1_1;
	caps->power_control = caps->modes && etm->cs.base;
	caps->os_lock = version >= ETM_V3_3 && cs_read(&etm->cs, ETMOSLSR) & OSLSR_IMPLEMENTED;
	caps->comparators = min_t(u8, 2 * FIELD_GET(CCR_RANGES, etm->ccr), ETM3_MAX_COMPARATORS);
	caps->counters = min_t(u8, FIELD_GET(CCR_COUNTERS, etm->ccr), ETM3_MAX_COUNTERS);
	caps->outputs = min_t(u8, FIELD_GET(CCR_OUTPUTS, etm->ccr), ETM3_MAX_OUTPUTS);
	caps->transitions = etm->ccr & CCR_SEQUENCER ? ETM3_TRANSITIONS : 0;
	caps->contexts = FIELD_GET(CCR_CONTEXTS, etm->ccr);
	caps->start_stop = FIELD_GET(CCR_START_STOP, etm->ccr);
	caps->stall = FIELD_GET(CCR_FIFOFULL, etm->ccr);
	caps->timestamps = FIELD_GET(CCER_TIMESTAMPS, etm->ccer);
	caps->return_stack = caps->ptm && etm->ccer & CCER_RETURN_STACK;
	if (!caps->ptm)
		etm->port = (cs_read(&etm->cs, ETMCR) & CR_PORT_SHAPE) | CR_PORT_ON;
}

/* Until this read has cleared the mark of a power-down, trace registers may give bus errors. */
static bool has_power(struct etm3 *etm)
{
	return !etm->caps.power_status || cs_read(&etm->cs, ETMPDSR) & PDSR_POWERED;
}

/* It only reads. Returns -EHOSTDOWN if the unit has no power, and -ENODEV if it is none of ours. */
int etm3_identify(struct etm3 *etm)
{
	struct cs_device *cs = &etm->cs;
	unsigned int version;

	if (cs->base) {
		u32 part = (cs_read(cs, CS_PIDR(1)) & 0xf) << 8 | (u8)cs_read(cs, CS_PIDR(0));

		etm->caps.power_status = part != PART_ETM11;
	}
	if (!has_power(etm))
		return -EHOSTDOWN;
	etm->idr = cs_read(cs, ETMIDR);
	version = FIELD_GET(IDR_VERSION, etm->idr);
	if ((version < ETM_V3_2 || version > ETM_V3_5) && version != PFT_V1_0 && version != PFT_V1_1)
		return -ENODEV;
	read_caps(etm, version);
	list_registers(etm);
	etm3_default_image(&etm->shadow);
	etm->unit.awake = true;
	return 0;
}

static void write_control(struct etm3 *etm, u32 switches)
{
	cs_write(&etm->cs, ETMCR, REG(&etm->shadow, ETMCR) | etm->port | switches);
}

/* ETMSR shows the programming bit once the FIFO is empty. */
static int wait_for_program_bit(struct etm3 *etm, bool set)
{
	return cs_poll(&etm->cs, ETMSR, SR_PROGRAM, set ? SR_PROGRAM : 0, NULL);
}

static int halt(struct cs_device *cs)
{
	struct etm3 *etm = to_etm3(cs);

	/* Everything before this is traced, and nothing after it. */
	dsb(sy);
	isb();
	write_control(etm, CR_PROGRAM);
	return wait_for_program_bit(etm, true);
}

static int run(struct cs_device *cs)
{
	struct etm3 *etm = to_etm3(cs);
	int ret;

	write_control(etm, 0);
	ret = wait_for_program_bit(etm, false);
	dsb(sy);
	isb();
	return ret;
}

static void let_go(struct etm3 *etm)
{
	if (etm->caps.power_control)
		cs_write(&etm->cs, ETMPDCR, 0);
	cs_disclaim(&etm->cs);
	cs_lock(&etm->cs);
}

static void disclaim(struct cs_device *cs)
{
	write_control(to_etm3(cs), CR_PROGRAM | CR_POWER_DOWN);
	let_go(to_etm3(cs));
}

static void write_registers(struct etm3 *etm, unsigned int first)
{
	for (; first < etm->nr_offsets; first++)
		cs_write(&etm->cs, etm->offsets[first], REG(&etm->shadow, etm->offsets[first]));
}

static int claim(struct cs_device *cs)
{
	struct etm3 *etm = to_etm3(cs);
	int ret;

	if (!has_power(etm))
		return -EHOSTDOWN;
	cs_unlock(cs);
	ret = cs_claim(cs);
	if (ret) {
		cs_lock(cs);
		return ret;
	}
	if (etm->caps.power_control)
		cs_write(cs, ETMPDCR, PDCR_STAY_UP);
	if (etm->caps.os_lock)
		cs_write(cs, ETMOSLAR, 0);
	isb();
	/* No other bit may change before this one shows, and a boot loader may have left any. */
	cs_write(cs, ETMCR, (cs_read(cs, ETMCR) & ~CR_POWER_DOWN) | CR_PROGRAM);
	ret = wait_for_program_bit(etm, true);
	if (ret) {
		let_go(etm);
		return ret;
	}
	write_control(etm, CR_PROGRAM);
	write_registers(etm, 0);
	return 0;
}

/* ETMPDSR is not for the coprocessor to rely on, but a reset also clears the claim tags. */
static bool lost_state(struct cs_device *cs)
{
	if (!to_etm3(cs)->caps.power_status)
		return !cs_claimed(cs);
	return cs_read(cs, ETMPDSR) & (PDSR_STATE_LOST | PDSR_OS_LOCKED);
}

/*
 * For a unit that is ready and stopped. Writing a setting can reset the state that
 * it governs, so all the state follows.
 */
void etm3_update(struct etm3 *etm, const struct etm3_image *image)
{
	unsigned int i;

	if (REG(&etm->shadow, ETMCR) != REG(image, ETMCR)) {
		REG(&etm->shadow, ETMCR) = REG(image, ETMCR);
		write_control(etm, CR_PROGRAM);
	}
	for (i = 0; i < etm->nr_offsets; i++) {
		unsigned int offset = etm->offsets[i];

		if (i < etm->nr_settings && REG(&etm->shadow, offset) != REG(image, offset))
			cs_write(&etm->cs, offset, REG(image, offset));
		REG(&etm->shadow, offset) = REG(image, offset);
	}
	write_registers(etm, etm->nr_settings);
}

/* Reads a register that the unit changes as it runs. */
u32 etm3_fetch(struct etm3 *etm, unsigned int offset)
{
	if (cs_unit_current(&etm->unit))
		REG(&etm->shadow, offset) = cs_read(&etm->cs, offset);
	return REG(&etm->shadow, offset);
}

void etm3_fetch_state(struct cs_device *cs)
{
	struct etm3 *etm = to_etm3(cs);
	unsigned int i;

	for (i = etm->nr_settings; i < etm->nr_offsets; i++)
		etm3_fetch(etm, etm->offsets[i]);
}

const struct cs_unit_ops etm3_unit_ops = {
	.discover = etm3_discover,
	.claim = claim,
	.disclaim = disclaim,
	.lost_state = lost_state,
	.run = run,
	.halt = halt,
	.fetch_state = etm3_fetch_state,
};
