// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs record: stock perf, with the options that keep the trace and make it decode. */
#include <fcntl.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/live.h"

#define PMU			"/sys/bus/event_source/devices/cs_etm"
#define DEFAULT_RING		(16 * BIT(20))
#define SMALLEST_RING		(128 * BIT(10))
/* The rings of all CPUs take at most this part of the machine's memory. */
#define MEMORY_SHARE		16
#define DATA_SIZE_OFFSET	48

static const char *output = "perf.data", *sink, *cpus, *pids, *filter, *ring_text, *terms;
static bool with_kcore, all_cpus, per_thread, snapshot, kernel, save_code, verbose;

static u64 ring_size(void)
{
	u64 count = sysconf(_SC_NPROCESSORS_CONF), size = DEFAULT_RING;
	u64 limit = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MEMORY_SHARE;
	struct rlimit locked;

	if (ring_text) {
		size = parse_size("--ring", ring_text);
		if (!powerof2(size))
			die_usage("--ring takes a power of two, not %s", ring_text);
		return size;
	}
	if (geteuid() && !getrlimit(RLIMIT_MEMLOCK, &locked))
		limit = MIN(limit, locked.rlim_cur);
	while (size > SMALLEST_RING && size * count > limit)
		size /= 2;
	return size;
}

static void check_sink(void)
{
	char *names = xstrdup("");
	glob_t sinks = {};

	if (!file_exists(PMU))
		die("this machine has no cs_etm PMU: %s",
		    "load the drivers on an Arm board; 'perf-cs doctor' tells what is missing");
	if (sink && !file_exists(PMU "/sinks/%s", sink)) {
		glob(PMU "/sinks/*", 0, NULL, &sinks);
		for (size_t i = 0; i < sinks.gl_pathc; i++)
			names = reconcat(names, names, " ", lbasename(sinks.gl_pathv[i]), NULL);
		die("there is no sink %s: pick one of%s", sink, names);
	}
	free(names);
}

/* At real-time priority, perf empties the rings even when every CPU is busy. */
static bool may_run_first(void)
{
	return sched_getscheduler(0) == SCHED_OTHER &&
	       !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) &&
	       !sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
}

static void add(struct strings *argv, const char *option, const char *value)
{
	vec_push(argv, option);
	if (value)
		vec_push(argv, value);
}

static bool has_32_bit_units(void)
{
	glob_t units = {};
	bool found = !glob(PMU "/cpu*/mgmt/etmccer", 0, NULL, &units);

	globfree(&units);
	return found;
}

/* Before 6.4, perf turns on context IDs and timestamps whatever the event says. */
static bool perf_obeys_terms(void)
{
	static const char *const argv[] = { "perf", "--version", NULL };
	struct pex_obj *child = pex_init(PEX_USE_PIPES, "perf-cs", NULL);
	char version[64] = "";
	int error;

	if (!pex_run(child, PEX_SEARCH, argv[0], (char **)argv, NULL, NULL, &error) &&
	    !fgets(version, sizeof(version), pex_read_output(child, 0)))
		*version = 0;
	pex_free(child);
	return strverscmp(version, "perf version 6.4") >= 0;
}

/* perf asks for both outside --per-thread, and then refuses them for ETMv3 and PTM. */
static void suit_32_bit_units(bool has_command)
{
	if (per_thread || !has_32_bit_units())
		return;
	if (perf_obeys_terms())
		terms = concat("contextid=0,timestamp=0", terms ? "," : "", terms, NULL);
	else if ((has_command || pids) && !all_cpus && !cpus)
		per_thread = true;
	else
		die("this perf traces ETMv3 and PTM only by thread: leave out -a and -C, or use perf 6.4");
}

static struct strings perf_command(const char *path, bool quiet)
{
	const char *const valued[][2] = { { "--filter", filter }, { "-C", cpus }, { "-p", pids } };
	struct strings argv = {};

