// SPDX-License-Identifier: GPL-2.0-only
/* Taken branches, and executed ranges. */
#include "commands/script.h"

#define ADDRESS_DIGITS 12

/* The two ends of a block, in words. */
struct ends {
	char *first, *last;
	u32 first_size, last_size;
	bool wanted;
};

/* A thread's last taken branch, until its target shows. */
struct open_branch {
	u32 range;
	u64 bias;
	bool in_symbol;
};

static struct ends *all_ends;

static const struct ends *ends_of(u32 range)
{
	struct ends *ends = &all_ends[range / 2];
	const struct block *block = range_block(range);

	if (unlikely(!ends->first)) {
		ends->first = describe_address(block->image, block->start);
		ends->last = describe_address(block->image, block_last(block));
		ends->first_size = strlen(ends->first);
		ends->last_size = strlen(ends->last);
		ends->wanted = script_wants(image_function(block->image, block->start, NULL));
	}
	return ends;
}

static void print_branch(const struct moment *moment, struct open_branch *branch, u64 to,
			 const struct ends *target)
{
	static const char kinds[][8] = {
		[BLOCK_JUMP] = "jump", [BLOCK_CALL] = "call", [BLOCK_INDIRECT_JUMP] = "jump",
		[BLOCK_INDIRECT_CALL] = "call", [BLOCK_RETURN] = "return",
		[BLOCK_EXCEPTION_RETURN] = "eret",
	};
	const struct block *block = range_block(branch->range);
	const struct ends *source = ends_of(branch->range);
	u64 from = block_last(block) + branch->bias;
	char *out;

	branch->range = 0;
	if (!(source->wanted || target->wanted) || !in_period(moment->time))
		return;
	if (session.json) {
		script_json(moment, "branch",
			    json_pack("{s:s,s:o,s:s,s:o,s:s}", "kind", kinds[block->kind],
				      "from", json_address(from), "from_symbol", source->last,
				      "to", json_address(to), "to_symbol", target->first));
		return;
	}
	out = script_line(moment);
	memset(stpcpy(out, kinds[block->kind]), ' ', sizeof(kinds[0]));
	out = put_hex(out + sizeof(kinds[0]) - 1, from, ADDRESS_DIGITS);
	*out++ = ' ';
	out = put_hex(stpcpy(mempcpy(out, source->last, source->last_size), " => "), to,
		      ADDRESS_DIGITS);
	*out++ = ' ';
	line_end(mempcpy(out, target->first, target->first_size));
}

static struct open_branch *branch_of(struct task *task)
{
	if (unlikely(!task->user))
		task->user = xcalloc(1, sizeof(struct open_branch));
	return task->user;
}

static void take_branches(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			  size_t count)
{
	struct open_branch *branch = branch_of(cursor->task);
	u64 instructions = 0;

	for (size_t i = 0; i < count; i++) {
		const struct block *block = range_block(ranges[i]);

		if (branch->range) {
			struct moment moment = moment_at(cursor, instructions);

			print_branch(&moment, branch, block->start + cursor->bias, ends_of(ranges[i]));
		}
		instructions += block->instructions;
		if (range_branches(ranges[i]))
			*branch = (struct open_branch){ ranges[i], cursor->bias };
	}
	branch->in_symbol = ends_of(ranges[count - 1])->wanted;
}

/* An exception or missing code may come before a branch's target runs, and still shows it. */
static void take_branch_event(struct sink *sink, const struct cursor *cursor,
			      const struct event *event)
{
	struct open_branch *branch = branch_of(cursor->task);
	struct moment moment = moment_at(cursor, 0);

	if (branch->range && (event->type == EVENT_EXCEPTION || event->type == EVENT_NO_CODE) &&
	    event->value) {
		struct ends target = { describe_address(event->image, event->address) };

		target.first_size = strlen(target.first);
		target.wanted = script_wants(image_function(event->image, event->address, NULL));
		print_branch(&moment, branch, event->value, &target);
		free(target.first);
	}
	if (event->type != EVENT_MARK)
		branch->range = 0;
	script_event(cursor, event, 0, branch->in_symbol || !script_has_symbols());
}

void script_branches(void)
{
	static struct sink sink = { take_branches, take_branch_event, true, true };

	all_ends = sparse_alloc(MAX_BLOCKS * sizeof(*all_ends));
	session_decode(&sink);
}

static void print_range(const struct cursor *cursor, const struct block *block, u64 instructions)
{
	u64 start = block->start + cursor->bias, end = start + block->size;
	struct moment moment;
	char *out;

	if (session.json) {
		moment = moment_at(cursor, instructions);
		script_json(&moment, "range",
			    json_pack("{s:i,s:o,s:o,s:i}", "trace_id", cursor->unit->trace_id,
				      "start", json_address(start), "end", json_address(end),
				      "instructions", block->instructions));
		return;
	}
	out = put_hex(line_start(), cursor->unit->trace_id, 2);
	*out++ = ' ';
	out = put_hex(out, start, 0);
	*out++ = ' ';
	line_end(put_hex(out, end, 0));
}

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
	bool all = !script_has_symbols();
	u64 instructions = 0;

	for (size_t i = 0; i < count; i++) {
		const struct block *block = range_block(ranges[i]);

		if ((all || ends_of(ranges[i])->wanted) && in_period(cursor_time(cursor, instructions)))
			print_range(cursor, block, instructions);
		instructions += block->instructions;
	}
}

static void take_range_event(struct sink *sink, const struct cursor *cursor,
			     const struct event *event)
{
	if (session.json)
		script_event(cursor, event, 0, !script_has_symbols());
}

void script_ranges(void)
{
	static struct sink sink = { take_ranges, take_range_event, .wants_addresses = true };

	sink.wants_time = session.json || script_period.start || script_period.end != UINT64_MAX;
	all_ends = sparse_alloc(MAX_BLOCKS * sizeof(*all_ends));
	session_decode(&sink);
}
