// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs capture: a sysfs session, saved as a snapshot. */
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/live.h"

#define DEVICE_FILE		CORESIGHT_DEVICES "/%s/%s"
#define MAX_PATH_LENGTH		32
#define DEFAULT_BUFFER		(16 * BIT(20))
/* Bits of a trace unit's file "mode". */
#define ETM4_MODE		(BIT(6) | BIT(11) | BIT(27))	/* context IDs, timestamps, on */
#define ETM3_TIMESTAMPS		BIT(3)
#define ETM3_CONTEXT_IDS	BIT(4)
#define MODE_EXCLUDE_KERNEL	BIT(30)
#define ETMCCER_TIMESTAMPS	BIT(22)

/* With these, an ETMv4's counter 0 asks for a timestamp every 256 cycles. */
static const char *const etm4_ticker[][2] = {
	{ "cntr_idx", "0" }, { "cntrldvr", "100" }, { "cntr_val", "100" }, { "cntr_ctrl", "10001" },
	{ "res_idx", "2" }, { "res_ctrl", "20001" }, { "event_ts", "2" },
};

static const char *output = "snapshot", *sink, *cpu_list, *size_text;
static bool kernel, with_stm;
static u64 seconds;
static struct strings firmware_options;
static struct firmwares firmware;

/* What must be undone, however the program ends. */
static struct strings sources;
static char *old_size, *partial;
static bool sink_enabled;
static pid_t waiting;

static void put(const char *device, const char *file, const char *value)
{
	int error;

	if (write_text(value, DEVICE_FILE, device, file))
		return;
	error = errno;
	if (kernel_log_show())
		die("%s refused %s=%s", device, file, value);
	die("cannot set %s of %s to %s: %s; %s", file, device, value, strerror(error),
	    error == EACCES ? "run as root" : error == EBUSY ? "another session is using it" :
							       "'perf-cs doctor' may tell why");
}

static bool is_on(const char *device, const char *file)
{
	char *text = read_text(DEVICE_FILE, device, file);
	bool on = text && strcmp(text, "0") != 0;

	free(text);
	return on;
}

static void stop_sources(void)
{
	vec_for_each(source, &sources)
		write_text("0", DEVICE_FILE, *source, "enable_source");
}

