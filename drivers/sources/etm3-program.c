// SPDX-License-Identifier: GPL-2.0-only
/* From a request, or from the settings in sysfs, to an ETMv3's or PTM's registers. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "etm3.h"

#define MAX_SYNC_BYTES		1024
#define FFRR_EVERYWHERE		BIT(24)

#define ACTR_EXECUTED		1
#define ACTR_HALFWORD		(1 << 3)
#define ACTR_WORD		(3 << 3)
/* These hold for both security states, since Linux may run in either. */
#define ACTR_MODES		GENMASK(13, 10)
#define ACTR_ONLY_USER		ACTR_MODES
#define ACTR_ONLY_PRIVILEGED	GENMASK(13, 12)

static void fill_row(struct etm3_image *image, unsigned int first, unsigned int count)
{
	memset32(&REG(image, first), EVENT_NEVER, count);
}

/* Traces every instruction, and nothing more. */
void etm3_default_image(struct etm3_image *image)
{
	memset(image, 0, sizeof(*image));
	REG(image, ETMTEEVR) = EVENT_ALWAYS;
	REG(image, ETMTECR1) = TECR1_EXCLUDE;
	REG(image, ETMFFRR) = FFRR_EVERYWHERE;
	REG(image, ETMSYNCFR) = MAX_SYNC_BYTES;
	fill_row(image, ETMTRIGGER, 1);
	fill_row(image, ETMTSEVR, 1);
	fill_row(image, ETMCNTENR(0), ETM3_MAX_COUNTERS);
	fill_row(image, ETMCNTRLDEVR(0), ETM3_MAX_COUNTERS);
	fill_row(image, ETMSQEVR(0), ETM3_TRANSITIONS);
	fill_row(image, ETMEXTOUTEVR(0), ETM3_MAX_OUTPUTS);
}

static struct cs_program *new_program(const struct etm3_image *image)
{
	struct cs_program *program = kzalloc(sizeof(*program), GFP_KERNEL);
	static u64 serial;

	lockdep_assert_held(&cs_mutex);
	if (!program)
		return ERR_PTR(-ENOMEM);
	program->serial = ++serial;
	program->image = *image;
	return program;
}

static u32 sync_bytes(const struct cs_request *request)
{
	return min_t(u32, BIT(request->sync_order), MAX_SYNC_BYTES);
}

/* perf stores the event's bits as ETMCR, so a term whose bits mean something else there is out. */
static int add_features(const struct etm3 *etm, struct etm3_image *image,
			const struct cs_request *request)
{
	const struct {
		const char *what, *fix;
		bool wanted, present;
		u32 bits;
	} features[] = {
		{ "branch_broadcast", "branch_broadcast=0", request->branch_broadcast, true,
		  CR_BROADCAST },
		{ "cycacc", "cycacc=0", request->cycles, true, CR_CYCLES },
		{ "timestamp", "timestamp=0", request->timestamps, etm->caps.timestamps,
		  CR_TIMESTAMPS },
		{ "retstack", "retstack=0", request->return_stack, etm->caps.return_stack,
		  CR_RETURN_STACK },
		{ "contextid", "contextid=0", request->context_el1 || request->context_el2 },
		{ "stall", "stall=0", request->stall },
		{ "strobing", "no autofdo term", request->strobe.window },
		{ "PMU events", "no term that names one", request->nr_marks },
		{ "only one of user space and the kernel", "both", !request->user || !request->kernel,
		  etm->caps.comparators },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(features); i++) {
		if (features[i].wanted && !features[i].present)
			return cs_fail(&etm->cs, -EINVAL, "perf: it cannot do %s; record with %s",
				       features[i].what, features[i].fix);
		REG(image, ETMCR) |= features[i].wanted ? features[i].bits : 0;
	}
	return 0;
}

struct cs_program *etm3_compile(struct cs_device *cs, const struct cs_request *request)
{
	struct etm3 *etm = to_etm3(cs);
	struct cs_program *program;
	struct etm3_image image;
	int ret;

