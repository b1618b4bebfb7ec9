// SPDX-License-Identifier: GPL-2.0-only
/* Having the drivers send trace down one path, and judging what the sink stored. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "bringup/doctor.h"
#include "decode/etm4.h"
#include "decode/frames.h"

#define MAX_OUTCOME	4096
#define MAX_DATA	(MAX_OUTCOME / 2)
/* A sink that got nothing may still pad out one memory word. */
#define MAX_PADDING	32
#define FIRST_ATOM	0xc0

static int trial_fd;

/* The file holds one outcome, so two doctors take turns. */
bool trials_begin(void)
{
	trial_fd = open(CORESIGHT_BUS "/trial", O_RDWR | O_CLOEXEC);
	return trial_fd >= 0 && !flock(trial_fd, LOCK_EX);
}

static bool request(const struct trial *trial, const char *option)
{
	char *text = xstrdup(trial_source(trial)->name);
	bool taken;

	for_each_in(link, &trial->route) {
		const struct wire *wire = &link->wire;
		char ports[32] = " ";

		if (wire->output != ANY_PORTS)
			snprintf(ports, sizeof(ports), " %u %u ", wire->output, wire->input);
		text = reconcat(text, text, ports, wire->to->name, NULL);
	}
	text = reconcat(text, text, " ", option, NULL);
	taken = pwrite(trial_fd, text, strlen(text), 0) >= 0;
	free(text);
	return taken;
}

static u64 field(const char *outcome, const char *name)
{
	const char *at = strstr(outcome, name);

	return at ? strtoull(at + strlen(name), NULL, 0) : 0;
}

static size_t unhex(const char *text, u8 *data)
{
	size_t size = strspn(text, "0123456789abcdef") / 2;

	for (size_t i = 0; i < size; i++)
		data[i] = strtoul((char []){ text[2 * i], text[2 * i + 1], 0 }, NULL, 16);
	return size;
}

static void find_timestamp(struct trial *trial, const u8 *at, const u8 *end)
{
	static struct input units;
	struct device *source = trial_source(trial);
	struct packet packet = { PACKET_SYNC };
	struct etm4_parser parser;

	source->unit = source->unit ?: read_sysfs_unit(&units, source->name);
	if (!source->unit)
		return;
	etm4_parser_init(&parser, source->unit);
	while (at < end && packet.type != PACKET_BAD && packet.type != PACKET_TIMESTAMP)
		at = *at >= FIRST_ATOM ? at + 1 : etm4_parse(&parser, at, &packet);
	trial->has_timestamp = packet.type == PACKET_TIMESTAMP && at <= end;
	trial->timestamp = packet.value;
}

/* Bytes of another source, or an ETMv4's bytes with no sync among them, do not count. */
static bool holds_trace(struct trial *trial, const u8 *data, size_t size, u8 id)
{
	const struct device *source = trial_source(trial);
	u8 own[MAX_DATA + ETM4_MAX_PACKET] = {};
	struct deframer deframer = {};
	const u8 *sync;

	deframer.out[id] = own;
	if (is_a(trial_sink(trial), "TRBE"))
		deframer.out[id] = mempcpy(own, data, size);
	else
		deframe(&deframer, data, size);
	if (!is_a(source, "ETMv4") && !is_a(source, "ETE"))
		return deframer.out[id] != own;
	sync = find_sync(own, deframer.out[id]);
	if (sync)
		find_timestamp(trial, sync + ETM4_SYNC_SIZE, deframer.out[id]);
	return sync;
}

static enum verdict judge(struct trial *trial, const char *outcome, const char *hex)
{
	static const u8 zeros[MAX_DATA];
	int sink_error = field(outcome, "sink_error=");
	u8 data[MAX_DATA];
	size_t size = unhex(hex, data);

	if (trial->error)
		return trial->error == ERANGE ? NO_SUCH_PORT : REFUSED;
	if (sink_error)
		return sink_error == EIO ? BUS_ERROR : STUCK;
	if (holds_trace(trial, data, size, field(outcome, "id=") % TRACE_IDS))
		return ARRIVED;
	if (in_memory(trial_sink(trial)) && size > MAX_PADDING && !memcmp(data, zeros, size))
		return WRITES_LOST;
	return field(outcome, "spoke=") ? SILENT : MUTE;
}

struct trial run_trial(struct links route, const char *option)
{
	struct trial trial = { route };
	char outcome[MAX_OUTCOME + 1] = {}, *rest = outcome, *hex;

	if (!request(&trial, option) || pread(trial_fd, outcome, MAX_OUTCOME, 0) < 0) {
		trial.verdict = REFUSED;
		trial.error = errno;
		trial.said = xstrdup("");
		return trial;
	}
	strsep(&rest, "\n");
	hex = strsep(&rest, "\n");
	trial.said = xstrdup(rest ?: "");
	trial.error = field(outcome, "error=");
	trial.address = field(outcome, "address=");
	trial.stored = field(outcome, "stored=");
	trial.verdict = judge(&trial, outcome, hex ?: "");
	return trial;
}
