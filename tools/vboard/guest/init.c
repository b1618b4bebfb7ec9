// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's first process. It mounts the file systems, loads the drivers, runs
 * the command, hands its output and status to the launcher, and powers off.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "service.h"

#define DRIVERS "/vboard/drivers"
#define EXTRA_MODULES "/vboard/extra.list"
#define COMMAND "/vboard/command"
#define TERMINAL "/dev/ttyAMA1"

static void tell(unsigned int channel, const char *text)
{
	service(channel, text, strlen(text));
}

static void check(long result, const char *action, const char *object)
{
	char text[512];

	if (result >= 0)
		return;
	snprintf(text, sizeof(text), "cannot %s %s: %s\n", action, object, strerror(errno));
	tell(SERVICE_STATUS, text);
	reboot(RB_POWER_OFF);
}

static void mount_at(const char *target, const char *type, const char *source,
		     unsigned long flags, const char *options)
{
	mkdir(target, 0755);
	check(mount(source, target, type, flags, options), "mount", target);
}

static void load_modules(const char *list)
{
	FILE *file = fopen(list, "re");
	char path[256];

	check(file ? 0 : -1, "read", list);
	while (fscanf(file, "%255s", path) == 1) {
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		check(fd, "open", path);
		check(syscall(SYS_finit_module, fd, "", 0), "load", basename(path));
		close(fd);
	}
	fclose(file);
}

static void set_up(void)
{
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "fd/0", "/dev/stdin" },
		{ "fd/1", "/dev/stdout" },
		{ "fd/2", "/dev/stderr" },
	};

	mount_at("/proc", "proc", "proc", 0, NULL);
	mount_at("/sys", "sysfs", "sysfs", 0, NULL);
	mount_at("/dev", "devtmpfs", "devtmpfs", 0, NULL);
	mount_at("/dev/pts", "devpts", "devpts", 0, NULL);
	mount_at("/dev/shm", "tmpfs", "tmpfs", 0, NULL);
	mount_at("/tmp", "tmpfs", "tmpfs", 0, "size=80%");
	mount_at("/sys/kernel/debug", "debugfs", "debugfs", 0, NULL);
	mount_at("/sys/kernel/tracing", "tracefs", "tracefs", 0, NULL);
	for (size_t i = 0; i < sizeof(links) / sizeof(*links); i++)
		check(symlink(links[i][0], links[i][1]), "make", links[i][1]);

	load_modules(BOOT_MODULES);
	mount_at("/sys/kernel/config", "configfs", "configfs", 0, NULL);
	mount_at("/usr", "erofs", "/dev/vda", MS_RDONLY, NULL);
	mount_at("/usr/lib/modules", NULL, "/vboard/modules", MS_BIND, NULL);
	mount_at("/share", "9p", "share", 0, "trans=virtio,cache=mmap,noxattr,msize=512000");
	load_modules(DRIVERS);
	if (!access(EXTRA_MODULES, F_OK))
		load_modules(EXTRA_MODULES);
	service_map_modules();

	check(chdir("/share"), "enter", "/share");
	check(sethostname("vboard", strlen("vboard")), "set", "the host name");
	setenv("PATH", "/vboard/bin:/usr/bin:/usr/sbin", 1);
	setenv("HOME", "/root", 1);
}

static void exec_command(FILE *file, int out, int err)
{
	char **argv = NULL;
	size_t count = 0, size;

	do {
		argv = reallocarray(argv, count + 1, sizeof(*argv));
		check(argv ? 0 : -1, "read", COMMAND);
		argv[count] = NULL;
	} while (getdelim(&argv[count++], &size, '\0', file) > 0);
	argv[count - 1] = NULL;

	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(err, STDERR_FILENO);
	execvp(argv[0], argv);
	fprintf(stderr, "vboard: cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(errno == ENOENT ? 127 : 126);
}

static void exec_shell(void)
{
	int terminal = open(TERMINAL, O_RDWR | O_CLOEXEC);

	check(terminal, "open", TERMINAL);
	ioctl(terminal, TIOCSCTTY, 0);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(terminal, fd);
	setenv("PS1", "vboard:\\w# ", 1);
	check(execl("/bin/bash", "bash", NULL), "run", "bash");
}

/* Passes on what is in the pipe now, and no more. */
static void relay(int pipe, unsigned int channel)
{
	static char data[SERVICE_MAX_DATA];
	int left = 0;
	ssize_t size;

	ioctl(pipe, FIONREAD, &left);
	for (; left > 0 && (size = read(pipe, data, sizeof(data))) > 0; left -= size)
		service(channel, data, size);
}

/* Reaps orphans too. Returns the command's status, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		return -1;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return -1;
}

static int run(void)
{
	FILE *file = fopen(COMMAND, "re");
	int out[2], err[2], signals, status = -1;
	sigset_t child;
	pid_t command;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	signals = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
	check(signals | pipe2(out, O_CLOEXEC) | pipe2(err, O_CLOEXEC), "make", "pipes");
	/* Any user may open /dev/stdout. */
	check(fchmod(out[1], 0666) | fchmod(err[1], 0666), "share", "pipes");

	command = fork();
	check(command, "start", "the command");
	if (!command) {
		sigprocmask(SIG_UNBLOCK, &child, NULL);
		setsid();
		if (file)
			exec_command(file, out[1], err[1]);
		exec_shell();
	}
	while (status < 0) {
		struct pollfd fds[] = {
			{ out[0], POLLIN, 0 }, { err[0], POLLIN, 0 }, { signals, POLLIN, 0 },
		};

		poll(fds, sizeof(fds) / sizeof(*fds), -1);
		status = reap(signals, command);
		relay(out[0], SERVICE_STDOUT);
		relay(err[0], SERVICE_STDERR);
	}
	return status;
}

int main(void)
{
	char status[16];

	set_up();
	snprintf(status, sizeof(status), "%d\n", run());
	tell(SERVICE_STATS, service_counters());
	/* What the command left running must also end without a warning. */
	kill(-1, SIGKILL);
	while (wait(NULL) > 0)
		;
	sync();
	tell(SERVICE_STATUS, status);
	return reboot(RB_POWER_OFF);
}