	etm3_default_image(&image);
	ret = add_features(etm, &image, request);
	if (ret)
		return ERR_PTR(ret);
	REG(&image, ETMSYNCFR) = sync_bytes(request);
	if (request->timestamps && request->timestamp_cycles && etm->caps.counters) {
		REG(&image, ETMCNTRLDVR(0)) = request->timestamp_cycles;
		REG(&image, ETMCNTENR(0)) = EVENT_ALWAYS;
		REG(&image, ETMCNTRLDEVR(0)) = EVENT_AT_ZERO(0);
		REG(&image, ETMTSEVR) = EVENT_AT_ZERO(0);
	}
	program = new_program(&image);
	if (!IS_ERR(program)) {
		program->user = request->user;
		program->kernel = request->kernel;
	}
	return program;
}

/* Returns the range that can leave out user space or the kernel, if the settings need one. */
static int find_spare_range(struct etm3 *etm)
{
	const struct etm3_settings *settings = &etm->settings;
	u32 control = REG(&settings->image, ETMTECR1);
	unsigned int n;

	if (!(settings->mode & (MODE_NO_KERNEL | MODE_NO_USER)))
		return 0;
	if (control & TECR1_RANGES)
		return !(control & TECR1_EXCLUDE) ? 0 :
		       cs_fail(&etm->cs, -EINVAL,
			       "it cannot leave out both ranges and a privilege level; clear bit 0 of mode, or bits 30 and 31");
	for (n = 0; n < etm->caps.comparators; n += 2)
		if (settings->use[n] == USE_NONE && settings->use[n + 1] == USE_NONE)
			return n / 2;
	return cs_fail(&etm->cs, -EINVAL,
		       "bits 30 and 31 of mode need a free pair of address comparators; use fewer");
}

/* Resources 0 to 15 are the single comparators, and the next eight their ranges. */
static int check_resource(struct etm3 *etm, const struct etm3_image *image, unsigned int resource)
{
	bool range = resource >= ETM3_MAX_COMPARATORS;
	unsigned int n = range ? 2 * (resource - ETM3_MAX_COMPARATORS) : resource;

	if (n >= ETM3_MAX_COMPARATORS)
		return 0;
	if (n >= etm->caps.comparators)
		return cs_fail(&etm->cs, -EINVAL,
			       "an event uses comparator %u, which it lacks; correct that event, or write 1 to reset",
			       n);
	if (range && REG(image, ETMACTR(n)) != REG(image, ETMACTR(n + 1)))
		return cs_fail(&etm->cs, -EINVAL,
			       "an event uses the range at comparator %u, whose ends differ; give both one addr_acctype",
			       n);
	return 0;
}

static int check_events(struct etm3 *etm, const struct etm3_image *image)
{
	static const struct {
		u16 first, count;
	} rows[] = {
		{ ETMTEEVR, 1 }, { ETMTRIGGER, 1 }, { ETMTSEVR, 1 }, { ETMSQEVR(0), ETM3_TRANSITIONS },
		{ ETMCNTENR(0), ETM3_MAX_COUNTERS }, { ETMCNTRLDEVR(0), ETM3_MAX_COUNTERS },
	};
	unsigned int i, n;
	int ret = 0;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		for (n = 0; n < rows[i].count && !ret; n++) {
			u32 event = REG(image, rows[i].first + 4 * n);

			ret = check_resource(etm, image, event & GENMASK(6, 0));
			/* Functions 0 and 1 have no second resource. */
			if (!ret && event & GENMASK(16, 15))
				ret = check_resource(etm, image, event >> 7 & GENMASK(6, 0));
		}
	}
	return ret;
}

struct cs_program *etm3_compile_settings(struct etm3 *etm, const struct cs_request *request)
{
	const struct etm3_settings *settings = &etm->settings;
	int spare_range = find_spare_range(etm);
	struct cs_program *program;
	struct etm3_image *image;
	unsigned int n;
	int ret;

	program = spare_range < 0 ? ERR_PTR(spare_range) : new_program(&settings->image);
	if (IS_ERR(program))
		return program;
	image = &program->image;
	program->spare_range = spare_range;
	program->user = !(settings->mode & MODE_NO_USER);
	program->kernel = !(settings->mode & MODE_NO_KERNEL);
	if (!settings->sync_chosen)
		REG(image, ETMSYNCFR) = sync_bytes(request);
	/* Both ends of a range must have the same access type. */
	for (n = 0; n < etm->caps.comparators; n += 2)
		if (settings->use[n] == USE_RANGE)
			REG(image, ETMACTR(n + 1)) = REG(image, ETMACTR(n));
	ret = check_events(etm, image);
	if (!ret)
		return program;
	kfree(program);
	return ERR_PTR(ret);
}

