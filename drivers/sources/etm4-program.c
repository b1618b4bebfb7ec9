// SPDX-License-Identifier: GPL-2.0-only
/* From a request, or from the settings in sysfs, to a trace unit's registers. */
#include <linux/slab.h>
#include <asm/virt.h>

#include "etm4.h"

#define DEFAULT_SYNC_ORDER	12
#define DEFAULT_THRESHOLD	256

#define LEVEL_EL0	BIT(0)
#define LEVEL_EL1	BIT(1)
#define LEVEL_EL2	BIT(2)

void etm4_set_levels(const struct etm4 *etm, struct etm4_image *image,
		     const struct cs_request *request)
{
	unsigned int traced = request->user ? LEVEL_EL0 : 0;

	if (request->kernel)
		traced |= is_kernel_in_hyp_mode() ? LEVEL_EL2 : LEVEL_EL1;
	if (request->guest)
		traced |= LEVEL_EL1;
	u32p_replace_bits(&REG(image, TRCVICTLR), etm->caps.secure_levels, VICTLR_SECURE);
	u32p_replace_bits(&REG(image, TRCVICTLR), etm->caps.non_secure_levels & ~traced,
			  VICTLR_NON_SECURE);
}

/* Traces every instruction of the kernel and of user space, and nothing more. */
void etm4_default_image(const struct etm4 *etm, struct etm4_image *image)
{
	memset(image, 0, sizeof(*image));
	REG(image, TRCSYNCPR) = DEFAULT_SYNC_ORDER;
	REG(image, TRCCCCTLR) = max_t(u32, DEFAULT_THRESHOLD, etm->caps.min_threshold);
	REG(image, TRCVICTLR) = EVENT_ALWAYS | (etm->caps.comparators ? VICTLR_STARTED : 0);
	etm4_set_levels(etm, image, &(struct cs_request){ .user = true, .kernel = true });
}

/*
 * One counter ticks once a window. The other counts the ticks, and lets trace
 * through while it is at zero, until the next tick reloads it. Their selectors
 * form a pair, which is true when both are. Returns the tick.
 */
static int add_strobe(struct etm4_builder *b, const struct cs_strobe *strobe)
{
	unsigned int ticker = etm4_add_counter(b, strobe->window, CNTCTLR_SELF_RELOAD | EVENT_ALWAYS);
	unsigned int opener = etm4_add_counter(b, strobe->period, 0);
	u8 both = etm4_add_pair(b, ANY_OF(GROUP_COUNTERS_AND_STATES, BIT(ticker)),
				ANY_OF(GROUP_COUNTERS_AND_STATES, BIT(opener)));

	if (b->lacking)
		return cs_fail(&b->etm->cs, -EINVAL,
			       "too few %s are free for strobing; trace without autofdo", b->lacking);
	REG(b->image, TRCCNTCTLR(opener)) = FIELD_PREP(CNTCTLR_COUNT_ON, PAIR_FIRST(both)) |
					    FIELD_PREP(CNTCTLR_RELOAD_ON, both);
	REG(b->image, TRCCNTVR(opener)) = 0;
	u32p_replace_bits(&REG(b->image, TRCVICTLR), PAIR_SECOND(both), VICTLR_EVENT);
	return PAIR_FIRST(both);
}

/* Event 0 drives the first output to the cross trigger. */
static int add_trigger(struct etm4_builder *b, u64 address)
{
	u8 event = etm4_add_selector(b, ANY_OF(GROUP_ADDRESSES, BIT(etm4_add_address(b, address))));

	if (b->lacking || !b->etm->caps.events || (u8)REG(b->image, TRCEVENTCTL0R))
		return cs_fail(&b->etm->cs, -EBUSY,
			       "a trigger needs event 0, a comparator and a selector; write 1 to reset, or disable panicstop");
	REG(b->image, TRCEVENTCTL0R) |= event;
	return 0;
}

/* TRCVICTLR alone would let the addresses of a level that it excludes into some packets. */
static void set_filters(struct cs_program *program, bool guest)
{
	unsigned int traced = ~FIELD_GET(VICTLR_NON_SECURE, REG(&program->image, TRCVICTLR));
	u8 common = TRFCR_VIRTUAL_TIME | (traced & LEVEL_EL0 ? TRFCR_USER : 0);

	program->filter = common | (is_kernel_in_hyp_mode() ? TRFCR_CONTEXT_EL2 : 0);
	if (traced & (is_kernel_in_hyp_mode() ? LEVEL_EL2 : LEVEL_EL1))
		program->filter |= TRFCR_KERNEL;
	if (guest && traced & LEVEL_EL1)
		program->guest_filter = common | TRFCR_KERNEL;
}

