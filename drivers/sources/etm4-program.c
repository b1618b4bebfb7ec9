// SPDX-License-Identifier: GPL-2.0-only
/* From a request to an ETMv4's registers, and adding the part that follows a task. */
#include <linux/slab.h>
#include <asm/virt.h>

#include "etm4.h"

#define DEFAULT_SYNC_ORDER	12
#define DEFAULT_THRESHOLD	256

#define LEVEL_EL0	BIT(0)
#define LEVEL_EL1	BIT(1)
#define LEVEL_EL2	BIT(2)

/* The resources that a program has used so far, lowest first. */
struct builder {
	const struct etm4 *etm;
	struct etm4_image *image;
	unsigned int selectors;
	unsigned int counters;
};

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

static bool have(const struct builder *b, unsigned int counters)
{
	return b->counters + counters <= b->etm->caps.counters &&
	       b->selectors + counters <= b->etm->caps.selectors;
}

/* Returns the event that is true while the new counter is at zero. */
static u8 add_counter(struct builder *b, u16 reload, u32 control)
{
	unsigned int counter = b->counters++, selector = b->selectors++;

	REG(b->image, TRCCNTRLDVR(counter)) = reload;
	REG(b->image, TRCCNTVR(counter)) = reload;
	REG(b->image, TRCCNTCTLR(counter)) = control;
	REG(b->image, TRCRSCTLR(selector)) = FIELD_PREP(RSCTLR_GROUP, GROUP_COUNTERS_AND_STATES) |
					     BIT(counter);
	return selector;
}

static u8 add_ticker(struct builder *b, u16 cycles)
{
	return add_counter(b, cycles, CNTCTLR_SELF_RELOAD | EVENT_ALWAYS);
}

/*
 * One counter ticks once a window. The other counts the ticks, and lets trace
 * through while it is at zero, until the next tick reloads it. Their selectors
 * form a pair, which is true when both are. Returns the tick.
 */
static int add_strobe(struct builder *b, const struct cs_strobe *strobe)
{
	u8 both = EVENT_PAIR | b->selectors / 2, tick, open;

	if (!have(b, 2))
		return cs_fail(&b->etm->cs, -EINVAL,
			       "strobing needs two free counters; trace without autofdo");
	tick = add_ticker(b, strobe->window);
	open = add_counter(b, strobe->period, FIELD_PREP(CNTCTLR_COUNT_ON, tick) |
					      FIELD_PREP(CNTCTLR_RELOAD_ON, both));
	REG(b->image, TRCCNTVR(1)) = 0;
	u32p_replace_bits(&REG(b->image, TRCVICTLR), open, VICTLR_EVENT);
	return tick;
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

static int build(const struct etm4 *etm, struct etm4_image *image, const struct cs_request *request)
{
	struct builder b = { .etm = etm, .image = image, .selectors = FIRST_SELECTOR };
	int ret, tick = 0;

	etm4_default_image(etm, image);
	etm4_set_levels(etm, image, request);
	REG(image, TRCSYNCPR) = request->sync_order;
	ret = add_features(etm, image, request);
	if (ret)
		return ret;
	if (request->strobe.window) {
		tick = add_strobe(&b, &request->strobe);
		if (tick < 0)
			return tick;
	}

	/* With no counter to spare, there are still timestamps at syncs and exceptions. */
	if (request->timestamps && request->timestamp_cycles && !tick && have(&b, 1))
		tick = add_ticker(&b, request->timestamp_cycles);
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

static int build_settings(const struct etm4 *etm, struct etm4_image *image,
			  const struct cs_request *request)
{
	struct builder b = { .etm = etm, .image = image, .selectors = FIRST_SELECTOR };
	unsigned int i;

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

	if (request->strobe.window) {
		if (REG(image, TRCCNTCTLR(0)) || REG(image, TRCCNTCTLR(1)) ||
		    REG(image, TRCRSCTLR(2)) || REG(image, TRCRSCTLR(3)))
			return cs_fail(&etm->cs, -EBUSY,
				       "strobing needs counters 0-1 and selectors 2-3; write 1 to reset, or disable autofdo");
		if (add_strobe(&b, &request->strobe) < 0)
			return -EINVAL;
	}
	return etm4_check_image(etm, image);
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
	program->strobed = request->strobe.window;
	ret = fill(etm, &program->image, request);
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

/* Ranges take comparators in pairs from the bottom, and single addresses from the top. */
static int load_filters(struct etm4 *etm, const struct cs_program *program,
			const struct cs_thread *thread)
{
	unsigned int low = 0, high = etm->caps.comparators, i;
	u32 ranges = 0, points = 0, view = REG(&program->image, TRCVICTLR);

	for (i = 0; i < thread->nr_filters; i++) {
		const struct cs_filter *filter = &thread->filters[i];

		if (high - low < (filter->kind == CS_FILTER_RANGE ? 2 : 1))
			return -ENOSPC;
		if (filter->kind == CS_FILTER_RANGE) {
			ranges |= VIIECTLR_INCLUDE(low / 2);
			etm4_update(etm, TRCACVR(low), filter->first);
			etm4_update(etm, TRCACVR(low + 1), filter->last);
			low += 2;
		} else {
			high--;
			etm4_update(etm, TRCACVR(high), filter->first);
			points |= filter->kind == CS_FILTER_START ? VISSCTLR_START(high) :
								    VISSCTLR_STOP(high);
		}
	}
	if (points && !(thread->saved ? thread->started : !(points & VISSCTLR_STARTS)))
		view &= ~VICTLR_STARTED;
	etm4_update(etm, TRCVIIECTLR, ranges);
	etm4_update(etm, TRCVISSCTLR, points);
	etm4_update(etm, TRCVICTLR, view);
	return 0;
}

/* A sysfs session has no @thread. */
int etm4_load(struct cs_device *cs, const struct cs_program *program,
	      const struct cs_thread *thread)
{
	struct etm4 *etm = to_etm4(cs);
	int ret = etm4_ready(etm);
	unsigned int i;

	if (ret)
		return ret;
	if (etm->loaded != program->serial) {
		etm4_fetch_state(etm);
		etm4_update_all(etm, &program->image);
		etm->loaded = program->serial;
		etm->filtered = false;
	}
	if (!thread)
		return 0;

	for (i = 0; program->strobed && i < 2; i++)
		etm4_update(etm, TRCCNTVR(i),
			    thread->saved ? thread->counters[i] : REG(&program->image, TRCCNTVR(i)));
	if (thread->nr_filters || etm->filtered)
		ret = load_filters(etm, program, thread);
	etm->filtered = thread->nr_filters;
	return ret;
}

void etm4_save(struct cs_device *cs, const struct cs_program *program, struct cs_thread *thread)
{
	struct etm4 *etm = to_etm4(cs);
	unsigned int i;

	if (REG(&etm->shadow, TRCVISSCTLR))
		thread->started = etm4_fetch(etm, TRCVICTLR) & VICTLR_STARTED;
	for (i = 0; program->strobed && i < 2; i++)
		thread->counters[i] = etm4_fetch(etm, TRCCNTVR(i));
	thread->saved = true;
}
