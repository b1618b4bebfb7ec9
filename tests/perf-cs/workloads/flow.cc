// SPDX-License-Identifier: GPL-2.0-only
// Every way out of a function. It prints how often it called each, and each
// marker_* function must be seen directly below the function that it names.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>

#define COUNTED(name) static long name##_calls; extern "C" __attribute__((noipa))
#define COUNT(name) __atomic_fetch_add(&name##_calls, 1, __ATOMIC_RELAXED)
#define PRINT(name) printf("%s %ld\n", #name, name##_calls)

static jmp_buf landing;
static sigjmp_buf signal_landing;
static int rounds;

COUNTED(leaf) void leaf() { COUNT(leaf); }
COUNTED(marker_main) void marker_main() { COUNT(marker_main); }
COUNTED(marker_worker) void marker_worker() { COUNT(marker_worker); }

extern "C" int pong(int n);
COUNTED(ping) int ping(int n) { COUNT(ping); return n ? pong(n - 1) : 0; }
COUNTED(pong) int pong(int n) { COUNT(pong); return n ? ping(n - 1) : 1; }

COUNTED(recurse) void recurse(int n)
{
	COUNT(recurse);
	if (n)
		recurse(n - 1);
	leaf();
	asm volatile("");
}

COUNTED(jumper) void jumper(int n)
{
	COUNT(jumper);
	if (!n)
		longjmp(landing, 1);
	jumper(n - 1);
	asm volatile("");
}

COUNTED(thrower) void thrower(int n)
{
	COUNT(thrower);
	if (!n)
		throw n;
	thrower(n - 1);
	asm volatile("");
}

COUNTED(handler) void handler(int number)
{
	COUNT(handler);
	leaf();
	if (number == SIGUSR2)
		siglongjmp(signal_landing, 1);
}

COUNTED(compare) int compare(const void *a, const void *b)
{
	COUNT(compare);
	return *(const int *)a - *(const int *)b;
}

COUNTED(worker) void *worker(void *)
{
	COUNT(worker);
	for (int i = 0; i < rounds; i++) {
		recurse(3);
		marker_worker();
		if (i % 64 == 0)
			usleep(1);
	}
	return nullptr;
}

int main(int argc, char **argv)
{
	int threads = argc > 2 ? atoi(argv[2]) : 0;
	pthread_t ids[8];

	rounds = atoi(argv[1]);
	signal(SIGUSR1, handler);
	signal(SIGUSR2, handler);
	for (int i = 0; i < threads; i++)
		pthread_create(&ids[i], nullptr, worker, nullptr);
	for (volatile int i = 0; i < rounds; i = i + 1) {
		int numbers[] = { 3, 1, 4, 1, 5, 9, 2, 6 };

		ping(7);
		marker_main();
		recurse(5);
		qsort(numbers, 8, sizeof(int), compare);
		marker_main();
		if (!setjmp(landing))
			jumper(3);
		marker_main();
		if (i % 50)
			continue;
		try {
			thrower(3);
		} catch (int) {
		}
		marker_main();
		raise(SIGUSR1);
		marker_main();
		if (!sigsetjmp(signal_landing, 1))
			raise(SIGUSR2);
		marker_main();
	}
	for (int i = 0; i < threads; i++)
		pthread_join(ids[i], nullptr);
	PRINT(leaf), PRINT(marker_main), PRINT(marker_worker), PRINT(ping), PRINT(pong);
	PRINT(recurse), PRINT(jumper), PRINT(thrower), PRINT(handler), PRINT(compare);
	PRINT(worker);
	return 0;
}