static int add_features(const struct etm4 *etm, struct etm4_image *image,
			const struct cs_request *request)
{
	const struct etm4_caps *caps = &etm->caps;
	const struct {
		const char *term;
		bool wanted, present;
		u32 bits;
	} features[] = {
		{ "branch_broadcast", request->branch_broadcast, caps->branch_broadcast, CONFIGR_BB },
		{ "cycacc", request->cycles, caps->cycle_counts, CONFIGR_CCI },
		{ "contextid1", request->context_el1, caps->context_bytes == 4, CONFIGR_CID },
		{ "contextid2", request->context_el2, caps->vmid_bytes >= 4 && caps->vmid_choice,
		  CONFIGR_VMID | CONFIGR_VMIDOPT },
		{ "timestamp", request->timestamps, caps->timestamps, CONFIGR_TS },
		{ "retstack", request->return_stack, caps->return_stack, CONFIGR_RS },
		{ "stall", request->stall, caps->can_stall },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(features); i++) {
		if (!features[i].wanted)
			continue;
		if (!features[i].present)
			return cs_fail(&etm->cs, -EINVAL, "perf: it cannot do %s; record with %s=0",
				       features[i].term, features[i].term);
		REG(image, TRCCONFIGR) |= features[i].bits;
	}
	if (request->cycles)
		REG(image, TRCCCCTLR) = max_t(u32, request->cycle_threshold, caps->min_threshold);
	if (request->stall)
		REG(image, TRCSTALLCTLR) = STALLCTLR_ISTALL | STALLCTLR_LEVEL |
					   (caps->no_overflow ? STALLCTLR_NOOVERFLOW : 0);
	return 0;
}

static int build(const struct etm4 *etm, struct cs_program *program,
		 const struct cs_request *request)
{
	struct etm4_image *image = &program->image;
	struct etm4_builder b;
	int ret, tick = 0;

	etm4_default_image(etm, image);
	etm4_set_levels(etm, image, request);
	set_filters(program, request->guest);
	REG(image, TRCSYNCPR) = request->sync_order;
	ret = add_features(etm, image, request);
	if (ret)
		return ret;

	etm4_builder_init(&b, etm, program, NULL);
	if (request->strobe.window) {
		tick = add_strobe(&b, &request->strobe);
		if (tick < 0)
			return tick;
	}
	ret = etm4_add_marks(&b, request->marks, request->nr_marks);
	if (ret)
		return ret;
	program->task_counters = etm->caps.counters - hweight_long(b.counters);

	/* With no counter to spare, there are still timestamps at syncs and exceptions. */
	if (request->timestamps && request->timestamp_cycles && !tick && b.counters && b.selectors)
		tick = etm4_add_divider(&b, EVENT_ALWAYS, request->timestamp_cycles);
	if (request->timestamps && request->timestamp_cycles)
		REG(image, TRCTSCTLR) = tick;
	return 0;
}

/* A byte that a comparator ignores must be zero in its value. */
static void clear_masked(struct etm4_image *image, unsigned int values, unsigned int masks,
			 unsigned int count)
{
	unsigned int n, byte;

	for (n = 0; n < count; n++)
		for (byte = 0; byte < 4; byte++)
			if (REG(image, masks + n / 4 * 4) & BIT(n % 4 * 8 + byte))
				REG(image, values + 8 * n) &= ~(0xffU << 8 * byte);
}

static int build_settings(const struct etm4 *etm, struct cs_program *program,
			  const struct cs_request *request)
{
	struct etm4_image *image = &program->image;
	struct etm4_builder b;
	unsigned int i;
	int ret;

	*image = etm->settings.image;
	if (!etm->settings.sync_chosen)
		REG(image, TRCSYNCPR) = request->sync_order;
	/* With nothing to start it, a stopped unit would stay silent. */
	if (etm->caps.comparators && !(REG(image, TRCVISSCTLR) & VISSCTLR_STARTS) &&
	    !(REG(image, TRCVIPCSSCTLR) & VISSCTLR_STARTS))
		REG(image, TRCVICTLR) |= VICTLR_STARTED;
	for (i = 0; i < etm->caps.single_shots; i++)
		REG(image, TRCSSCSR(i)) &= ~SSCSR_FIRED;
	/* Both ends of a range must have the same attributes. */
	for (i = 0; i < etm->caps.comparators; i += 2)
		if (etm->settings.use[i] == USE_RANGE)
			REG(image, TRCACATR(i + 1)) = REG(image, TRCACATR(i));
	clear_masked(image, TRCCIDCVR(0), TRCCIDCCTLR(0), etm->caps.contexts);
	clear_masked(image, TRCVMIDCVR(0), TRCVMIDCCTLR(0), etm->caps.vmids);

	set_filters(program, true);
	ret = etm4_check_image(etm, image);
	if (ret)
		return ret;

	etm4_builder_init(&b, etm, program, etm->settings.use);
	if (request->strobe.window && add_strobe(&b, &request->strobe) < 0)
		return -EINVAL;
	ret = etm4_add_marks(&b, etm->settings.marks, etm->settings.nr_marks);
	if (!ret && request->trigger_address)
		ret = add_trigger(&b, request->trigger_address);
	return ret;
}

static struct cs_program *compile(const struct etm4 *etm, const struct cs_request *request,
				  typeof(build) fill)
{
	struct cs_program *program = kzalloc(sizeof(*program), GFP_KERNEL);
	static u64 serial;
	int ret;

	lockdep_assert_held(&cs_mutex);
	if (!program)
		return ERR_PTR(-ENOMEM);
	program->serial = ++serial;
	ret = fill(etm, program, request);
	if (!ret)
		return program;
	kfree(program);
	return ERR_PTR(ret);
}

struct cs_program *etm4_compile(struct cs_device *cs, const struct cs_request *request)
{
	return compile(to_etm4(cs), request, build);
}

struct cs_program *etm4_compile_settings(struct etm4 *etm, const struct cs_request *request)
{
	return compile(etm, request, build_settings);
}