static void set_comparator(struct etm3_image *image, unsigned int n, u64 address, u32 access)
{
	REG(image, ETMACVR(n)) = min_t(u64, address, U32_MAX);
	REG(image, ETMACTR(n)) = access;
}

/* A range leaves out its @end. */
static void include_range(struct etm3_image *image, unsigned int range, u64 first, u64 end)
{
	set_comparator(image, 2 * range, first, ACTR_EXECUTED | ACTR_WORD);
	set_comparator(image, 2 * range + 1, end, ACTR_EXECUTED | ACTR_WORD);
	REG(image, ETMTECR1) = (REG(image, ETMTECR1) & ~TECR1_EXCLUDE) | BIT(range);
}

/* Ranges take comparators in pairs from the bottom, and single addresses from the top. */
static void add_filters(const struct etm3 *etm, struct etm3_image *image,
			const struct cs_thread *thread)
{
	unsigned int range = 0, single = etm->caps.comparators, i;

	for (i = 0; i < thread->nr_filters; i++) {
		const struct cs_filter *filter = &thread->filters[i];

		if (filter->kind == CS_FILTER_RANGE) {
			include_range(image, range++, filter->first, filter->last + 1);
			continue;
		}
		set_comparator(image, --single, filter->first, ACTR_EXECUTED | ACTR_HALFWORD);
		REG(image, ETMTECR1) |= TECR1_START_STOP;
		REG(image, ETMTSSCR) |= filter->kind == CS_FILTER_START ? TSSCR_START(single) :
									  TSSCR_STOP(single);
	}
}

/* Units before ETMv3.5 and PFTv1.1 know no modes, so there the address tells. */
static void narrow_comparator(const struct etm3 *etm, const struct cs_program *program,
			      struct etm3_image *image, unsigned int n)
{
	u32 *address = &REG(image, ETMACVR(n)), *access = &REG(image, ETMACTR(n));
	u32 split = min_t(u64, TASK_SIZE, U32_MAX);

	if (!program->user && !program->kernel)
		*address = 0;
	else if (etm->caps.modes)
		*access = (*access & ~ACTR_MODES) |
			  (program->user ? ACTR_ONLY_USER : ACTR_ONLY_PRIVILEGED);
	else
		*address = program->user ? min(*address, split) : max(*address, split);
}

/* Only ranges switch trace exactly, so they also leave out user space or the kernel. */
static void add_scope(const struct etm3 *etm, const struct cs_program *program,
		      struct etm3_image *image)
{
	bool whole = program->user && program->kernel;
	unsigned int n;

	if (!(REG(image, ETMTECR1) & TECR1_RANGES) && whole)
		REG(image, ETMTECR1) |= TECR1_EXCLUDE;
	else if (!(REG(image, ETMTECR1) & TECR1_RANGES))
		include_range(image, program->spare_range, 0, U32_MAX);
	for (n = 0; !whole && n < etm->caps.comparators; n++)
		if (REG(image, ETMTECR1) & BIT(n / 2))
			narrow_comparator(etm, program, image, n);
}

/* A sysfs session has no @thread. */
int etm3_load(struct cs_device *cs, const struct cs_program *program,
	      const struct cs_thread *thread)
{
	bool filtered = thread && thread->nr_filters;
	struct etm3 *etm = to_etm3(cs);
	int ret = cs_unit_ready(&etm->unit);
	struct etm3_image image;

	if (ret || (etm->loaded == program->serial && !filtered && !etm->filtered))
		return ret;
	image = program->image;
	if (filtered)
		add_filters(etm, &image, thread);
	add_scope(etm, program, &image);
	/* With nothing to start it, a stopped unit would stay silent. */
	if (filtered && thread->saved ? thread->started : !(REG(&image, ETMTSSCR) & TSSCR_STARTS))
		REG(&image, ETMSR) = SR_STARTED;
	REG(&image, ETMTRACEIDR) = cs->trace_id;
	etm3_update(etm, &image);
	etm->loaded = program->serial;
	etm->filtered = filtered;
	return 0;
}

void etm3_save(struct cs_device *cs, const struct cs_program *program, struct cs_thread *thread)
{
	struct etm3 *etm = to_etm3(cs);

	thread->started = !REG(&etm->shadow, ETMTSSCR) || etm3_fetch(etm, ETMSR) & SR_STARTED;
	thread->saved = true;
}
