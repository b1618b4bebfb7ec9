// SPDX-License-Identifier: GPL-2.0-only
/* The program that is being recorded, or the perf that records it. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/live.h"

#define SIGNAL_STATUS 128

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2 };
static sig_atomic_t child, stop_asked;

static int judge_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return EXIT_NOT_FOUND;
	return S_ISREG(status.st_mode) && !access(path, X_OK) ? 0 : EXIT_CANNOT_RUN;
}

const char *check_program(const char *name)
{
	char *path = xstrdup(getenv("PATH") ?: "/bin:/usr/bin"), *rest = path;
	int verdict = strchr(name, '/') ? judge_program(name) : EXIT_NOT_FOUND;
	const char *directory, *found = name;

	while (verdict && !strchr(name, '/') && (directory = strsep(&rest, ":"))) {
		char *candidate = xasprintf("%s/%s", *directory ? directory : ".", name);

		verdict = MIN(verdict, judge_program(candidate));
		if (verdict)
			free(candidate);
		else
			found = candidate;
	}
	free(path);
	if (!verdict)
		return found;
	failure_status = strcmp(name, "perf") ? verdict : EXIT_OWN_FAILURE;
	die("cannot run %s: %s%s", name,
	    verdict == EXIT_NOT_FOUND ? "it was not found" : "it is not an executable file",
	    strcmp(name, "perf") ? "" : "; install the package linux-perf");
}

/* The terminal signals the child too, so only what a process sent is passed on. */
static void pass_on(int number, siginfo_t *info, void *context)
{
	stop_asked = true;
	if (child && info->si_code != SI_KERNEL)
		kill(child, number);
}

void catch_stop_signals(void)
{
	struct sigaction action = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &action, NULL);
}

static void release_stop_signals(void)
{
	child = 0;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		signal(stop_signals[i], SIG_DFL);
}

pid_t child_start(const char *const *argv, bool traced)
{
	pid_t pid;

	catch_stop_signals();
	fflush(NULL);
	pid = fork();
	if (pid < 0)
		die("cannot start %s: %m", argv[0]);
	if (!pid) {
		if (!traced || !ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execvp(argv[0], (char **)argv);
		note("perf-cs: cannot run %s: %m", argv[0]);
		_exit(EXIT_CANNOT_RUN);
	}
	child = pid;
	return pid;
}

int child_status(int status)
{
	return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

int child_wait(pid_t pid)
{
	int status = 0;

	if (waitpid(pid, &status, 0) < 0)
		die("cannot wait for process %d: %m", pid);
	release_stop_signals();
	return child_status(status);
}

void wait_for_stop(u64 seconds)
{
	for (u64 waited = 0; !__atomic_load_n(&stop_asked, __ATOMIC_RELAXED) &&
	     (!seconds || waited < seconds); waited++)
		sleep(1);
}

static u8 *read_memory(pid_t tid, const struct code_mapping *mapping)
{
	char *path = xasprintf("/proc/%d/mem", tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = mapping->end - mapping->start;
	u8 *bytes = xmalloc(size);

	if (pread(fd, bytes, size, mapping->start) != size) {
		free(bytes);
		bytes = NULL;
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return bytes;
}

static void read_mappings(pid_t tid, struct process_code *code)
{
	char *text = read_text("/proc/%d/maps", tid), *rest = text, *line;

	while (text && *text && code->mappings.count) {
		free(code->mappings.at[--code->mappings.count].path);
		free(code->mappings.at[code->mappings.count].bytes);
	}
	while ((line = strsep(&rest, "\n"))) {
		struct code_mapping mapping;
		char access[5];
		int path = 0;

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
			   &mapping.end, access, &mapping.offset, &path) != 4 || !path ||
		    !strchr(access, 'x'))
			continue;
		mapping.path = xstrdup(line + path);
		mapping.bytes = *mapping.path == '[' ? read_memory(tid, &mapping) : NULL;
		vec_push(&code->mappings, mapping);
	}
	free(text);
}

static void note_exit(pid_t tid, struct process_code *code)
{
	struct thread *thread = vec_add(&code->threads);
	char *name = read_text("/proc/%d/comm", tid);

	thread->tid = tid;
	snprintf(thread->comm, sizeof(thread->comm), "%s", name ?: "");
	free(name);
	read_mappings(tid, code);
}

void child_peek(const char *program, struct process_code *code)
{
	pid_t pid = child_start((const char *const[]){ program, NULL }, true);
	int status;

	if (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		read_mappings(pid, code);
		kill(pid, SIGKILL);
		waitpid(pid, &status, 0);
	}
	release_stop_signals();
}

int child_follow(pid_t pid, struct process_code *code)
{
	long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
	int status = 0;
	pid_t tid;

	code->pid = pid;
	ptrace(PTRACE_SETOPTIONS, pid, NULL, options);
	ptrace(PTRACE_CONT, pid, NULL, NULL);
	while ((tid = waitpid(-1, &status, __WALL)) > 0 && (tid != pid || WIFSTOPPED(status))) {
		int event = status >> 16;
		long number = WSTOPSIG(status);

		if (!WIFSTOPPED(status))
			continue;
		if (event == PTRACE_EVENT_EXIT)
			note_exit(tid, code);
		code->replaced |= event == PTRACE_EVENT_EXEC;
		/* A new thread starts with a stop that is not meant for it. */
		ptrace(PTRACE_CONT, tid, NULL, event || number == SIGSTOP ? 0 : number);
	}
	child = 0;
	return child_status(status);
}