	add(&argv, "perf", "record");
	add(&argv, "-o", path);
	add(&argv, "-e", xasprintf("cs_etm/%s%s%s%s/%s", sink ? "@" : "", sink ?: "",
				   sink && terms ? "," : "", terms ?: "", kernel ? "uk" : "u"));
	for (size_t i = 0; i < ARRAY_SIZE(valued); i++)
		if (valued[i][1])
			add(&argv, valued[i][0], valued[i][1]);
	add(&argv, "-m", xasprintf(",%" PRIu64 "K", MAX(ring_size() >> 10, 4)));
	add(&argv, "--no-bpf-event", NULL);
	if (may_run_first())
		add(&argv, "-r", "1");
	if (all_cpus)
		add(&argv, "-a", NULL);
	if (per_thread)
		add(&argv, "--per-thread", NULL);
	if (snapshot)
		add(&argv, "-Se", NULL);
	if (with_kcore)
		add(&argv, "--kcore", NULL);
	if (quiet)
		add(&argv, "--quiet", NULL);
	return argv;
}

static int run_perf(const char *path, bool quiet, int argc, const char *const *command)
{
	struct strings argv = perf_command(path, quiet);
	int status;

	if (argc)
		add(&argv, "--", NULL);
	for (int i = 0; i < argc; i++)
		add(&argv, command[i], NULL);
	for (size_t i = 0; verbose && i < argv.count; i++)
		fprintf(stderr, "%s%c", argv.at[i], i + 1 < argv.count ? ' ' : '\n');
	vec_push(&argv, NULL);
	status = child_wait(child_start(argv.at, false));
	free(argv.at);
	return status;
}

/*
 * The kernel patches its scheduler when the first task event opens, and perf
 * copies the kernel before that. With an event open already, the copy is true.
 */
static void settle_kernel(void)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof(attr), PERF_COUNT_SW_DUMMY,
					.disabled = true };

	syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Removes only what perf itself writes. */
static void remove_recording(const char *path)
{
	static const char *const parts[] = { "/data", "/kcore_dir/kcore", "/kcore_dir/kallsyms",
					     "/kcore_dir/modules", "/kcore_dir", "" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		char *part = concat(path, parts[i], NULL);

		remove(part);
		free(part);
	}
}

/* perf writes the size of its data last. */
static bool is_finished(const char *path)
{
	char *name = concat(path, with_kcore ? "/data" : "", NULL);
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	u64 size = 0;

	if (fd >= 0) {
		read_at(fd, &size, sizeof(size), DATA_SIZE_OFFSET);
		close(fd);
	}
	free(name);
	return size;
}

static void explain_failure(const char *path)
{
	static const char *const nothing[] = { "true" };
	bool explained = kernel_log_show();

	/* Without a driver's reason, perf's own is the best there is. */
	if (!explained && !verbose)
		run_perf(path, false, 1, nothing);
	remove_recording(path);
	die("perf could not start tracing%s", explained ? "" : "; 'perf-cs doctor' may tell why");
}

/* As perf does, keep the recording before this one as .old. */
static void move_into_place(const char *partial)
{
	char *old = concat(output, ".old", NULL);

	if (file_exists("%s", output)) {
		remove_recording(old);
		rename(output, old);
	}
	if (rename(partial, output))
		die("cannot write %s: %m; the recording is in %s", output, partial);
	free(old);
}

static void save_image(const struct image *image)
{
	char *path = saved_code_path(image);
	int from = file_exists("%s", path) ? -1 : open(image->file, O_RDONLY | O_CLOEXEC);
	FILE *to;

	if (from >= 0) {
		to = output_open(path, true);
		if (!copy_stream(from, fileno(to)))
			die("cannot write %s: %m", path);
		output_close(to);
		close(from);
	}
	free(path);
}

