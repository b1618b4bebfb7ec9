/* SPDX-License-Identifier: GPL-2.0-only */
/* The ETMv4 and ETE trace units. Names of registers and fields are those of Arm IHI 0064. */
#ifndef CSTRACE_ETM4_H
#define CSTRACE_ETM4_H

#include <cstrace/cpu-unit.h>
#include <cstrace/regs.h>
#include <cstrace/source.h>

#define TRCPRGCTLR	0x004
#define TRCPROCSELR	0x008
#define TRCSTATR	0x00c
#define TRCCONFIGR	0x010
#define TRCAUXCTLR	0x018
#define TRCEVENTCTL0R	0x020
#define TRCEVENTCTL1R	0x024
#define TRCRSR		0x028
#define TRCSTALLCTLR	0x02c
#define TRCTSCTLR	0x030
#define TRCSYNCPR	0x034
#define TRCCCCTLR	0x038
#define TRCBBCTLR	0x03c
#define TRCTRACEIDR	0x040
#define TRCQCTLR	0x044
#define TRCVICTLR	0x080
#define TRCVIIECTLR	0x084
#define TRCVISSCTLR	0x088
#define TRCVIPCSSCTLR	0x08c
#define TRCSEQEVR(n)	(0x100 + 4 * (n))
#define TRCSEQRSTEVR	0x118
#define TRCSEQSTR	0x11c
#define TRCEXTINSELR(n)	(0x120 + 4 * (n))
#define TRCCNTRLDVR(n)	(0x140 + 4 * (n))
#define TRCCNTCTLR(n)	(0x150 + 4 * (n))
#define TRCCNTVR(n)	(0x160 + 4 * (n))
#define TRCIDR(n)	(((n) < 8 ? 0x1e0 : 0x160) + 4 * (n))
#define TRCRSCTLR(n)	(0x200 + 4 * (n))
#define TRCSSCCR(n)	(0x280 + 4 * (n))
#define TRCSSCSR(n)	(0x2a0 + 4 * (n))
#define TRCSSPCICR(n)	(0x2c0 + 4 * (n))
#define TRCOSLAR	0x300
#define TRCOSLSR	0x304
#define TRCPDCR		0x310
#define TRCPDSR		0x314
#define TRCACVR(n)	(0x400 + 8 * (n))
#define TRCACATR(n)	(0x480 + 8 * (n))
#define TRCCIDCVR(n)	(0x600 + 8 * (n))
#define TRCVMIDCVR(n)	(0x640 + 8 * (n))
#define TRCCIDCCTLR(n)	(0x680 + 4 * (n))
#define TRCVMIDCCTLR(n)	(0x688 + 4 * (n))
#define ETM4_IMAGE_END	0x690
#define TRCDEVAFF0	0xfa8

#define CONFIGR_LOADS		BIT(1)
#define CONFIGR_STORES		BIT(2)
#define CONFIGR_BB		BIT(3)
#define CONFIGR_CCI		BIT(4)
#define CONFIGR_CID		BIT(6)
#define CONFIGR_VMID		BIT(7)
#define CONFIGR_TS		BIT(11)
#define CONFIGR_RS		BIT(12)
#define CONFIGR_QE		GENMASK(14, 13)
#define CONFIGR_VMIDOPT		BIT(15)

#define STALLCTLR_LEVEL		GENMASK(3, 2)
#define STALLCTLR_ISTALL	BIT(8)
#define STALLCTLR_NOOVERFLOW	BIT(13)

#define VICTLR_EVENT		GENMASK(7, 0)
#define VICTLR_STARTED		BIT(9)
/* A level whose bit is set is not traced. */
#define VICTLR_SECURE		GENMASK(19, 16)
#define VICTLR_NON_SECURE	GENMASK(22, 20)
#define VICTLR_LEVELS		(VICTLR_SECURE | VICTLR_NON_SECURE)
#define ACATR_LEVELS		GENMASK(14, 8)

#define VIIECTLR_INCLUDE(pair)	BIT(pair)
#define VIIECTLR_EXCLUDE(pair)	BIT(16 + (pair))
#define VIIECTLR_INCLUDES	GENMASK(7, 0)
#define VIIECTLR_EXCLUDES	GENMASK(23, 16)
#define VISSCTLR_START(n)	BIT(n)
#define VISSCTLR_STOP(n)	BIT(16 + (n))
#define VISSCTLR_STARTS		GENMASK(15, 0)
#define VISSCTLR_STOPS		GENMASK(31, 16)

