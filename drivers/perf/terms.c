// SPDX-License-Identifier: GPL-2.0-only
/*
 * The terms of a cs_etm event. Their bit positions are stored in every
 * perf.data, so none may ever move.
 */
#include <linux/pid_namespace.h>
#include <linux/stringhash.h>
#include <asm/virt.h>

#include "perf.h"

/* Fine enough to time a short function, at about a tenth of a bit per cycle. */
#define TIMESTAMP_CYCLES	256
#define TS_LEVEL_SYNC_ONLY	15
#define CYCLE_THRESHOLD		256
#define CONFIG3_THRESHOLD	GENMASK_ULL(11, 0)

#define MARK_TERMS(X) CS_NUMBERED_EVENT_TERMS(X) CS_NAMED_EVENT_TERMS(X) CS_EVENT_OPTION_TERMS(X)

/* Name, configN, lowest bit, highest bit. */
#define TERMS(X)			\
	X(preset, 0, 0, 3)		\
	X(ts_level, 0, 4, 7)		\
	X(branch_broadcast, 0, 8, 8)	\
	X(cycacc, 0, 12, 12)		\
	X(contextid1, 0, 14, 14)	\
	X(contextid2, 0, 15, 15)	\
	X(timestamp, 0, 28, 28)		\
	X(retstack, 0, 29, 29)		\
	X(stall, 0, 51, 51)		\
	X(cc_threshold, 0, 52, 63)	\
	X(sinkid, 2, 0, 31)		\
	X(configid, 2, 32, 63)		\
	MARK_TERMS(X)

struct term {
	struct device_attribute attr;
	u8 word;
	u8 low;
	u8 high;
};

static ssize_t term_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char * const words[] = { "config", "config1", "config2" };
	const struct term *term = container_of(attr, struct term, attr);

	if (term->low == term->high)
		return sysfs_emit(buf, "%s:%u\n", words[term->word], term->low);
	return sysfs_emit(buf, "%s:%u-%u\n", words[term->word], term->low, term->high);
}

#define DEFINE_TERM(name, word, low, high) \
	static struct term term_##name = { __ATTR(name, 0444, term_show, NULL), word, low, high };
TERMS(DEFINE_TERM)

/* The thread ID is in the context register of the level that the kernel runs at. */
static ssize_t contextid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct term *term = is_kernel_in_hyp_mode() ? &term_contextid2 : &term_contextid1;

	return term_show(dev, &term->attr, buf);
}
static DEVICE_ATTR_RO(contextid);

#define LIST_TERM(name, word, low, high) &term_##name.attr.attr,
static struct attribute *format_attrs[] = { &dev_attr_contextid.attr, TERMS(LIST_TERM) NULL };

const struct attribute_group cs_format_group = { .name = "format", .attrs = format_attrs };

u32 cs_name_hash(const char *name)
{
	return hashlen_hash(hashlen_string(NULL, name));
}

static ssize_t autofdo_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "configid=0x%08x\n", cs_name_hash(CS_STROBE_NAME));
}
static DEVICE_ATTR_RO(autofdo);

static struct attribute *events_attrs[] = { &dev_attr_autofdo.attr, NULL };

const struct attribute_group cs_events_group = { .name = "events", .attrs = events_attrs };

/* Removes a term from @words, so that what is left at the end is unknown. */
static u64 take(u64 *words, const struct term *term)
{
	u64 mask = GENMASK_ULL(term->high, term->low);
	u64 value = (words[term->word] & mask) >> term->low;

	words[term->word] &= ~mask;
	return value;
}

static int parse_scope(const struct perf_event_attr *attr, struct cs_request *request)
{
	if (attr->exclude_idle || attr->exclude_host)
		return cs_fail(NULL, -EINVAL,
			       "perf: a trace unit cannot leave out the %s; drop that modifier",
			       attr->exclude_idle ? "idle task" : "host");
	request->user = !attr->exclude_user;
	request->kernel = !attr->exclude_kernel;
	request->guest = request->kernel && !attr->exclude_guest;
	return 0;
}

static int parse_context(u64 *words, struct cs_request *request)
{
	request->context_el1 = take(words, &term_contextid1);
	request->context_el2 = take(words, &term_contextid2);
	if (request->context_el2 && !is_kernel_in_hyp_mode())
		return cs_fail(NULL, -EINVAL,
			       "perf: contextid2 needs a kernel that runs at EL2; use contextid");
	/* The IDs would be those of the initial namespace, and match no other record. */
	if ((request->context_el1 || request->context_el2) && !task_is_in_init_pid_ns(current))
		return cs_fail(NULL, -EINVAL,
			       "perf: contextid does not work inside a PID namespace; use --per-thread, or record from outside");
	return 0;
}