/* No file holds the vDSO, so it goes beside the recording if it ran. */
static void account(const char *program)
{
	char *directory = concat(output, ".code", NULL), *vdso = concat(directory, "/vdso", NULL);
	char *vdso32 = concat(vdso, "32", NULL);
	bool needs_vdso = false, needs_vdso32 = false;

	mkdir(directory, 0777);
	save_vdso(vdso);
	if (program)
		save_vdso32(vdso32, program);
	account_for_recording(output, sink);
	for (const struct image *image = images; image; image = image->next) {
		if (!image->ran || image->kind != IMAGE_FILE || !image->file)
			continue;
		needs_vdso |= !strcmp(image->path, "[vdso]");
		needs_vdso32 |= !strcmp(image->path, "[vdso32]");
		if (save_code)
			save_image(image);
	}
	if (!needs_vdso)
		unlink(vdso);
	if (!needs_vdso32)
		unlink(vdso32);
	rmdir(directory);
	free(vdso32);
	free(vdso);
	free(directory);
}

static int run_record(int argc, char **argv)
{
	char *partial = xasprintf("%s.%d", output, getpid());
	const char *program = NULL;
	struct stat old;
	int status;

	if (!argc && !all_cpus && !cpus && !pids)
		die_usage("say what to trace: a command after --, or -p, -a or -C");
	if (!strcmp(output, "-") || (!stat(output, &old) && !S_ISREG(old.st_mode) &&
				     !file_exists("%s/kcore_dir", output)))
		die_usage("%s cannot hold a recording: name a file with -o", output);
	ring_size();
	if (argc)
		program = check_program(argv[0]);
	failure_status = EXIT_OWN_FAILURE;
	check_sink();
	check_program("perf");
	suit_32_bit_units(argc);
	/* 32-bit Arm has none. */
	with_kcore = kernel && file_exists("/proc/kcore");
	if (with_kcore)
		settle_kernel();
	kernel_log_mark();
	status = run_perf(partial, !verbose, argc, (const char **)argv);
	if (!is_finished(partial))
		explain_failure(partial);
	move_into_place(partial);
	account(program);
	free(partial);
	/* Ctrl-C is how a recording with no command ends. */
	return argc ? status : EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_STRING('o', "output", "FILE", &output, "where to write, if not perf.data"),
	OPT_FLAG('a', "all-cpus", &all_cpus, "trace all processes on all CPUs"),
	OPT_STRING('C', "cpu", "LIST", &cpus, "trace all processes on these CPUs"),
	OPT_STRING('p', "pid", "PID,...", &pids, "trace these running processes"),
	OPT_FLAG(0, "per-thread", &per_thread, "one ring for the thread; no timestamps or children"),
	OPT_FLAG('k', "kernel", &kernel, "trace the kernel too; the output is a directory"),
	OPT_FLAG('S', "snapshot", &snapshot, "keep only the latest trace, at exit and on SIGUSR2"),
	OPT_STRING(0, "filter", "FILTER", &filter, "perf's address filter: 'filter main @ ./app'"),
	OPT_STRING(0, "sink", "NAME", &sink, "the sink, if not the driver's choice"),
	OPT_STRING('m', "ring", "SIZE", &ring_text, "each CPU's ring, if not up to 16M"),
	OPT_STRING('e', "terms", "TERM,...", &terms, "terms of the cs_etm event, such as retstack"),
	OPT_FLAG(0, "save-code", &save_code, "copy the files that ran to FILE.code"),
	OPT_FLAG('v', "verbose", &verbose, "show perf's command line and messages"),
	{}
};

static struct command record = {
	.name = "record",
	.summary = "trace a program with perf, and say how much was kept",
	.operands = "[-- COMMAND...]",
	.examples = "perf-cs record -- ./app\n"
		    "perf-cs record --save-code -o crash.data --snapshot -- ./app\n"
		    "perf-cs record --kernel -a -- sleep 1\n",
	.description =
		"Runs perf record with the cs_etm event, then decodes the result to say what was\n"
		"kept and lost. To decode on another machine, copy FILE and, if there is one,\n"
		"the directory FILE.code.\n"
		"\n"
		"The exit status is COMMAND's; 125 if tracing failed; 126 or 127 if COMMAND\n"
		"cannot run.\n",
	.options = { options, recording_options },
	.runs_program = true,
	.run = run_record,
};
REGISTER_COMMAND(record);
