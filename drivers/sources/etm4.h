/* SPDX-License-Identifier: GPL-2.0-only */
/* The ETMv4 trace unit. Names of registers and fields are those of Arm IHI 0064. */
#ifndef CSTRACE_ETM4_H
#define CSTRACE_ETM4_H

#include <cstrace/regs.h>
#include <cstrace/source.h>

#define TRCPRGCTLR	0x004
#define TRCPROCSELR	0x008
#define TRCSTATR	0x00c
#define TRCCONFIGR	0x010
#define TRCAUXCTLR	0x018
#define TRCEVENTCTL0R	0x020
#define TRCEVENTCTL1R	0x024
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
#define TRCEXTINSELR	0x120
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

#define VIIECTLR_INCLUDE(pair)	BIT(pair)
#define VIIECTLR_EXCLUDE(pair)	BIT(16 + (pair))
#define VISSCTLR_START(n)	BIT(n)
#define VISSCTLR_STOP(n)	BIT(16 + (n))
#define VISSCTLR_STARTS		GENMASK(15, 0)

#define RSCTLR_SELECT		GENMASK(15, 0)
#define RSCTLR_GROUP		GENMASK(19, 16)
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

#define ETM4_NR_IDRS		14
#define ETM4_MAX_COMPARATORS	16

/* What a unit has, from its ID registers. Each member is a count or a flag. */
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
 * @strobed: counters 0 and 1 strobe the trace, and their values follow the task
 * @image: all but what depends on the task
 */
struct cs_program {
	u64 serial;
	bool strobed;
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
 */
struct etm4_settings {
	struct etm4_image image;
	u32 mode;
	bool sync_chosen;
	u8 index[ETM4_NR_INDEXES];
	u8 use[ETM4_MAX_COMPARATORS];
};

/**
 * struct etm4 - one trace unit
 * @cs: the core's view
 * @hotplug: for the CPU's hotplug callbacks
 * @idr: its ID registers
 * @caps: what they say
 * @offsets: the registers of an image that it has
 * @nr_offsets: how many
 * @settings: under cs_mutex
 * @shadow: what the registers hold, or held when power went
 * @loaded: the serial of the program in @shadow, or 0
 * @filtered: that program has a task's filters on top
 * @owned: a session has it
 * @running: that session wants it started
 * @awake: the CPU is neither offline nor about to lose power
 * @claimed: it has been unlocked, claimed and given @shadow
 * @doubtful: power may have gone since
 *
 * From @shadow on, only the unit's own CPU touches the members, with interrupts off.
 */
struct etm4 {
	struct cs_device cs;
	struct hlist_node hotplug;
	u32 idr[ETM4_NR_IDRS];
	struct etm4_caps caps;
	u16 offsets[160];
	unsigned int nr_offsets;
	struct etm4_settings settings;

	struct etm4_image shadow;
	u64 loaded;
	bool filtered;
	bool owned;
	bool running;
	bool awake;
	bool claimed;
	bool doubtful;
};

static inline struct etm4 *to_etm4(struct cs_device *cs)
{
	return container_of(cs, struct etm4, cs);
}

/* etm4-caps.c; on the unit's CPU */
int etm4_identify(struct etm4 *etm);

/* etm4-hw.c; on the unit's CPU with interrupts off */
int etm4_own(struct etm4 *etm);
void etm4_disown(struct etm4 *etm);
int etm4_ready(struct etm4 *etm);
void etm4_update(struct etm4 *etm, unsigned int offset, u64 value);
void etm4_update_all(struct etm4 *etm, const struct etm4_image *image);
u32 etm4_fetch(struct etm4 *etm, unsigned int offset);
void etm4_fetch_state(struct etm4 *etm);
int etm4_start(struct cs_device *cs);
int etm4_stop(struct cs_device *cs);
void etm4_sleep(struct etm4 *etm, bool offline);
void etm4_wake(struct etm4 *etm);

/* etm4-program.c */
void etm4_default_image(const struct etm4 *etm, struct etm4_image *image);
void etm4_set_levels(const struct etm4 *etm, struct etm4_image *image,
		     const struct cs_request *request);
struct cs_program *etm4_compile(struct cs_device *cs, const struct cs_request *request);
struct cs_program *etm4_compile_settings(struct etm4 *etm, const struct cs_request *request);
int etm4_load(struct cs_device *cs, const struct cs_program *program,
	      const struct cs_thread *thread);
void etm4_save(struct cs_device *cs, const struct cs_program *program, struct cs_thread *thread);

/* etm4-mode.c */
void etm4_reset_settings(struct etm4 *etm);
int etm4_set_mode(struct etm4 *etm, u64 mode);
int etm4_check_image(const struct etm4 *etm, const struct etm4_image *image);

#define MODE_EXCLUDE_RANGES BIT(0)

/* etm4-sysfs.c and etm4-sysfs-addr.c */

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
extern const struct attribute_group *etm4_groups[];

#endif