#define RSCTLR_SELECT		GENMASK(15, 0)
#define RSCTLR_GROUP		GENMASK(19, 16)
#define RSCTLR_INVERT		BIT(20)
#define RSCTLR_PAIR_INVERT	BIT(21)
#define CNTCTLR_COUNT_ON	GENMASK(7, 0)
#define CNTCTLR_RELOAD_ON	GENMASK(15, 8)
#define CNTCTLR_SELF_RELOAD	BIT(16)
#define SSCSR_HAS_PE_INPUT	BIT(3)
#define SSCSR_FIRED		BIT(31)

/* An event names a resource selector, or a pair of them. The first two are constants. */
#define EVENT_ALWAYS		1
#define EVENT_PAIR		BIT(7)
#define FIRST_SELECTOR		2

enum etm4_group {
	GROUP_INPUTS,
	GROUP_PE_COMPARATORS,
	GROUP_COUNTERS_AND_STATES,
	GROUP_SINGLE_SHOT,
	GROUP_ADDRESSES,
	GROUP_RANGES,
	GROUP_CONTEXTS,
	GROUP_VMIDS,
};

/* The value of a resource selector that is true when any of some resources of a group is. */
#define ANY_OF(group, members) (FIELD_PREP(RSCTLR_GROUP, group) | (members))
#define SELECT_STATE(n) BIT(4 + (n))

/* TRFCR_ELx, which is the CPU's. A level whose bit is clear is a prohibited region. */
#define TRFCR_USER		BIT(0)
#define TRFCR_KERNEL		BIT(1)
#define TRFCR_CONTEXT_EL2	BIT(3)
#define TRFCR_VIRTUAL_TIME	BIT(5)

#define ETM4_NR_IDRS		14
#define ETM4_MAX_COMPARATORS	16

/* What a unit has, from its ID registers and its CPU's. Each member is a count or a flag. */
struct etm4_caps {
	u16 loads_and_stores, branch_broadcast, conditionals, cycle_counts, return_stack;
	u16 events, q_elements, q_filter, timestamps;
	u16 context_bytes, vmid_bytes, vmid_choice;
	u16 min_threshold, secure_levels, non_secure_levels, system_errors, fixed_sync;
	u16 stall_control, can_stall, no_overflow, extra_pes;
	u16 ranges, comparators, pe_comparators, pairs, selectors, single_shots;
	u16 contexts, vmids;
	u16 inputs, input_selectors, bus_triggers, low_power_override, states, transitions;
	u16 counters;
	u16 ete, trace_filter, pmu;
};

/* A value for every register that software programs, at its offset. */
struct etm4_image {
	u32 words[ETM4_IMAGE_END / 4];
};

#define REG(image, offset) ((image)->words[(offset) / 4])

static inline bool etm4_is_wide(unsigned int offset)
{
	return offset >= TRCACVR(0) && offset < TRCCIDCCTLR(0);
}

static inline u64 etm4_get(const struct etm4_image *image, unsigned int offset)
{
	return REG(image, offset) | (etm4_is_wide(offset) ? (u64)REG(image, offset + 4) << 32 : 0);
}

static inline void etm4_set(struct etm4_image *image, unsigned int offset, u64 value)
{
	REG(image, offset) = lower_32_bits(value);
	if (etm4_is_wide(offset))
		REG(image, offset + 4) = upper_32_bits(value);
}

/**
 * struct cs_program - a compiled request
 * @serial: tells it from every other program that there has been
 * @task_counters: the values of the counters below this one follow the task
 * @marked: it marks PMU events, and the next three are the selectors that gate them
 * @start_selector: selects the comparators that start the trace
 * @stop_selector: selects those that stop it
 * @inside_selector: selects the ranges that are traced
 * @filter: for TRFCR_ELx
 * @guest_filter: the same while a virtual machine runs
 * @image: all but what depends on the task
 */
struct cs_program {
	u64 serial;
	u8 task_counters;
	bool marked;
	u8 start_selector;
	u8 stop_selector;
	u8 inside_selector;
	u8 filter;
	u8 guest_filter;
	struct etm4_image image;
};

