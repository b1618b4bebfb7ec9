/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of cstrace.ko share. Unless noted, callers hold cs_mutex. */
#ifndef CSTRACE_CORE_H
#define CSTRACE_CORE_H

#include <cstrace/sink.h>
#include <cstrace/source.h>

/* A source has a trace ID from 1 to this. */
#define CS_LAST_ID	0x6f

/* device.c */
extern CS_BUS_CONST struct bus_type cs_bus;
extern struct list_head cs_devices;
#define cs_for_each_device(cs) list_for_each_entry(cs, &cs_devices, node)

/* A core's CTI is in the debug power domain, unlike its trace unit. */
static inline bool cs_core_claims(const struct cs_device *cs)
{
	return cs->base && (cs->cpu < 0 || cs->ops->helps) && !cs->ops->shared &&
	       !cs->ops->hands_off;
}

/* A helper has no helpers of its own. */
static inline bool cs_helps(struct cs_device *helper, struct cs_device *cs)
{
	if (helper->ops->shared)
		return cs->ops->source;
	return helper->ops->helps && !cs->ops->helps && helper->ops->helps(helper, cs);
}

int cs_reset(struct cs_device *cs);

/* Without cs_mutex. */
struct cs_device *cs_device_alloc(struct device *parent, size_t size);

/* of.c and acpi.c: what firmware says about a device. */
struct cs_firmware {
	void (*read_ports)(struct cs_device *cs);
	unsigned int (*count_ports)(struct cs_device *cs, bool outputs);
	int (*cpu)(struct cs_device *cs);
};

extern const struct cs_firmware cs_of, cs_acpi;

/* graph.c */
void cs_graph_add(struct cs_device *cs);
void cs_graph_remove(struct cs_device *cs);
unsigned int cs_graph_nr_links(struct cs_device *cs);
struct cs_device *cs_graph_search(struct cs_device *source,
				  int (*rank)(struct cs_device *cs, const void *arg),
				  const void *arg);
struct cs_device *cs_graph_default_sink(struct cs_device *source);
bool cs_graph_reaches(struct cs_device *source, struct cs_device *target);

/* route.c */

/**
 * struct cs_owner - whoever holds routes: one perf session, or sysfs
 * @name: for the user who finds a device busy
 * @by_hand: it is the sysfs session
 * @spares_ports: it never touches a trace port, even one that gets its trace
 * @evict: the device is going away; close every route that has it
 */
struct cs_owner {
	char name[48];
	bool by_hand;
	bool spares_ports;
	void (*evict)(struct cs_owner *owner, struct cs_device *cs);
};

struct cs_hop {
	struct cs_device *cs;
	struct cs_port *in;
	struct cs_port *out;
};

/* The way from a source, hops[0], to a sink, with every device on it enabled. */
struct cs_route {
	unsigned int nr_hops;
	struct cs_hop hops[];
};

static inline struct cs_device *cs_route_sink(const struct cs_route *route)
{
	return route->hops[route->nr_hops - 1].cs;
}

static inline bool cs_is_idle_port(const struct cs_device *cs)
{
	return cs && cs->ops->flush && !cs->users;
}

struct cs_route *cs_route_open(struct cs_owner *owner, struct cs_device *source,
			       struct cs_device *sink);
void cs_route_close(struct cs_route *route);
bool cs_route_has(const struct cs_route *route, const struct cs_device *cs);
void cs_hop_mark(const struct cs_hop *hop, unsigned int id, bool used);
int cs_bring_up(struct cs_device *cs);
void cs_take_down(struct cs_device *cs);
void cs_stop_idle_ports(struct cs_device *cs);
void cs_route_adopt(struct cs_device *cs);
void cs_route_evict(struct cs_device *cs);
u8 cs_fixed_trace_id(const struct cs_device *source);

/* report.c */

/* Takes the lines that one task would have logged. */
struct cs_listener {
	char lines[1024];
	size_t length;
};

extern struct bus_attribute bus_attr_last_error, bus_attr_error_count;
void cs_listen(struct cs_listener *listener);
void cs_report_outcome(const struct cs_route *route, int sink_error, bool silent);

/* trial.c */
extern struct bus_attribute bus_attr_trial;

/* span.c: these need no lock. */

/* The trace in a stopped span, oldest part first. */
struct cs_trace {
	u8 *data[2];
	size_t size[2];
};

extern const u32 cs_barrier[CS_FRAME_SIZE / sizeof(u32)];

struct cs_trace cs_span_read(const struct cs_span *span);
size_t cs_trace_copy_newest(u8 *to, size_t room, const struct cs_trace *trace);
bool cs_trace_empty(const struct cs_trace *trace);
unsigned int cs_sync_order(const struct cs_device *sink);
void cs_sink_free(struct cs_device *sink, struct cs_buffer *buffer);

static inline size_t cs_trace_size(const struct cs_trace *trace)
{
	return trace->size[0] + trace->size[1];
}

/* power.c */
int cs_find_clocks(struct cs_device *cs);
void cs_power_yield(struct cs_device *cs);
int cs_power_regain(struct cs_device *cs);

/* sleep.c */
int cs_sleep_init(void);
void cs_sleep_exit(void);

/* sysfs.c */
extern const struct attribute_group *cs_common_groups[];

/* manual.c and reader.c */

/**
 * struct cs_manual - a device's part in the sysfs session
 * @route: sources: set while tracing
 * @marked: sinks: enable_sink is set
 * @nr_sources: sinks: sources that trace into it
 * @reading: sinks: its file in /dev is open
 * @span: sinks: being filled, or holding the last capture
 * @trace: sinks: what the last capture holds
 * @earlier: sinks: what it held when the system was suspended, and a barrier
 * @earlier_size: how many bytes that is
 * @suspended: it was stopped for a system suspend
 * @error: sinks: how the last capture ended
 * @fed: sinks: some trace has arrived since the first source started
 * @reader: sinks: its file in /dev
 * @crash: sinks: where its trace outlives a panic, if anywhere
 */
struct cs_manual {
	struct cs_route *route;
	bool marked;
	unsigned int nr_sources;
	bool reading;
	struct cs_span span;
	struct cs_trace trace;
	u8 *earlier;
	size_t earlier_size;
	bool suspended;
	int error;
	bool fed;
	struct cs_reader *reader;
	struct cs_crash *crash;
};

void cs_manual_pause(struct cs_device *sink);
void cs_manual_resume(struct cs_device *sink);
void cs_manual_discard(struct cs_device *sink);
void cs_manual_suspend(void);
void cs_manual_wake(void);

/* Without cs_mutex. */
int cs_reader_add(struct cs_device *sink);
void cs_reader_remove(struct cs_device *sink);

/* crash.c */
extern const struct attribute_group cs_crash_group;

void cs_crash_forget(struct cs_device *sink);

/* Without cs_mutex. */
void cs_crash_read(struct cs_device *sink);
void cs_crash_add(struct cs_device *sink);
void cs_crash_remove(struct cs_device *sink);
void cs_crash_free(struct cs_crash *crash);

/* syscfg.c */
#define CS_STROBE_NAME "autofdo"

int cs_strobe_get(unsigned int preset, struct cs_strobe *strobe);
struct cs_request cs_syscfg_request(void);
int cs_syscfg_init(void);
void cs_syscfg_exit(void);

/* ../perf/pmu.c */
int cs_pmu_add_device(struct cs_device *cs);
void cs_pmu_remove_device(struct cs_device *cs);
void cs_pmu_suspend(bool suspend);
int cs_pmu_init(void);
void cs_pmu_exit(void);

#endif
