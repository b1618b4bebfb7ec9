/* SPDX-License-Identifier: GPL-2.0-only */
/* An STM's packets, joined into the messages that software wrote. */
#ifndef PERF_CS_MESSAGES_H
#define PERF_CS_MESSAGES_H

#include <opencsd/trc_gen_elem_types.h>

#include "decode/flow.h"

/* A write() is at most a page; SyS-T adds its header. Longer messages are cut into several. */
#define MESSAGE_MAX 4160

enum message_end { END_NONE, END_FLAG, END_MARK, END_TRIGGER, END_LOST };

struct message {
	u16 master, channel;	/* of its first packet */
	u8 word_size;		/* of all its packets, or 1 if they differ */
	u8 end;			/* an enum message_end */
	DECLARE_VEC(u8) bytes;

	u16 last_master;
	size_t event;		/* its place in the flow */
};

struct joiner *joiner_new(void);
/* Brackets each stretch of packets. A message lasts until its flow is cleared and used again. */
void joiner_begin(struct joiner *joiner, struct flow *flow);
void joiner_end(struct joiner *joiner, struct flow *flow);
void joiner_add(struct joiner *joiner, const ocsd_generic_trace_elem *packet, struct flow *flow);
/* Ends every open message, because the trace does. */
void joiner_break(struct joiner *joiner);
void joiner_free(struct joiner *joiner);

/* message-text.c: each result lasts until the function's next call. */
const char *describe_message(const struct message *message);
/* Its bytes in hexadecimal, as they were in memory. */
const char *message_hex(const struct message *message);

#endif