enum etm4_use { USE_NONE, USE_SINGLE, USE_RANGE, USE_START, USE_STOP };
enum etm4_index {
	INDEX_NONE, INDEX_ADDR, INDEX_SEQ, INDEX_CNTR, INDEX_RES, INDEX_SSHOT, INDEX_CTXID,
	INDEX_VMID, ETM4_NR_INDEXES
};

/**
 * struct etm4_settings - what the user has set up for sysfs sessions
 * @image: the registers
 * @mode: the mode file
 * @sync_chosen: the sync period is the user's, and not to be fitted to the sink
 * @index: the *_idx files, which pick the register that other files show
 * @use: what each address comparator has been given to
 * @nr_marks: entries in @marks
 * @marks: the pmu_events file
 */
struct etm4_settings {
	struct etm4_image image;
	u32 mode;
	bool sync_chosen;
	u8 index[ETM4_NR_INDEXES];
	u8 use[ETM4_MAX_COMPARATORS];
	unsigned int nr_marks;
	struct cs_mark marks[CS_MAX_MARKS];
};

/**
 * struct etm4 - one trace unit
 * @cs: the core's view
 * @unit: its power and claim
 * @idr: its ID registers
 * @own_os_lock: it has an OS lock, and does not follow the CPU's
 * @devarch: its architecture
 * @midr: its CPU's type
 * @common_events: its CPU's PMCEID0_EL0 and PMCEID1_EL0
 * @caps: what they say
 * @offsets: the registers of an image that it has
 * @nr_offsets: how many
 * @settings: under cs_mutex
 * @owned: a session has it; likewise
 * @shadow: what the registers hold, or held when power went
 * @loaded: the serial of the program in @shadow, or 0
 * @filtered: that program has a task's filters on top
 * @filter: that program's value for TRFCR_ELx
 * @guest_filter: and for virtual machines
 * @filters_now: the two that the CPU has, or 0 if they are unknown
 * @marked: that program marks PMU events
 * @has_run: an ETE has run that program since it last lost its state
 * @exported: we have set PMCR_EL0.X
 *
 * From @shadow on, only the unit's own CPU touches the members, with interrupts off.
 */
struct etm4 {
	struct cs_device cs;
	struct cs_unit unit;
	u32 idr[ETM4_NR_IDRS];
	bool own_os_lock;
	u32 devarch;
	u32 midr;
	u64 common_events[2];
	struct etm4_caps caps;
	u16 offsets[160];
	unsigned int nr_offsets;
	struct etm4_settings settings;
	bool owned;

	struct etm4_image shadow;
	u64 loaded;
	bool filtered;
	u8 filter;
	u8 guest_filter;
	u16 filters_now;
	bool marked;
	bool has_run;
	bool exported;
};

static inline struct etm4 *to_etm4(struct cs_device *cs)
{
	return container_of(cs, struct etm4, cs);
}

/* etm4.c */
int etm4_discover(struct cs_device *cs, bool first);

/* etm4-caps.c; on the unit's CPU */
int etm4_identify(struct etm4 *etm);

/* etm4-hw.c; on the unit's CPU with interrupts off */
extern const struct cs_unit_ops etm4_unit_ops;

void etm4_unlock(struct etm4 *etm);
void etm4_disown(struct etm4 *etm);
void etm4_update(struct etm4 *etm, unsigned int offset, u64 value);
void etm4_update_all(struct etm4 *etm, const struct etm4_image *image);
u32 etm4_fetch(struct etm4 *etm, unsigned int offset);
void etm4_fetch_state(struct cs_device *cs);

/* etm4-build.c */

/**
 * struct etm4_builder - a program in the making
 * @etm: the unit that it is for
 * @program: the program
 * @image: its image
 * @selectors: the resource selectors that are free
 * @counters: the counters that are
 * @comparators: the address comparators that are
 * @lacking: what has run out, if anything has; the program is then useless
 */
struct etm4_builder {
	const struct etm4 *etm;
	struct cs_program *program;
	struct etm4_image *image;
	unsigned long selectors;
	unsigned long counters;
	unsigned long comparators;
	const char *lacking;
};

