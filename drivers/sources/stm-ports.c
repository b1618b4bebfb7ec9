// SPDX-License-Identifier: GPL-2.0-only
/*
 * The STM's stimulus ports, as channels of Linux's stm class, which gives them
 * to programs through /dev/stmN and to the kernel's own sources.
 */
#include <linux/coresight-stm.h>
#include <linux/mm.h>
#include <linux/of_address.h>
#include <linux/property.h>

#include "stm.h"

/* The bus decides the master of each packet, so the class gets one to hand out. */
#define MASTER 1

static notrace struct cs_stm *to_stm(struct stm_data *class)
{
	return container_of(class, struct cs_stm, class);
}

/* Returns how many bytes fitted in one packet. Their first is the packet's lowest. */
static notrace unsigned int write_data(void __iomem *to, const u8 *bytes, unsigned int size)
{
	__le64 word = 0;

	size = rounddown_pow_of_two(size);
	memcpy(&word, bytes, size);
	switch (size) {
	case 1:
		writeb_relaxed(le64_to_cpu(word), to);
		break;
	case 2:
		writew_relaxed(le64_to_cpu(word), to);
		break;
	case 4:
		writel_relaxed(le64_to_cpu(word), to);
		break;
#ifdef CONFIG_64BIT
	case 8:
		writeq_relaxed(le64_to_cpu(word), to);
		break;
#endif
	}
	return size;
}

/* The function tracer calls this, from any context. */
static notrace ssize_t send_packet(struct stm_data *class, unsigned int master,
				   unsigned int channel, unsigned int type, unsigned int flags,
				   unsigned int size, const unsigned char *payload)
{
	struct cs_stm *stm = to_stm(class);
	void __iomem *port;
	ssize_t ret = 0;

	if (channel >= class->sw_nchannels)
		return -EINVAL;
	port = stm->ports + channel * STM_PORT_SIZE;
	port += flags & STP_PACKET_TIMESTAMPED ? 0 : STM_UNTIMED;
	port += test_bit(channel, stm->lossy) ? STM_LOSSY : 0;

	preempt_disable_notrace();
	if (!READ_ONCE(stm->running))
		ret = -EACCES;
	else if (type == STP_PACKET_FLAG || type == STP_PACKET_TRIG)
		writeb_relaxed(0, port + (type == STP_PACKET_FLAG ? STM_FLAG : STM_TRIGGER));
	else if (type != STP_PACKET_DATA)
		ret = -ENOTSUPP;
	else if (size)
		ret = write_data(port + (flags & STP_PACKET_MARKED ? STM_DATA : STM_UNMARKED),
				 payload, min(size, stm->widest));
	preempt_enable_notrace();
	return ret;
}

static int link_writer(struct stm_data *class, unsigned int master, unsigned int channel)
{
	struct cs_stm *stm = to_stm(class);
	int ret = 0;

	mutex_lock(&cs_mutex);
	if (!stm->running) {
		ret = cs_manual_start(&stm->cs);
		stm->on_demand = !ret;
	}
	__assign_bit(channel, stm->writers, !ret);
	mutex_unlock(&cs_mutex);
	return ret;
}

/* The class calls this whenever a file closes, even one that never linked or had a channel. */
static void unlink_writer(struct stm_data *class, unsigned int master, unsigned int channel)
{
	struct cs_stm *stm = to_stm(class);

	if (master != MASTER)
		return;
	clear_bit(channel, stm->lossy);
	mutex_lock(&cs_mutex);
	__clear_bit(channel, stm->writers);
	if (stm->on_demand && bitmap_empty(stm->writers, STM_MAX_PORTS))
		cs_manual_stop(&stm->cs);
	if (__test_and_clear_bit(channel, stm->powered))
		cs_power_put(&stm->cs);
	mutex_unlock(&cs_mutex);
}

/* Nothing can stop a program from writing to its mapping, so that must never hang the bus. */
static phys_addr_t map_address(struct stm_data *class, unsigned int master, unsigned int channel,
			       unsigned int nr_channels)
{
	struct cs_stm *stm = to_stm(class);
	phys_addr_t address = stm->ports_address + channel * STM_PORT_SIZE;

	if (offset_in_page(address) || offset_in_page(nr_channels * STM_PORT_SIZE)) {
		cs_fail(&stm->cs, 0, "mmap() needs a whole page of ports; ask for a width of %lu",
			PAGE_SIZE / STM_PORT_SIZE);
		return 0;
	}
	mutex_lock(&cs_mutex);
	if (test_bit(channel, stm->powered) || !cs_power_get(&stm->cs))
		__set_bit(channel, stm->powered);
	else
		address = 0;
	mutex_unlock(&cs_mutex);
	return address;
}

/* write() uses only a file's first channel. */
static long set_options(struct stm_data *class, unsigned int master, unsigned int channel,
			unsigned int nr_channels, unsigned long option)
{
	struct cs_stm *stm = to_stm(class);

	if (!nr_channels)
		return cs_fail(&stm->cs, -EINVAL,
			       "the file has no channel yet; use STP_POLICY_ID_SET first");
	if (option != STM_OPTION_GUARANTEED && option != STM_OPTION_INVARIANT)
		return cs_fail(&stm->cs, -EINVAL,
			       "there is no option %lu; use STM_OPTION_GUARANTEED or STM_OPTION_INVARIANT",
			       option);
	assign_bit(channel, stm->lossy, option == STM_OPTION_INVARIANT);
	return 0;
}

/* A device tree names the area. With ACPI it comes second. */
static bool find_ports(struct device *dev, struct resource *area)
{
	struct resource *second;
	int index;

	if (dev_of_node(dev)) {
		index = device_property_match_string(dev, "reg-names", "stm-stimulus-base");
		return index >= 0 && !of_address_to_resource(dev_of_node(dev), index, area);
	}
	second = dev_is_platform(dev) ?
		 platform_get_resource(to_platform_device(dev), IORESOURCE_MEM, 1) : NULL;
	if (second)
		*area = *second;
	return second;
}

int cs_stm_map_ports(struct cs_stm *stm, unsigned int nr_ports)
{
	struct device *dev = stm->cs.dev.parent;
	struct resource area;

	if (!find_ports(dev, &area) || resource_size(&area) < STM_PORT_SIZE)
		return cs_fail(&stm->cs, -EINVAL,
			       "it has no stimulus area; add a second reg, named stm-stimulus-base");
	stm->ports = devm_ioremap_resource(dev, &area);
	stm->ports_address = area.start;
	stm->class.sw_nchannels = min_t(resource_size_t, min_t(u32, nr_ports, STM_MAX_PORTS),
					resource_size(&area) / STM_PORT_SIZE);
	return PTR_ERR_OR_ZERO(stm->ports);
}

int cs_stm_offer_ports(struct cs_stm *stm)
{
	struct stm_data *class = &stm->class;

	class->name = dev_name(&stm->cs.dev);
	class->sw_start = MASTER;
	class->sw_end = MASTER;
	class->sw_mmiosz = STM_PORT_SIZE;
	class->hw_override = true;
	class->packet = send_packet;
	class->link = link_writer;
	class->unlink = unlink_writer;
	class->mmio_addr = map_address;
	class->set_options = set_options;
	return stm_register_device(stm->cs.dev.parent, class, THIS_MODULE);
}
