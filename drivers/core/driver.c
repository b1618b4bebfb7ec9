// SPDX-License-Identifier: GPL-2.0-only
/* Binding a cs_driver to AMBA and platform devices. */
#include <linux/pm_runtime.h>
#include <linux/property.h>

#include "core.h"

static void put_cs_device(void *cs)
{
	put_device(&((struct cs_device *)cs)->dev);
}

struct cs_device *cs_add_sibling(struct cs_device *first, size_t size)
{
	struct cs_device *cs = cs_device_alloc(first->dev.parent, size);

	if (!cs || devm_add_action_or_reset(first->dev.parent, put_cs_device, cs))
		return NULL;
	cs->clocks = first->clocks;
	return cs;
}
EXPORT_SYMBOL_GPL(cs_add_sibling);

static int probe(struct device *dev, const struct cs_driver *driver,
		 const struct resource *registers, unsigned long variant)
{
	struct cs_device *cs = cs_device_alloc(dev, driver->size);
	int ret;

	if (!cs)
		return -ENOMEM;
	ret = devm_add_action_or_reset(dev, put_cs_device, cs) ?: cs_find_clocks(cs);
	if (ret)
		return ret;
	if (registers) {
		cs->base = devm_ioremap_resource(dev, registers);
		if (IS_ERR(cs->base))
			return PTR_ERR(cs->base);
	}
	cs->variant = variant;
	dev_set_drvdata(dev, cs);

	ret = cs_power_get(cs);
	if (ret)
		return ret;
	ret = driver->probe(cs);
	cs_power_put(cs);
	return ret;
}

static void remove(struct device *dev, const struct cs_driver *driver)
{
	struct cs_device *cs = dev_get_drvdata(dev);

	cs_unregister(cs);
	if (driver->remove) {
		driver->remove(cs);
		/* Until then it was free to register a device whose CPU came online. */
		cs_unregister(cs);
	}
}

/* No DMA may go on into the next kernel's memory. */
static void shutdown(struct device *dev)
{
	cs_unregister(dev_get_drvdata(dev));
}

static int amba_probe(struct amba_device *adev, const struct amba_id *id)
{
	int ret;

	/* The bus checks an ID's architecture only against parts of the CoreSight class. */
	if (id->data && adev->cid != CORESIGHT_CID)
		return -ENODEV;
	ret = probe(&adev->dev, container_of(adev->dev.driver, struct cs_driver, amba.drv),
		    &adev->res, adev->periphid);
	/* The bus lends a driver one power reference, and takes it back on removal. */
	if (!ret)
		pm_runtime_put(&adev->dev);
	return ret;
}

static void amba_remove(struct amba_device *adev)
{
	pm_runtime_get_noresume(&adev->dev);
	remove(&adev->dev, container_of(adev->dev.driver, struct cs_driver, amba.drv));
}

static void amba_shutdown(struct amba_device *adev)
{
	shutdown(&adev->dev);
}

static int amba_prepare(struct device *dev)
{
	return 0;
}

/* After a suspend, Linux may mark a device without any callback active, with its clock off. */
static const struct dev_pm_ops amba_pm_ops = { .prepare = amba_prepare };

static const struct cs_driver *platform_cs_driver(struct device *dev)
{
	return container_of(dev->driver, struct cs_driver, platform.driver);
}

static int platform_probe(struct platform_device *pdev)
{
	struct resource *registers = platform_get_resource(pdev, IORESOURCE_MEM, 0);
	struct device *dev = &pdev->dev;

	if (!registers && platform_cs_driver(dev)->needs_registers)
		return cs_fail(NULL, -EINVAL, "%pfw: it has no registers; add its reg or _CRS",
			       dev_fwnode(dev));
	return devm_pm_runtime_enable(dev) ?:
	       probe(dev, platform_cs_driver(dev), registers,
		     (unsigned long)device_get_match_data(dev));
}

static void platform_unbind(struct device *dev)
{
	remove(dev, platform_cs_driver(dev));
}

CS_PLATFORM_REMOVE(platform_remove, platform_unbind)

static void platform_shutdown(struct platform_device *pdev)
{
	shutdown(&pdev->dev);
}

void cs_driver_prepare(struct cs_driver *driver, struct module *owner)
{
	driver->amba.drv.name = driver->name;
	driver->amba.drv.owner = owner;
	driver->amba.drv.pm = &amba_pm_ops;
	driver->amba.id_table = driver->amba_ids;
	driver->amba.probe = amba_probe;
	driver->amba.remove = amba_remove;
	driver->amba.shutdown = amba_shutdown;

	driver->platform.driver.name = driver->name;
	driver->platform.driver.of_match_table = driver->of_ids;
	driver->platform.driver.acpi_match_table = driver->acpi_ids;
	driver->platform.probe = platform_probe;
	driver->platform.remove = platform_remove;
	driver->platform.shutdown = platform_shutdown;
}
EXPORT_SYMBOL_GPL(cs_driver_prepare);

void cs_driver_unregister(struct cs_driver *driver)
{
	if (driver->of_ids || driver->acpi_ids)
		platform_driver_unregister(&driver->platform);
	if (driver->amba_ids)
		amba_driver_unregister(&driver->amba);
}
EXPORT_SYMBOL_GPL(cs_driver_unregister);
