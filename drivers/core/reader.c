// SPDX-License-Identifier: GPL-2.0-only
/* A sink's file in /dev, which gives the frames of a sysfs session, oldest first. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/pagemap.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core.h"

/* The most that is copied with cs_mutex held. */
#define READ_MAX SZ_1M

struct cs_reader {
	struct miscdevice misc;
	struct cs_device *sink;
};

static int begin_reading(struct cs_device *sink)
{
	struct cs_manual *manual = sink->manual;

	if (manual->reading)
		return cs_fail(sink, -EBUSY, "it already has a reader; wait for that to close");
	if (!manual->span.buffer)
		return cs_fail(sink, -EINVAL,
			       "nothing is captured; write 1 to its enable_sink, then to an enable_source");
	if (manual->nr_sources)
		cs_manual_pause(sink);
	manual->reading = true;
	return 0;
}

static int reader_open(struct inode *inode, struct file *file)
{
	struct cs_device *sink = container_of(file->private_data, struct cs_reader, misc)->sink;
	int ret;

	mutex_lock(&cs_mutex);
	ret = begin_reading(sink);
	mutex_unlock(&cs_mutex);
	if (ret)
		return ret;
	get_device(&sink->dev);
	file->private_data = sink;
	return nonseekable_open(inode, file);
}

/* Returns -EAGAIN if @to has to be faulted in first. */
static ssize_t copy_out(struct cs_device *sink, char __user *to, size_t count, u64 position)
{
	const struct cs_manual *manual = sink->manual;
	const u8 *data[] = { manual->earlier, manual->trace.data[0], manual->trace.data[1] };
	const size_t size[] = { manual->earlier_size, manual->trace.size[0], manual->trace.size[1] };
	unsigned int part;
	size_t left;

	if (!cs_registered(sink))
		return -ENODEV;
	if (sink->manual->error == -EIO)
		return cs_fail(sink, -EIO,
			       "a bus error spoiled the capture; check its iommus and dma-ranges");
	for (part = 0; part < ARRAY_SIZE(size) && position >= size[part]; part++)
		position -= size[part];
	if (part == ARRAY_SIZE(size))
		return 0;
	count = min_t(size_t, count, size[part] - position);

	/* perf's mmap takes cs_mutex inside mmap_lock, so a fault here could deadlock. */
	pagefault_disable();
	left = copy_to_user(to, data[part] + position, count);
	pagefault_enable();
	return left == count ? -EAGAIN : count - left;
}

static ssize_t reader_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	size_t done = 0;
	ssize_t ret = 0;

	while (done < count) {
		size_t wanted = min_t(size_t, count - done, READ_MAX);

		mutex_lock(&cs_mutex);
		ret = copy_out(file->private_data, to + done, wanted, *position);
		mutex_unlock(&cs_mutex);
		if (ret == -EAGAIN) {
			if (fault_in_writeable(to + done, wanted) < wanted)
				continue;
			ret = -EFAULT;
		}
		if (ret <= 0)
			break;
		done += ret;
		*position += ret;
	}
	return done ?: ret;
}

static int reader_release(struct inode *inode, struct file *file)
{
	struct cs_device *sink = file->private_data;

	mutex_lock(&cs_mutex);
	sink->manual->reading = false;
	if (sink->manual->nr_sources)
		cs_manual_resume(sink);
	else
		cs_manual_discard(sink);
	mutex_unlock(&cs_mutex);
	put_device(&sink->dev);
	return 0;
}

static const struct file_operations reader_fops = {
	.owner = THIS_MODULE,
	.open = reader_open,
	.read = reader_read,
	.release = reader_release,
};

int cs_reader_add(struct cs_device *sink)
{
	struct cs_reader *reader;
	int ret;

	if (!sink->ops->sink || cs_is_raw(sink))
		return 0;
	reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	if (!reader)
		return -ENOMEM;
	reader->sink = sink;
	reader->misc.name = dev_name(&sink->dev);
	reader->misc.minor = MISC_DYNAMIC_MINOR;
	reader->misc.fops = &reader_fops;
	ret = misc_register(&reader->misc);
	if (ret)
		kfree(reader);
	else
		sink->manual->reader = reader;
	return ret;
}

void cs_reader_remove(struct cs_device *sink)
{
	if (!sink->manual->reader)
		return;
	misc_deregister(&sink->manual->reader->misc);
	kfree(sink->manual->reader);
}
