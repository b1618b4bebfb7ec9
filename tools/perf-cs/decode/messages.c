// SPDX-License-Identifier: GPL-2.0-only
/*
 * A message is the data on one channel up to a flag or a marked packet, or up
 * to the next timestamped data. It stands in the flow where it began.
 *
 * The master is the core that wrote a packet, and Linux may move a writer to
 * another core halfway. So data that no message of its own master awaits goes
 * to one on the same channel.
 */
#include "decode/messages.h"

#define MAX_OPEN	256
#define CHANNELS	BIT(16)

struct joiner {
	DECLARE_VEC(struct message *) open;	/* oldest first */
	DECLARE_VEC(struct message *) closed;
	bool framed[CHANNELS];			/* its writer ends its messages */
};

struct joiner *joiner_new(void)
{
	return xcalloc(1, sizeof(struct joiner));
}

static void place(struct message *message, struct flow *flow)
{
	message->event = flow->events.count;
	flow_add(flow, EVENT_SOFTWARE)->message = message;
}

static void close_message(struct joiner *joiner, size_t index, enum message_end end)
{
	struct message **at = &joiner->open.at[index];

	(*at)->end = end;
	vec_push(&joiner->closed, *at);
	memmove(at, at + 1, (--joiner->open.count - index) * sizeof(struct message *));
}

/* Returns its index among the open ones. */
static size_t open_message(struct joiner *joiner, const ocsd_swt_info_t *info, struct flow *flow)
{
	struct message *message = xcalloc(1, sizeof(*message));

	if (joiner->open.count == MAX_OPEN)
		close_message(joiner, 0, END_NONE);
	message->master = info->swt_master_id;
	message->last_master = info->swt_master_id;
	message->channel = info->swt_channel_id;
	place(message, flow);
	vec_push(&joiner->open, message);
	return joiner->open.count - 1;
}

static ssize_t find_open(const struct joiner *joiner, const ocsd_swt_info_t *info, bool any_master)
{
	ssize_t found = -1;

	for (size_t i = 0; i < joiner->open.count; i++) {
		if (joiner->open.at[i]->channel != info->swt_channel_id)
			continue;
		if (joiner->open.at[i]->last_master == info->swt_master_id)
			return i;
		if (any_master)
			found = i;
	}
	return found;
}

static void append(struct message *message, const void *data, size_t size)
{
	message->word_size = !message->bytes.count || message->word_size == size ? size : 1;
	vec_reserve(&message->bytes, message->bytes.count + size);
	memcpy(message->bytes.at + message->bytes.count, data, size);
	message->bytes.count += size;
}

static void add_data(struct joiner *joiner, const ocsd_generic_trace_elem *packet,
		     struct flow *flow)
{
	const ocsd_swt_info_t *info = &packet->sw_trace_info;
	size_t size = MIN(howmany(info->swt_payload_pkt_bitsize, 8), sizeof(u64));
	bool starts = size && info->swt_has_timestamp && !info->swt_marker_packet;
	ssize_t index = find_open(joiner, info, !size || !info->swt_has_timestamp);

	if (index >= 0 && (starts || joiner->open.at[index]->bytes.count + size > MESSAGE_MAX)) {
		close_message(joiner, index, END_NONE);
		index = -1;
	}
	if (index < 0)
		index = (ssize_t)open_message(joiner, info, flow);
	joiner->open.at[index]->last_master = info->swt_master_id;
	if (size)
		append(joiner->open.at[index], packet->ptr_extended_data, size);
	if (info->swt_marker_packet) {
		joiner->framed[info->swt_channel_id] |= !size || joiner->open.at[index]->bytes.count > size;
		close_message(joiner, index, size ? END_MARK : END_FLAG);
	}
}

void joiner_add(struct joiner *joiner, const ocsd_generic_trace_elem *packet, struct flow *flow)
{
	const ocsd_swt_info_t *info = &packet->sw_trace_info;

	if (info->swt_has_timestamp)
		flow_add(flow, EVENT_TIME)->value = packet->timestamp;
	if (info->swt_master_err || info->swt_global_err) {
		joiner_break(joiner);
		flow_add(flow, EVENT_GAP)->number = GAP_DROPPED;
	} else if (info->swt_trigger_event) {
		close_message(joiner, open_message(joiner, info, flow), END_TRIGGER);
	} else if (!info->swt_frequency &&
		   (info->swt_payload_pkt_bitsize || info->swt_marker_packet)) {
		add_data(joiner, packet, flow);
	}
}

void joiner_break(struct joiner *joiner)
{
	while (joiner->open.count)
		close_message(joiner, 0,
			      joiner->framed[joiner->open.at[0]->channel] ? END_LOST : END_NONE);
}

static void free_closed(struct joiner *joiner)
{
	vec_for_each(message, &joiner->closed) {
		free((*message)->bytes.at);
		free(*message);
	}
	joiner->closed.count = 0;
}

void joiner_begin(struct joiner *joiner, struct flow *flow)
{
	if (!flow->events.count)
		free_closed(joiner);
	vec_for_each(message, &joiner->open)
		place(*message, flow);
}

/* A message whose end is sure to come moves on to the next stretch. */
void joiner_end(struct joiner *joiner, struct flow *flow)
{
	for (size_t i = joiner->open.count; i--;) {
		const struct message *message = joiner->open.at[i];

		if (joiner->framed[message->channel])
			flow->events.at[message->event].message = NULL;
		else
			close_message(joiner, i, END_NONE);
	}
}

void joiner_free(struct joiner *joiner)
{
	if (!joiner)
		return;
	joiner_break(joiner);
	free_closed(joiner);
	free(joiner->open.at);
	free(joiner->closed.at);
	free(joiner);
}
