// SPDX-License-Identifier: GPL-2.0-only
/* Applies a device-tree overlay for as long as it is loaded: insmod overlay.ko path=FILE */
#include <linux/kernel_read_file.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/vmalloc.h>

static char *path = "";
module_param(path, charp, 0);

static int id;

static int __init overlay_init(void)
{
	void *blob = NULL;
	ssize_t size = kernel_read_file_from_path(path, 0, &blob, INT_MAX, NULL, READING_FIRMWARE);
	int ret = size < 0 ? size : of_overlay_fdt_apply(blob, size, &id, NULL);

	vfree(blob);
	return ret;
}
module_init(overlay_init);

static void __exit overlay_exit(void)
{
	WARN_ON(of_overlay_remove(&id));
}
module_exit(overlay_exit);

MODULE_DESCRIPTION("Applies an overlay, for tests");
MODULE_LICENSE("GPL");