void etm4_builder_init(struct etm4_builder *b, const struct etm4 *etm, struct cs_program *program,
		       const u8 *comparator_use);
u8 etm4_add_selector(struct etm4_builder *b, u32 control);
u8 etm4_add_pair(struct etm4_builder *b, u32 first, u32 second);
unsigned int etm4_add_counter(struct etm4_builder *b, u16 reload, u32 control);
u8 etm4_add_divider(struct etm4_builder *b, u8 event, u16 reload);
unsigned int etm4_add_address(struct etm4_builder *b, u64 address);
unsigned int etm4_add_whole_range(struct etm4_builder *b);

/* The event of a pair, and its two selectors. */
#define PAIR_FIRST(event)	(2 * ((event) & ~EVENT_PAIR))
#define PAIR_SECOND(event)	(PAIR_FIRST(event) + 1)

/* etm4-events.c */

/* The states of the sequencer, which lets marks through only inside traced code. */
enum { GATE_STOPPED, GATE_OUTSIDE, GATE_INSIDE };

bool etm4_can_mark(const struct etm4 *etm, unsigned int number);
int etm4_check_marks(const struct etm4 *etm, const struct cs_mark *marks, unsigned int count);
int etm4_add_marks(struct etm4_builder *b, const struct cs_mark *marks, unsigned int count);

/* etm4-program.c */
void etm4_default_image(const struct etm4 *etm, struct etm4_image *image);
void etm4_set_levels(const struct etm4 *etm, struct etm4_image *image,
		     const struct cs_request *request);
struct cs_program *etm4_compile(struct cs_device *cs, const struct cs_request *request);
struct cs_program *etm4_compile_settings(struct etm4 *etm, const struct cs_request *request);

/* etm4-load.c; on the unit's CPU with interrupts off */
int etm4_load(struct cs_device *cs, const struct cs_program *program,
	      const struct cs_thread *thread);
void etm4_save(struct cs_device *cs, const struct cs_program *program, struct cs_thread *thread);

/* etm4-mode.c */
void etm4_reset_settings(struct etm4 *etm);
int etm4_set_mode(struct etm4 *etm, u64 mode);
int etm4_check_image(const struct etm4 *etm, const struct etm4_image *image);

#define MODE_EXCLUDE_RANGES BIT(0)

/* etm4-sysfs.c, etm4-sysfs-addr.c and etm4-sysfs-events.c */

/**
 * struct etm4_file - a sysfs file of settings
 * @attr: the file
 * @show: runs under cs_mutex
 * @store: likewise; returns 0 or an error
 * @offset: the register that it is about
 * @index: the index that picks among a row of such registers
 * @mask: its bits in the register
 * @needs: the offset in struct etm4_caps of the feature that it is about, plus 1; or 0
 * @arg: for the two functions
 */
struct etm4_file {
	struct device_attribute attr;
	ssize_t (*show)(struct etm4 *etm, const struct etm4_file *file, char *buf);
	int (*store)(struct etm4 *etm, const struct etm4_file *file, const char *buf);
	u16 offset;
	u8 index;
	u64 mask;
	u8 needs;
	u8 arg;
};

ssize_t etm4_file_show(struct device *dev, struct device_attribute *attr, char *buf);
ssize_t etm4_file_store(struct device *dev, struct device_attribute *attr, const char *buf,
			size_t size);
ssize_t etm4_show_field(struct etm4 *etm, const struct etm4_file *file, char *buf);
int etm4_store_field(struct etm4 *etm, const struct etm4_file *file, const char *buf);
int etm4_set_field(struct etm4 *etm, const struct etm4_file *file, u64 value);
u64 etm4_get_field(struct etm4 *etm, const struct etm4_file *file);
int etm4_parse_hex(struct etm4 *etm, const char *buf, u64 *value);

#define NEEDS(cap) .needs = offsetof(struct etm4_caps, cap) + 1
#define ETM4_FILE(name, permissions, ...)						\
	(&(&(struct etm4_file){								\
		__ATTR(name, permissions, etm4_file_show, etm4_file_store), __VA_ARGS__	\
	})->attr.attr)

extern const struct attribute_group etm4_addr_group;
extern const struct attribute_group etm4_events_group;
extern const struct attribute_group *etm4_groups[];

#endif
