// SPDX-License-Identifier: GPL-2.0-only
/* A line that ends with a number in a comment runs that often. With an argument, it crashes. */
#include <stddef.h>

static int *nowhere;

static int third(int n)
{
	if (n % 3 == 0)		/* 300 */
		return 1;	/* 100 */
	return 0;		/* 200 */
}

static int never(int n)
{
	if (n)			/* 0 */
		return 2;	/* 0 */
	return 3;		/* 0 */
}

static void crash(void)
{
	*nowhere = 1;
}

int main(int argc, char **argv)
{
	int sum = 0;		/* 1 */

	for (int i = 0; i < 300; i++)	/* 301 */
		sum += third(i);	/* 300 */
	if (sum != 100)			/* 1 */
		return never(sum);	/* 0 */
	if (argc > 1)
		crash();
	return 0;			/* 1 */
}
