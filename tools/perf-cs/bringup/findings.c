// SPDX-License-Identifier: GPL-2.0-only
/* Collecting what doctor has to say, and printing it. */
#include <stdarg.h>

#include "bringup/doctor.h"

#define MAX_FINDINGS	1000
#define NAMES_SHOWN	4

#define FORMATTED(format) ({			\
	va_list args;				\
	char *text;				\
	va_start(args, format);			\
	text = xvasprintf(format, args);	\
	va_end(args);				\
	text;					\
})

static DECLARE_VEC(struct finding *) findings;
static struct strings passes, remarks;

void also_at(struct finding *finding, const struct device *device)
{
	for_each_in(name, &finding->names)
		if (name == device->name)
			return;
	vec_push(&finding->names, device->name);
	vec_push(&finding->nodes, device->node->path);
}

static struct finding *add(const char *id, struct device *device, const char *summary)
{
	struct finding *finding = xcalloc(1, sizeof(*finding));

	*finding = (struct finding){ id, summary, .evidence = "", .fix = "", .lines = "" };
	if (device)
		also_at(finding, device);
	vec_push(&findings, finding);
	return finding;
}

struct finding *find(const char *id, struct device *device, const char *format, ...)
{
	return add(id, device, FORMATTED(format));
}

void evidence(struct finding *finding, const char *format, ...)
{
	finding->evidence = FORMATTED(format);
}

void fix(struct finding *finding, const char *format, ...)
{
	finding->fix = FORMATTED(format);
}

/* In an overlay, a path would be looked up in the base tree. */
char *reference_to(const struct node *node)
{
	if (node->tree->overlay && node->label)
		return xstrdup(node->label);
	return concat("{", node->path, "}", NULL);
}

void fix_node(struct finding *finding, const struct node *node, const char *format, ...)
{
	char *body = FORMATTED(format), *reference = reference_to(node);

	finding->lines = xasprintf("&%s {\n\t%s\n};\n", reference, body);
	free(reference);
	free(body);
}

struct finding *find_refusal(const char *id, struct device *device, const char *line)
{
	const char *advice = strstr(line, "; ");
	struct finding *finding = find(id, device, "%.*s",
				       (int)(advice ? (size_t)(advice - line) : strlen(line)), line);

	fix(finding, "%s", advice ? advice + 2 : "see the kernel's log");
	return finding;
}

void passed(const char *format, ...)
{
	vec_push(&passes, FORMATTED(format));
}

void remark(const char *format, ...)
{
	char *line = FORMATTED(format);

	for (size_t i = 0; i < MIN(remarks.count, MAX_FINDINGS); i++)
		if (!strcmp(remarks.at[i], line))
			return free(line);
	vec_push(&remarks, line);
}

size_t count_findings(void)
{
	return findings.count;
}

static bool absorb(struct finding *first, const struct finding *next)
{
	if (strcmp(first->summary, next->summary) != 0 || strcmp(first->fix, next->fix) != 0 ||
	    strcmp(first->evidence, next->evidence) != 0 || next->names.count != 1)
		return false;
	first->lines = concat(first->lines, next->lines, NULL);
	for_each_in(name, &first->names)
		if (name == next->names.at[0])
			return true;
	vec_push(&first->names, next->names.at[0]);
	vec_push(&first->nodes, next->nodes.at[0]);
	return true;
}

static void merge(void)
{
	size_t kept = 0;

	if (findings.count > MAX_FINDINGS)
		remark("only the first %d of %zu findings are shown", MAX_FINDINGS, findings.count);
	for (size_t i = 0; i < MIN(findings.count, MAX_FINDINGS); i++) {
		size_t j = 0;

		while (j < kept && !absorb(findings.at[j], findings.at[i]))
			j++;
		if (j == kept)
			findings.at[kept++] = findings.at[i];
	}
	findings.count = kept;
}

static void print_list(const struct strings *list)
{
	for (size_t i = 0; i < MIN(list->count, NAMES_SHOWN); i++)
		printf("%s%s", i ? ", " : "", list->at[i]);
	if (list->count > NAMES_SHOWN)
		printf(" and %zu more", list->count - NAMES_SHOWN);
}

static void print_finding(const struct finding *finding)
{
	fputs("FAIL  ", stdout);
	print_list(&finding->names);
	printf("%s%s\n", finding->names.count ? ": " : "", finding->summary);
	if (finding->nodes.count) {
		fputs("      node: ", stdout);
		print_list(&finding->nodes);
		putchar('\n');
	}
	printf("      evidence: %s\n      fix: %s\n", finding->evidence, finding->fix);
	for (const char *line = finding->lines; *line; line = strchr(line, '\n') + 1)
		printf("\t%.*s\n", (int)strcspn(line, "\n"), line);
}

static json_t *strings_as_json(const struct strings *strings)
{
	json_t *list = json_array();

	for_each_in(string, strings)
		json_array_append_new(list, json_string(string));
	return list;
}

static json_t *finding_as_json(const struct finding *finding)
{
	return json_pack("{s:s,s:o,s:o,s:s,s:s,s:s,s:s?}", "id", finding->id,
			 "devices", strings_as_json(&finding->names),
			 "nodes", strings_as_json(&finding->nodes), "summary", finding->summary,
			 "evidence", finding->evidence, "fix", finding->fix,
			 "dts", *finding->lines ? finding->lines : NULL);
}

void print_findings(bool json)
{
	merge();
	if (json) {
		json_t *list = json_array();

		for_each_in(finding, &findings)
			json_array_append_new(list, finding_as_json(finding));
		print_json_result(json_pack("{s:b,s:o,s:o,s:o}", "healthy", !findings.count,
					    "passed", strings_as_json(&passes),
					    "notes", strings_as_json(&remarks), "findings", list));
		return;
	}
	for_each_in(line, &passes)
		printf("ok    %s\n", line);
	for_each_in(line, &remarks)
		printf("note  %s\n", line);
	for_each_in(finding, &findings)
		print_finding(finding);
	if (findings.count)
		printf("%zu finding%s.\n", findings.count, plural(findings.count));
	else
		puts("No findings.");
}
