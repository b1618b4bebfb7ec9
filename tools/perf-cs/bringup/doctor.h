/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of perf-cs doctor.
 *
 * One cause gives one finding. A check that finds fault with a device or a link
 * marks it as blamed, and later checks pass over what follows from that. A wrong
 * link is corrected in the fabric, so they see the graph as it ought to be.
 */
#ifndef PERF_CS_DOCTOR_H
#define PERF_CS_DOCTOR_H

#include "bringup/fabric.h"
#include "cli/command.h"

/* findings.c */
struct finding {
	const char *id;		/* for programs */
	const char *summary, *evidence, *fix, *lines;
	struct strings names, nodes;
};

/* Findings that differ only in their device are shown as one. The device may be NULL. */
__printf(3, 4) struct finding *find(const char *id, struct device *device, const char *format, ...);
__printf(2, 3) void evidence(struct finding *finding, const char *format, ...);
__printf(2, 3) void fix(struct finding *finding, const char *format, ...);
/* The fix as device-tree source, which is the body of a node. */
__printf(3, 4) void fix_node(struct finding *finding, const struct node *node,
			     const char *format, ...);
void also_at(struct finding *finding, const struct device *device);
/* A line of the drivers, "cause; fix". */
struct finding *find_refusal(const char *id, struct device *device, const char *line);
/* What is well, and what is worth knowing but no fault. */
__printf(1, 2) void passed(const char *format, ...);
__printf(1, 2) void remark(const char *format, ...);
size_t count_findings(void);
void print_findings(bool json);
/* How device-tree source refers to a node, after the "&". */
char *reference_to(const struct node *node);

/* rewire.c */
/* Without a link, this adds one. */
struct link *correct_link(struct link *link, struct wire wire, const char *why);
/* Marks the endpoints that the corrections do away with, and reports the corrections. */
void report_corrections(struct fabric *fabric);
char *wire_text(const struct wire *wire);

/* overlays.c */
extern const char overlays_start[], overlays_end[];
struct fabric *shipped_overlay(const struct fabric *fabric, const char **name);

/* check-soc.c */
void check_soc_devices(struct fabric *fabric);
void check_soc_wiring(struct fabric *fabric);

/* check-nodes.c */
void check_nodes(struct fabric *fabric);

/* check-graph.c */
void check_graph(struct fabric *fabric);

/* check-system.c: false if cstrace is not what runs. */
bool check_drivers(void);
void check_permissions(void);
void check_perf_begin(void);
void check_perf_end(void);

/* check-devices.c */
void check_devices(struct fabric *fabric);

/* log.c */
void log_begin(void);
/* The rest of the kernel's latest line with this text. Recent ones are from about log_begin() on. */
char *logged_after(const char *text, bool recent);

/* trial.c */
enum verdict {
	ARRIVED,
	SILENT,
	MUTE,		/* nothing came, but the source may have had nothing to say */
	NO_SUCH_PORT,
	REFUSED,
	STUCK,
	BUS_ERROR,
	WRITES_LOST,
};

struct trial {
	struct links route;
	enum verdict verdict;
	int error;
	u64 address;		/* of a buffer in memory, on the bus */
	size_t stored;
	bool has_timestamp;
	u64 timestamp;
	char *said;		/* the drivers' lines */
};

/* Returns false with errno set. */
bool trials_begin(void);
/* The option is "", "low" or "ports", as the drivers take them. */
struct trial run_trial(struct links route, const char *option);

static inline struct device *trial_source(const struct trial *trial)
{
	return trial->route.at[0]->wire.from;
}

static inline struct device *trial_sink(const struct trial *trial)
{
	return trial->route.at[trial->route.count - 1]->wire.to;
}

/* check-trace.c */
bool can_send(const struct device *device);
bool can_store(const struct device *device);
/* From each source to each sink that it reaches. */
void send_trace(struct fabric *fabric);
void report_trace(struct fabric *fabric, bool probed);
/* A route that has carried trace, and on which this device passes it on; or NULL. */
const struct links *working_route_through(const struct device *device);

/* check-ports.c */
/* A trace port that gets all the trace of this device, whatever the session. */
struct device *unshielded_port(const struct device *device);
void check_trace_ports(struct fabric *fabric, bool send);

/* check-memory.c */
void explain_memory_fault(const struct trial *trial);

/* probe.c */
void probe_links(struct fabric *fabric);

#endif
