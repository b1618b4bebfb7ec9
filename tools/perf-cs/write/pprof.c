// SPDX-License-Identifier: GPL-2.0-only
/* pprof's gzipped profile.proto. Each function is its own location. */
#include <unistd.h>
#include <zlib.h>

#include "analysis/profile.h"
#include "write/protobuf.h"

enum { PROFILE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION };
enum { PROFILE_STRING = 6 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

#define ONLY_MAPPING 1

struct pprof {
	gzFile file;
	u64 strings;
	DECLARE_VEC(u8) buffer;
};

static u8 *start(struct pprof *pprof, u32 field, size_t fields)
{
	vec_reserve(&pprof->buffer, (fields + 2) * PB_FIELD_MAX);
	return pb_open(pprof->buffer.at, field);
}

static void finish(struct pprof *pprof, u8 *body, u8 *end)
{
	if (!gzwrite(pprof->file, pprof->buffer.at, pb_close(body, end) - pprof->buffer.at))
		die("cannot write the profile: %m");
}

static u64 add_string(struct pprof *pprof, const char *text)
{
	u8 *body = start(pprof, PROFILE_STRING, strlen(text));

	finish(pprof, body, mempcpy(body, text, strlen(text)));
	return pprof->strings++;
}

static void add_pair(struct pprof *pprof, u32 field, u32 first, u64 a, u32 second, u64 b)
{
	u8 *body = start(pprof, field, 2);

	finish(pprof, body, pb_number(pb_number(body, first, a), second, b));
}

static void add_function(struct pprof *pprof, const struct node *node)
{
	struct function *function = node->function;
	struct source_line source = { function->image->name };
	u64 name = add_string(pprof, function_name(function)), file;
	u8 *body, *end, *line;

	image_line(function->image, function->start, &source);
	file = add_string(pprof, source.file);
	body = start(pprof, PROFILE_FUNCTION, 3);
	end = pb_number(pb_number(body, FUNCTION_ID, node->function_number), FUNCTION_NAME, name);
	finish(pprof, body, pb_number(end, FUNCTION_FILE, file));

	body = start(pprof, PROFILE_LOCATION, 5);
	end = pb_number(body, LOCATION_ID, node->function_number);
	line = pb_open(pb_number(end, LOCATION_MAPPING, ONLY_MAPPING), LOCATION_LINE);
	end = pb_number(line, LINE_FUNCTION, node->function_number);
	finish(pprof, body, pb_close(line, pb_number(end, LINE_NUMBER, source.line)));
}

static void add_sample(struct pprof *pprof, const struct node *nodes, const struct node *leaf)
{
	u8 *body, *list, *end;
	size_t depth = 0;

	for (const struct node *node = leaf; node != nodes; node = &nodes[node->parent])
		depth++;
	body = start(pprof, PROFILE_SAMPLE, depth + 3);
	list = pb_open(body, SAMPLE_LOCATIONS);
	end = list;
	for (const struct node *node = leaf; node != nodes; node = &nodes[node->parent])
		end = pb_varint(end, node->function_number);
	end = pb_number(pb_close(list, end), SAMPLE_VALUE, leaf->calls);
	finish(pprof, body, pb_number(end, SAMPLE_VALUE, leaf->self));
}

void write_pprof(const struct profile *profile, FILE *out)
{
	struct pprof pprof = { gzdopen(dup(fileno(out)), "wb") };
	u32 functions = 0;
	u64 count;

	if (!pprof.file)
		die("cannot write the profile: %m");
	add_string(&pprof, "");
	count = add_string(&pprof, "count");
	/* pprof shows the last type unless it is told otherwise. */
	add_pair(&pprof, PROFILE_TYPE, TYPE_NAME, add_string(&pprof, "calls"), TYPE_UNIT,
		 count);
	add_pair(&pprof, PROFILE_TYPE, TYPE_NAME, add_string(&pprof, "instructions"),
		 TYPE_UNIT, count);
	add_pair(&pprof, PROFILE_MAPPING, MAPPING_ID, ONLY_MAPPING, MAPPING_HAS_FUNCTIONS, true);
	vec_for_each(node, &profile->nodes) {
		if (node->function_number > functions) {
			functions = node->function_number;
			add_function(&pprof, node);
		}
		if (node->function)
			add_sample(&pprof, profile->nodes.at, node);
	}
	if (gzclose(pprof.file) != Z_OK)
		die("cannot write the profile: %m");
	free(pprof.buffer.at);
}
