// SPDX-License-Identifier: GPL-2.0-only
/* Why the writes of an ETR do not reach its buffer. */
#include <unistd.h>

#include "bringup/doctor.h"

#define INTERRUPT_US	20000
#define GFSR_UNKNOWN_STREAM BIT(1)

static u64 number_after(const char *text, const char *name)
{
	const char *at = strstr(text, name);

	return at ? strtoull(at + strlen(name), NULL, 16) : 0;
}

static bool unknown_stream(struct device *etr)
{
	char *fault = logged_after("GFSR ", true), *reference;
	const struct node *smmu = node_follow(etr->node, "iommus");
	bool unknown = fault && number_after(fault, "") & GFSR_UNKNOWN_STREAM;
	u32 id = unknown ? bits(number_after(fault, "GFSYNR1 "), 15, 0) : 0;
	struct finding *finding;

	free(fault);
	if (!unknown)
		return false;
	finding = find("stream-id", etr, "the SMMU blocks its writes, as the tree %s",
		       smmu ? "gives it the wrong stream ID" : "gives it no stream ID");
	evidence(finding, "the sink saw a bus error, and the SMMU logged the unknown stream ID %#x", id);
	fix(finding, "name the SMMU and %#x in its iommus", id);
	if (smmu) {
		reference = reference_to(smmu);
		fix_node(finding, etr->node, "iommus = <&%s %#x%s>;", reference, id,
			 node_cell(smmu, "#iommu-cells", 1) > 1 ? " 0" : "");
		free(reference);
	}
	return true;
}

static bool too_few_bits(const struct trial *trial)
{
	struct finding *finding;
	struct trial low;

	if (trial->address <= UINT32_MAX)
		return false;
	low = run_trial(trial->route, "low");
	free(low.said);
	if (low.verdict != ARRIVED && low.verdict != SILENT)
		return false;
	finding = find("address-bits", trial_sink(trial), "it has too few address bits for this memory");
	evidence(finding, "its writes fail at %#" PRIx64 " and succeed at %#" PRIx64, trial->address,
		 low.address);
	fix(finding, "move its node into a \"simple-bus\" of its own, with two cells for addresses and sizes, an empty ranges, and dma-ranges = <0 0 0 0 1 0>");
	return true;
}

static bool smmu_fault(struct device *etr)
{
	char *fault = logged_after("Unhandled context fault: ", true);
	struct finding *finding;

	if (!fault)
		fault = logged_after("arm-smmu-v3 ", true);
	if (!fault)
		return false;
	finding = find("smmu-fault", etr, "the SMMU refuses to translate its writes");
	evidence(finding, "the SMMU logged: %s", fault);
	fix(finding, "check that the stream ID in its iommus is its own and no other device's; iommu.passthrough=1 shows whether translation is the cause");
	free(fault);
	return true;
}

void explain_memory_fault(const struct trial *trial)
{
	struct device *etr = trial_sink(trial);
	bool translated = etr->bus_path && file_exists("%s/iommu_group", etr->bus_path);
	struct finding *finding;

	etr->blamed = true;
	usleep(INTERRUPT_US);
	if (unknown_stream(etr) || too_few_bits(trial) || smmu_fault(etr))
		return;
	finding = find("bus-error", etr, "its writes do not reach memory");
	if (trial->verdict == BUS_ERROR)
		evidence(finding, "it reports a bus error at %#" PRIx64 ", and no SMMU logged a fault",
			 trial->address);
	else
		evidence(finding, "it wrote %s to %#" PRIx64 ", but the buffer there is untouched",
			 in_bytes(trial->stored), trial->address);
	fix(finding, "check %s, its bus's dma-ranges, and that no firewall keeps it from this memory",
	    translated ? "the stream ID in its iommus" : "whether it needs iommus");
}
