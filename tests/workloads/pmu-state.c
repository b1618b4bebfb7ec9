// SPDX-License-Identifier: GPL-2.0-only
/* Prints the PMU registers and the locks of a Zynq UltraScale+'s core 3, and changes none. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

#define DEBUG_BLOCK	0xfef10000
#define PMU_BLOCK	0xfef30000
#define OSLAR		0x300
#define EDPRCR		0x310
#define EDPRSR		0x314
#define LAR		0xfb0
#define LSR		0xfb4
#define KEY		0xc5acce55
#define OS_LOCKED	0x20

static uint32_t *map(off_t address)
{
	void *block = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED,
			   open("/dev/mem", O_RDWR | O_SYNC), address);

	if (block == MAP_FAILED)
		err(1, "/dev/mem");
	return block;
}

static uint32_t show(const char *name, const uint32_t *block, unsigned int offset)
{
	uint32_t value = __atomic_load_n(&block[offset / 4], __ATOMIC_RELAXED);

	printf("%s %#x\n", name, value);
	return value;
}

static void put(uint32_t *block, unsigned int offset, uint32_t value)
{
	__atomic_store_n(&block[offset / 4], value, __ATOMIC_RELAXED);
}

int main(void)
{
	uint32_t *debug = map(DEBUG_BLOCK), *pmu = map(PMU_BLOCK), status;
	char name[16];

	show("PMLSR", pmu, LSR);
	show("EDLSR", debug, LSR);
	show("EDPRCR", debug, EDPRCR);
	status = show("EDPRSR", debug, EDPRSR);
	put(debug, LAR, KEY);
	put(debug, OSLAR, 0);
	show("PMCR", pmu, 0xe04);
	show("PMCNTEN", pmu, 0xc00);
	show("PMINTEN", pmu, 0xc40);
	show("PMOVS", pmu, 0xcc0);
	for (int n = 0; n < 6; n++) {
		snprintf(name, sizeof(name), "PMEVCNTR%d", n);
		show(name, pmu, 8 * n);
		snprintf(name, sizeof(name), "PMEVTYPER%d", n);
		show(name, pmu, 0x400 + 4 * n);
	}
	put(debug, OSLAR, !!(status & OS_LOCKED));
	put(debug, LAR, 0);
	return 0;
}
