// SPDX-License-Identifier: GPL-2.0-only
/*
 * A workload that writes to /dev/stm0, under the policy node "default".
 *
 * usage: stm-write MODE N
 *   text      N messages "message I of ...", through write()
 *   lossy     the same, after asking for invariant timing
 *   threads   the same from each of 4 threads, which keep changing CPU
 *   packets   one of each kind of packet on the second of 16 ports, through mmap()
 *   between   N times: before(), the number I through mmap(), after()
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/coresight-stm.h>
#include <linux/stm.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define PORT_SIZE	256
#define THREADS		4
/* Offsets in a port; all are guaranteed. */
#define MARKED_TIMED	0x00
#define MARKED		0x08
#define TIMED		0x10
#define PLAIN		0x18
#define FLAG_TIMED	0x60
#define FLAG		0x68
#define TRIGGER_TIMED	0x70

#define PUT(type, address, value) __atomic_store_n((type *)(address), value, __ATOMIC_RELAXED)

static long count;

static int open_ports(unsigned int width)
{
	static const char node[] = "default";
	struct stp_policy_id *id = calloc(1, sizeof(*id) + sizeof(node));
	int fd = open("/dev/stm0", O_RDWR | O_CLOEXEC);

	if (!id || fd < 0)
		err(1, "/dev/stm0");
	id->size = sizeof(*id) + sizeof(node);
	id->width = width;
	memcpy(id->id, node, sizeof(node));
	if (ioctl(fd, STP_POLICY_ID_SET, id))
		err(1, "STP_POLICY_ID_SET");
	free(id);
	return fd;
}

static char *map_ports(void)
{
	char *ports = mmap(NULL, getpagesize(), PROT_WRITE, MAP_SHARED,
			   open_ports(getpagesize() / PORT_SIZE), 0);

	if (ports == MAP_FAILED)
		err(1, "mmap");
	return ports;
}

/* The messages have every length modulo 8. */
static void write_text(int fd, long writer, long i)
{
	if (dprintf(fd, "message %ld of %ld%.*s\n", i, writer, (int)(i % 8), "........") < 0)
		err(1, "write");
}

static void *wander(void *writer)
{
	int fd = open_ports(1);
	cpu_set_t set;

	for (long i = 0; i < count; i++) {
		CPU_ZERO(&set);
		CPU_SET(((long)writer + i / 16) % sysconf(_SC_NPROCESSORS_ONLN), &set);
		if (i % 16 == 0 && sched_setaffinity(0, sizeof(set), &set))
			err(1, "sched_setaffinity");
		write_text(fd, (long)writer, i);
	}
	return NULL;
}

static void threads(void)
{
	pthread_t ids[THREADS];

	for (long i = 0; i < THREADS; i++)
		if (pthread_create(&ids[i], NULL, wander, (void *)i))
			errx(1, "pthread_create");
	for (long i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
}

static void text(uint64_t option)
{
	int fd = open_ports(1);

	if (option != STM_OPTION_GUARANTEED && ioctl(fd, STP_SET_OPTIONS, &option))
		err(1, "STP_SET_OPTIONS");
	for (long i = 0; i < count; i++)
		write_text(fd, 0, i);
}

static void packets(char *port)
{
	PUT(uint8_t, port + MARKED_TIMED, 0x12);
	PUT(uint16_t, port + MARKED, 0x3456);
	PUT(uint32_t, port + TIMED, 0x789abcde);
	PUT(uint32_t, port + PLAIN, 1);
	PUT(uint8_t, port + FLAG, 0);
	PUT(uint64_t, port + MARKED_TIMED, 0x0123456789abcdef);
	PUT(uint8_t, port + FLAG_TIMED, 0);
	PUT(uint8_t, port + TRIGGER_TIMED, 0);
}

/* Long enough to hold several timestamps. */
static inline void spin(void)
{
	for (int i = 0; i < 1000; i++)
		__asm__ volatile("");
}

__attribute__((noipa)) void before(void)
{
	spin();
}

__attribute__((noipa)) void after(void)
{
	spin();
}

static void between(char *port)
{
	for (long i = 0; i < count; i++) {
		before();
		spin();
		PUT(uint32_t, port + TIMED, i);
		spin();
		after();
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc == 3 ? argv[1] : "";

	count = *mode ? strtol(argv[2], NULL, 0) : 0;
	if (!strcmp(mode, "text"))
		text(STM_OPTION_GUARANTEED);
	else if (!strcmp(mode, "lossy"))
		text(STM_OPTION_INVARIANT);
	else if (!strcmp(mode, "threads"))
		threads();
	else if (!strcmp(mode, "packets"))
		packets(map_ports() + PORT_SIZE);
	else if (!strcmp(mode, "between"))
		between(map_ports());
	else
		errx(2, "the usage is at the top of stm-write.c");
	return 0;
}
