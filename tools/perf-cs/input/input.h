/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every reader makes the same three things of its file: the trace units and
 * their settings, the pieces of trace in order, and the address spaces. Trace
 * itself stays in the file until it is decoded.
 */
#ifndef PERF_CS_INPUT_H
#define PERF_CS_INPUT_H

#include <opencsd/ocsd_if_types.h>

#include "code/space.h"

#define TRACE_IDS	128
#define LAST_TRACE_ID	0x6f
#define FRAME_SIZE	16
#define NO_TID		UINT32_MAX
#define COMM_SIZE	16

enum protocol { PROTOCOL_ETM3, PROTOCOL_PTM, PROTOCOL_ETM4, PROTOCOL_ETE, PROTOCOL_STM };

/* ETMv3's ETMCR, ETMIDR and ETMCCER, and STM's STMTCSR, use their ETMv4 likenesses. */
enum unit_register {
	REG_CONFIG, REG_TRACE_ID, REG_IDR0, REG_IDR1, REG_IDR2, REG_IDR8, REG_DEVARCH, REG_CCER,
	UNIT_REGISTERS
};

#define UNIT_MARKS 4

/* What one bit of a unit's event packets stands for. */
struct mark {
	char name[32];
	u32 period;		/* how many events make one mark */
	enum { MARK_DATA, MARK_FLOW, MARK_EXCEPTION } about;
};

struct thread_switch {
	u64 time;
	u32 tid;
	bool out;
	bool cut;		/* a record of the thread's trace ended just before it */
};

/* A source of trace. */
struct unit {
	size_t index;		/* in input->units */
	enum protocol protocol;
	u32 regs[UNIT_REGISTERS];
	ocsd_arch_profile_t core;
	int cpu;		/* or -1 */
	struct mark marks[UNIT_MARKS];
	u8 trace_id;
	bool system_time;	/* its timestamps are the CPU's virtual counter */
	DECLARE_VEC(struct thread_switch) switches;	/* of its CPU, if it names no threads */
	size_t cuts;
	/* Of a unit whose core runs firmware, and not Linux. */
	const char *name;
	struct space *firmware;
};

enum framing {
	FRAMING_MEMORY,		/* formatter frames, as a sink stores them */
	FRAMING_DSTREAM,	/* frames from a trace port, in a probe's blocks */
	FRAMING_NONE,		/* the bytes of one source */
};

/* The units that share a sink. With FRAMING_NONE there is one, at index 0. */
struct bus {
	enum framing framing;
	struct unit *units[TRACE_IDS];
	u64 last_time, time_before;	/* these three are the reader's */
	bool has_all_cpus;
};

enum gap_cause {
	GAP_NONE,
	GAP_LOST,		/* the driver flagged it */
	GAP_WRAPPED,
	GAP_STOPPED,
	GAP_MISSING,		/* the file lacks trace that it announces */
	GAP_OVERFLOW,
	GAP_NO_SYNC,
	GAP_BAD_PACKET,
	GAP_DROPPED,
	GAP_CAUSES
};

struct piece {
	u64 offset, size;	/* in the file */
	struct window window;
	struct bus *bus;
	int fd;
	u32 tid;		/* the thread, where the trace names none */
	bool lossless;		/* the driver says so, and a barrier in it is then no gap */
	bool whole_sink;	/* all that one read of a sink gave, so it can wrap only at the start */
	bool has_change;	/* of what an address means */
	bool one_thread;	/* it is all that thread's */
	bool has_all_cpus;	/* in the order that they ran */
	u8 gap_before, gap_after;
	bool gap_is_known;	/* gap_before is the end of one that an earlier piece began */
};

struct thread {
	u32 tid, pid;
	char comm[COMM_SIZE];
	u64 born;
	struct space *space;
	u64 reached;		/* as in struct space, for pieces that lack some CPUs */
	struct thread *earlier;	/* that had the same ID */
};

/* Whose a unit's part of a piece is, where the trace names no thread. */
struct owner {
	u32 tid;
	bool shared;		/* by several threads */
	struct space *space;	/* if they have the same */
};

/* perf's conversion from the CPU's counter to its own clock. */
struct time_conversion {
	u64 shift, mult, zero, cycles, mask;
};

struct input {
	const char *path;
	DECLARE_VEC(struct unit *) units;
	DECLARE_VEC(struct piece) pieces;
	void *threads;			/* a tsearch() tree */
	struct space global;		/* the kernel's, or all of a snapshot's */
	struct image *unmapped;		/* stands for addresses in no mapping */
	struct image *ownerless;	/* and for those of a piece that processes share */
	struct space *likely_space;	/* of trace that names no thread */
	bool user_only;
	bool cut_at_switches;		/* no piece has more than its own thread */
	bool known_threads_only;	/* others were traced too, but are of no interest */
	bool timed;			/* windows are in nanoseconds, not just in order */
	u64 start_time;			/* of tracing, if timed */
	struct time_conversion conversion;
	bool damaged;			/* the reader has said how */
	DECLARE_VEC(int) fds;
};

struct input_options {
	const char *buffer;		/* of a snapshot */
	const char *registers;		/* where a raw buffer's units are described */
};

/* input.c: recognises the input by its content. Like each reader, it dies if nothing is of use. */
struct input *input_open(const char *path, const struct input_options *options);
void input_close(struct input *input);
/* Opens a file for the life of the input, by way of a copy if it cannot seek. */
int input_open_file(struct input *input, const char *path, u64 *size);
/* Takes the trace ID from the registers, and refines the protocol by them. */
struct unit *input_add_unit(struct input *input, enum protocol protocol, const u32 *regs, int cpu);
struct unit *input_unit_of_cpu(const struct input *input, int cpu);
bool unit_names_threads(const struct unit *unit);
/* Whether the unit's trace has the thread's ID in the VMID, and not in the context ID. */
bool unit_names_thread_by_vmid(const struct unit *unit);
/* perf's time of a timestamp, from a unit that has system_time. */
u64 input_time(const struct input *input, u64 ticks);
struct owner input_owner(const struct input *input, const struct piece *piece,
			 const struct unit *unit);
/* Maps an ELF file at its linked addresses, or with FILE@BIAS that much higher. */
struct image *place_binary(struct space *space, const char *argument);
struct bus *bus_new(enum framing framing);
/* Maps the files that --binary and --vmlinux name, for inputs that have no mappings. */
void input_place_binaries(struct input *input);
/* The thread that had this ID at this time, or NULL. */
struct thread *input_thread(const struct input *input, u32 tid, u64 time);
/* Without a space, the thread gets an empty one. */
struct thread *input_add_thread(struct input *input, u32 tid, u32 pid, u64 born,
				struct space *space);

bool is_perf_data(int fd);
void read_perf_data(struct input *input, int fd, u64 size, const char *kcore_dir);
void read_snapshot(struct input *input, const char *directory, const char *buffer);
void read_raw(struct input *input, int fd, u64 size, const struct input *described);

/* sysfs.c: the trace units of the running system. */
#define CORESIGHT_DEVICES "/sys/bus/coresight/devices"

/* Returns NULL unless the device is a core's trace unit or an STM. */
struct unit *read_sysfs_unit(struct input *input, const char *device);
/* The names of all trace devices, sorted. Dies if there are none. */
struct strings sysfs_devices(void);
/* The name of a register in a snapshot, or NULL if the protocol has none such. */
const char *register_name(enum protocol protocol, enum unit_register reg);

#endif
