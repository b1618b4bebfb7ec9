/* SPDX-License-Identifier: GPL-2.0-only */
/* The running system, for the commands that make a recording. */
#ifndef PERF_CS_LIVE_H
#define PERF_CS_LIVE_H

#include "commands/session.h"

/* As env(1) has them. */
#define EXIT_OWN_FAILURE	125
#define EXIT_CANNOT_RUN		126
#define EXIT_NOT_FOUND		127

/* account.c */
extern const struct opt recording_options[];
/* Says how much a new recording kept and lost. Dies if it is empty, or --strict is not met. */
void account_for_recording(const char *path, const char *sink);
u64 parse_size(const char *option, const char *text);

/* kernel-log.c */
/* From now on, what the kernel logs is news. */
void kernel_log_mark(void);
/* Prints the news from the trace drivers, and returns whether there was any. */
bool kernel_log_show(void);

/* kernel-config.c: whether it puts the ID of each thread in CONTEXTIDR. */
bool kernel_names_threads(void);

/* child.c */
/* Returns its path. Exits with EXIT_NOT_FOUND or EXIT_CANNOT_RUN unless it can run. */
const char *check_program(const char *name);
/* From now on, SIGINT, SIGTERM, SIGHUP and SIGUSR2 go to the child and not to this program. */
pid_t child_start(const char *const *argv, bool traced);
/* A wait status as a shell gives it. */
int child_status(int status);
int child_wait(pid_t pid);
/* Waits for so many seconds, or with 0 for ever, unless a signal asks to stop. */
void wait_for_stop(u64 seconds);
void catch_stop_signals(void);

/* The code of a process, as it was when it ended. */
struct code_mapping {
	u64 start, end, offset;
	char *path;
	u8 *bytes;		/* of what the kernel maps, as the vDSO */
};

struct process_code {
	u32 pid;
	DECLARE_VEC(struct thread) threads;
	DECLARE_VEC(struct code_mapping) mappings;
	bool replaced;		/* it ran exec, so its earlier code is gone */
};

/* Lets a traced child that has stopped at its exec run to its end. Returns its status. */
int child_follow(pid_t pid, struct process_code *code);

/* Runs none of the program. */
void child_peek(const char *program, struct process_code *code);

/* vdso.c: every process of an architecture has the same one. */
bool save_vdso(const char *path);
/* That of 32-bit processes, if the program is one and this one is not. */
void save_vdso32(const char *path, const char *program);

/* firmware.c: the trace units of cores that do not run Linux. */
struct firmware {
	const char *device, *name, *file;
};

struct firmwares {
	struct firmware *at;
	size_t count, room;
};

/* Takes each CORE=FILE that the user gave. */
struct firmwares find_firmware(const struct strings *arguments, const struct strings *devices);

/* stm.c */
#define STM_DEVICE "stm0"

/* Dies unless programs can write to the STM. Without a policy, it gets one until exit. */
void stm_prepare(void);

/* snapshot-writer.c */
struct captured {
	const struct input *input;	/* for its units */
	const char *sink;
	const struct process_code *process;
	const struct firmwares *firmware;
	bool kernel;
};

/* Adds all but the trace, which is SINK.bin, to the directory. */
void write_snapshot(const char *directory, const struct captured *captured);

#endif