static void restore_devices(void)
{
	vec_for_each(source, &sources)
		write_text("1", DEVICE_FILE, *source, "reset");
	sources.count = 0;
	if (sink_enabled)
		write_text("0", DEVICE_FILE, sink, "enable_sink");
	if (old_size)
		write_text(old_size, DEVICE_FILE, sink, "buffer_size");
	sink_enabled = false;
	old_size = NULL;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

static void clean_up(void)
{
	stop_sources();
	restore_devices();
	if (waiting)
		kill(waiting, SIGKILL);
	if (partial)
		nftw(partial, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static bool reaches(const char *device, const char *wanted, int steps)
{
	char *pattern = xasprintf(DEVICE_FILE, device, "connections/out:*");
	bool found = !strcmp(device, wanted);
	glob_t links = {};

	if (!found && steps)
		glob(pattern, 0, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc && !found; i++) {
		char *next = realpath(links.gl_pathv[i], NULL);

		found = next && reaches(lbasename(next), wanted, steps - 1);
		free(next);
	}
	globfree(&links);
	free(pattern);
	return found;
}

static bool without_cpus(void)
{
	return (with_stm || firmware.count) && cpu_list && !strcmp(cpu_list, "none");
}

/* Whether a list such as "0,2-3" has this CPU. */
static bool wants_cpu(u64 cpu)
{
	const char *at = cpu_list;
	bool found = !at;

	while (at && !without_cpus()) {
		char *end;
		u64 first = strtoul(at, &end, 10);
		u64 last = end > at && *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (end == at || (*end && *end != ','))
			die_usage("--cpu takes a list such as 0,2-3, not '%s'", cpu_list);
		found |= cpu >= first && cpu <= last;
		at = *end ? end + 1 : NULL;
	}
	return found;
}

static struct strings find_sources(const struct strings *devices)
{
	struct strings found = {};
	struct input scratch = {};

	vec_for_each(device, devices) {
		const struct unit *unit = file_exists(DEVICE_FILE, *device, "cpu") ?
					  read_sysfs_unit(&scratch, *device) : NULL;
		char *online = unit ? read_text("/sys/devices/system/cpu/cpu%d/online", unit->cpu) :
				      NULL;

		if (is_on(*device, "enable_source") || is_on(*device, "enable_sink"))
			die("%s is part of another session: write 0 to its enable file in %s", *device,
			    CORESIGHT_DEVICES);
		if (unit && unit->cpu >= 0 && wants_cpu(unit->cpu) && (!online || *online != '0'))
			vec_push(&found, *device);
		free(online);
	}
	if (!found.count && !without_cpus())
		die("no chosen CPU is online with a trace unit: 'perf-cs topology' lists them");
	vec_for_each(core, &firmware)
		vec_push(&found, core->device);
	if (with_stm)
		vec_push(&found, STM_DEVICE);
	return found;
}

/* System memory comes before a buffer on the chip. */
static void choose_sink(const struct strings *devices, const struct strings *chosen)
{
	const char *best = NULL;
	char *usable = xstrdup("");

	vec_for_each(device, devices) {
		bool reached = file_exists("/dev/%s", *device) &&
			       file_exists(DEVICE_FILE, *device, "enable_sink");

		vec_for_each(source, chosen)
			reached = reached && reaches(*source, *device, MAX_PATH_LENGTH);
		if (!reached)
			continue;
		usable = reconcat(usable, usable, " ", *device, NULL);
		if (sink ? !strcmp(sink, *device) : !best || !strstr(best, "etr"))
			best = *device;
	}
	if (!best)
		die("%s readable sink that all chosen CPUs reach%s%s; see 'perf-cs topology'",
		    sink ? "that is not a" : "there is no", *usable ? ": pick one of" : "", usable);
	sink = best;
	free(usable);
}

static u64 mode_of(const struct unit *unit)
{
	u64 mode = kernel || unit->cpu < 0 ? 0 : MODE_EXCLUDE_KERNEL;

	if (unit->protocol >= PROTOCOL_ETM4)
		return mode | ETM4_MODE;
	return mode | (unit->regs[REG_CCER] & ETMCCER_TIMESTAMPS ? ETM3_TIMESTAMPS : 0) |
	       (unit->cpu >= 0 && kernel_names_threads() ? ETM3_CONTEXT_IDS : 0);
}

static void set_up_source(const char *source)
{
	struct input scratch = {};
	const struct unit *unit = read_sysfs_unit(&scratch, source);
	char mode[32];

	if (!unit) {
		kernel_log_show();
		die("cannot read the registers of %s: %m; is its core powered?", source);
	}
	if (unit->protocol == PROTOCOL_STM)
		return;
	snprintf(mode, sizeof(mode), "%#" PRIx64, mode_of(unit));
	put(source, "reset", "1");
	put(source, "mode", mode);
	/* Messages are placed among instructions by time alone. */
	for (size_t i = 0; with_stm && unit->protocol >= PROTOCOL_ETM4 &&
	     i < ARRAY_SIZE(etm4_ticker); i++)
		put(source, etm4_ticker[i][0], etm4_ticker[i][1]);
}

static void start_tracing(const struct strings *chosen, struct input *input, u64 size)
{
	char text[32];

	if (strstr(sink, "etr") || size_text) {
		old_size = read_text(DEVICE_FILE, sink, "buffer_size");
		snprintf(text, sizeof(text), "%#" PRIx64, size);
		put(sink, "buffer_size", text);
	}
	put(sink, "enable_sink", "1");
	sink_enabled = true;
	vec_for_each(source, chosen) {
		vec_push(&sources, *source);
		set_up_source(*source);
		put(*source, "enable_source", "1");
	}
	/* Only now do the registers hold the session's settings. */
	vec_for_each(source, chosen) {
		struct unit *unit = read_sysfs_unit(input, *source);

		vec_for_each(core, &firmware)
			if (unit && core->device == *source)
				unit->name = core->name;
	}
}

static void save_trace(void)
{
	char *device = concat("/dev/", sink, NULL), *path = xasprintf("%s/%s.bin", partial, sink);
	int from = open(device, O_RDONLY | O_CLOEXEC);
	int to = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	if (from < 0 || to < 0 || !copy_stream(from, to) || close(to)) {
		int error = errno;

		kernel_log_show();
		die("cannot save the trace in %s: %s", device, strerror(error));
	}
	close(from);
	free(path);
	free(device);
}

static int trace(int argc, char **argv, struct input *input, struct process_code *process)
{
	u64 size = size_text ? parse_size("--size", size_text) : DEFAULT_BUFFER;
	struct strings devices = sysfs_devices(), chosen;
	int status = 0;

	firmware = find_firmware(&firmware_options, &devices);
	chosen = find_sources(&devices);
	choose_sink(&devices, &chosen);
	catch_stop_signals();
	if (argc) {
		waiting = child_start((const char **)argv, true);
		if (waitpid(waiting, &status, 0) < 0 || !WIFSTOPPED(status)) {
			waiting = 0;
			exit(child_status(status));
		}
	} else if (!seconds) {
		note("Tracing into %s until Ctrl-C.", sink);
	}
	start_tracing(&chosen, input, size);
	if (argc)
		status = child_follow(waiting, process);
	else
		wait_for_stop(seconds);
	waiting = 0;
	stop_sources();
	save_trace();
	restore_devices();
	free(chosen.at);
	return argc ? status : EXIT_SUCCESS;
}

static int run_capture(int argc, char **argv)
{
	struct process_code process = {};
	struct input input = {};
	char *name = xasprintf("%s.XXXXXX", output);
	int status;

	if (argc && seconds)
		die_usage("give a command or --duration, not both");
	if (argc) {
		check_program(argv[0]);
		failure_status = EXIT_OWN_FAILURE;
	}
	kernel |= !argc;
	if (with_stm)
		stm_prepare();
	if (file_exists("%s", output))
		die("%s is there already: remove it, or name another directory with -o", output);
	partial = mkdtemp(name);
	if (!partial)
		die("cannot create %s: %m; name another directory with -o", output);
	atexit(clean_up);
	kernel_log_mark();
	status = trace(argc, argv, &input, &process);
	write_snapshot(partial, &(struct captured){ &input, sink, &process, &firmware, kernel });
	if (rename(partial, output))
		die("cannot create %s: %m", output);
	partial = NULL;
	if (process.replaced)
		warn("the program ran exec, and only its last code is saved: use 'perf-cs record'");
	account_for_recording(output, sink);
	return status;
}

static const struct opt options[] = {
	OPT_STRING('o', "output", "DIR", &output, "the snapshot to create, if not ./snapshot"),
	OPT_STRING('C', "cpu", "LIST", &cpu_list, "trace these CPUs alone, or none"),
	OPT_FLAG('k', "kernel", &kernel, "trace the kernel too, as it is without a command"),
	OPT_FLAG(0, "stm", &with_stm, "add the STM's messages"),
	OPT_LIST(0, "firmware", "CORE=FILE", &firmware_options,
		 "add a core outside Linux, and the ELF file that it runs"),
	OPT_STRING(0, "sink", "NAME", &sink, "the sink, if not the largest"),
	OPT_STRING(0, "size", "SIZE", &size_text, "an ETR's buffer, if not 16M"),
	OPT_NUMBER(0, "duration", "SECONDS", &seconds, "without a command, stop after this long"),
	{}
};

static struct command capture = {
	.name = "capture",
	.summary = "trace through sysfs, without perf, into a snapshot directory",
	.operands = "[-- COMMAND...]",
	.examples = "perf-cs capture -o run -- ./app\n"
		    "perf-cs capture -o kernel --duration 1 --cpu 0\n"
		    "perf-cs capture -o r5 --duration 1 --cpu none --firmware r5-0=motor.elf\n",
	.description =
		"Traces all that the CPUs run into one sink, which keeps the latest trace. It\n"
		"saves an Arm trace snapshot with the buffer, the trace units' registers, the\n"
		"code that COMMAND had mapped when it ended, and the kernel's if it was traced.\n"
		"It resets the trace units' sysfs settings. It needs root.\n"
		"\n"
		"The exit status is COMMAND's; 125 if tracing failed; 126 or 127 if COMMAND\n"
		"cannot run.\n",
	.options = { options, recording_options },
	.runs_program = true,
	.run = run_capture,
};
REGISTER_COMMAND(capture);