static int parse_timing(u64 *words, struct cs_request *request)
{
	unsigned int level = take(words, &term_ts_level);

	request->timestamps = take(words, &term_timestamp) || level;
	if (!level)
		request->timestamp_cycles = TIMESTAMP_CYCLES;
	else if (level != TS_LEVEL_SYNC_ONLY)
		request->timestamp_cycles = BIT(level - 1);

	request->cycles = take(words, &term_cycacc);
	request->cycle_threshold = take(words, &term_cc_threshold);
	if (request->cycle_threshold && !request->cycles)
		return cs_fail(NULL, -EINVAL, "perf: cc_threshold does nothing alone; add cycacc");
	/* simpleperf sets it where mainline has it. */
	if (!request->cycle_threshold)
		request->cycle_threshold = (words[3] & CONFIG3_THRESHOLD) ?: CYCLE_THRESHOLD;
	words[3] &= ~CONFIG3_THRESHOLD;
	return 0;
}

static int parse_strobe(u64 *words, struct cs_request *request)
{
	unsigned int preset = take(words, &term_preset);
	u32 id = take(words, &term_configid);

	if (id == cs_name_hash(CS_STROBE_NAME))
		return cs_strobe_get(preset, &request->strobe);
	if (id)
		return cs_fail(NULL, -EINVAL,
			       "perf: no configuration has the ID %#x; the only one is %s",
			       id, CS_STROBE_NAME);
	if (preset)
		return cs_fail(NULL, -EINVAL, "perf: preset does nothing alone; add %s",
			       CS_STROBE_NAME);
	return 0;
}

#define TAKE_TERM(name, word, low, high) | take(words, &term_##name)

static int parse_marks(u64 *words, struct cs_request *request)
{
	bool first, numbered, period, raw, thin_first;

	request->nr_marks = cs_attr_marks(words[0], words[1], request->marks);
	if (request->nr_marks > CS_MAX_MARKS)
		return cs_fail(NULL, -EINVAL,
			       "perf: a trace can mark %u PMU events, not %u; record the others in another run",
			       CS_MAX_MARKS, request->nr_marks);

	first = take(words, &term_event0);
	numbered = first CS_NUMBERED_EVENT_TERMS(TAKE_TERM);
	period = take(words, &term_event_period);
	raw = take(words, &term_raw_inputs);
	thin_first = take(words, &term_thin_event0);
	if (!(numbered CS_NAMED_EVENT_TERMS(TAKE_TERM)) && period)
		return cs_fail(NULL, -EINVAL, "perf: event_period does nothing alone; add an event");
	if (raw && !numbered)
		return cs_fail(NULL, -EINVAL, "perf: raw_inputs does nothing alone; add event0=INPUT");
	if (thin_first && !(first && period))
		return cs_fail(NULL, -EINVAL,
			       "perf: thin_event0 does nothing alone; add event0 and event_period");
	return 0;
}

static int parse_sink(u64 *words, struct cs_device **sink)
{
	u32 id = take(words, &term_sinkid);
	struct cs_device *cs;
	char names[128] = "";
	size_t length = 0;

	*sink = NULL;
	if (!id)
		return 0;
	cs_for_each_device(cs) {
		if (!cs->ops->sink)
			continue;
		if (cs_name_hash(dev_name(&cs->dev)) == id) {
			*sink = cs;
			return 0;
		}
		length += scnprintf(names + length, sizeof(names) - length, " @%s",
				    dev_name(&cs->dev));
	}
	return cs_fail(NULL, -EINVAL, "perf: no sink has the ID %#x; pick from:%s", id, names);
}

/* Sets @sink to the one that the event names, or to NULL. */
int cs_parse_terms(const struct perf_event *event, struct cs_request *request,
		   struct cs_device **sink)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 words[] = { attr->config, attr->config1, attr->config2, cs_attr_config3(attr) };
	unsigned int i;
	int ret;

	request->branch_broadcast = take(words, &term_branch_broadcast);
	request->return_stack = take(words, &term_retstack);
	request->stall = take(words, &term_stall);
	ret = parse_scope(attr, request) ?: parse_context(words, request) ?:
	      parse_timing(words, request) ?: parse_strobe(words, request) ?:
	      parse_marks(words, request) ?: parse_sink(words, sink);
	if (ret)
		return ret;

	for (i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i])
			return cs_fail(NULL, -EINVAL,
				       "perf: bits %#llx of config word %u mean nothing; use the terms in cs_etm/format",
				       words[i], i);
	return 0;
}
