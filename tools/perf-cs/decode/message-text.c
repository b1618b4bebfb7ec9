// SPDX-License-Identifier: GPL-2.0-only
/* What an STM message says: text, an ftrace record, or else its numbers. */
#include <jansson.h>

#include "decode/messages.h"

/* The header of a SyS-T string with a GUID, as Linux sends it, and its optional fields. */
#define SYST_STRING		0x01800042
#define SYST_HAS_LENGTH		BIT(9)
#define SYST_HAS_TIME		BIT(11)
#define SYST_HEADER_SIZE	20

/* An ftrace record has its type at 0, the thread at 4 and a kernel address at 8. */
#define FTRACE_FUNCTION		1
#define FTRACE_PRINT		5
#define FTRACE_BODY		16

/* Returns NULL unless the bytes are text. Its final newline and zeros are left out. */
static char *put_text(char *out, const u8 *bytes, size_t size)
{
	static const char plain[] = "\n\r\t\"\\", escaped[] = "nrt\"\\";
	json_t *valid;

	while (size > 1 && !bytes[size - 1])
		size--;
	valid = json_stringn((const char *)bytes, size);
	if (!valid)
		return NULL;
	json_decref(valid);
	size -= size && bytes[size - 1] == '\n';
	*out++ = '"';
	for (size_t i = 0; i < size; i++) {
		const char *special = bytes[i] ? strchr(plain, bytes[i]) : NULL;

		/* 0xc2 and 0x80 to 0x9f are the UTF-8 of a second set of control characters. */
		if (!special && (bytes[i] < ' ' || bytes[i] == 0x7f ||
				 (bytes[i] == 0xc2 && bytes[i + 1] < 0xa0)))
			return NULL;
		if (special)
			*out++ = '\\';
		*out++ = special ? escaped[special - plain] : (char)bytes[i];
	}
	return stpcpy(out, "\"");
}

static char *put_ftrace(char *out, const u8 *bytes, size_t size)
{
	if (size <= FTRACE_BODY || le16(bytes + 14) != UINT16_MAX)
		return NULL;
	out += sprintf(out, "ftrace, thread %u: ", le32(bytes + 4));
	if (le16(bytes) == FTRACE_FUNCTION && size == FTRACE_BODY + sizeof(u64))
		return out + sprintf(out, "0x%" PRIx64 " called from 0x%" PRIx64, le64(bytes + 8),
				     le64(bytes + FTRACE_BODY));
	if (le16(bytes) != FTRACE_PRINT)
		return NULL;
	bytes += FTRACE_BODY;
	return put_text(out, bytes, strnlen((const char *)bytes, size - FTRACE_BODY));
}

static char *put_words(char *out, const u8 *bytes, size_t size, size_t word_size)
{
	for (size_t at = 0; at < size; at += word_size) {
		u64 word = 0;

		memcpy(&word, bytes + at, word_size);
		out += sprintf(out, "%s%s%0*" PRIx64, at ? " " : "",
			       word_size > 1 || size == 1 ? "0x" : "", (int)(2 * word_size),
			       le64toh(word));
	}
	return out;
}

static size_t syst_header_size(const u8 *bytes, size_t size)
{
	u32 header = size > SYST_HEADER_SIZE ? le32(bytes) : 0;
	size_t skip = SYST_HEADER_SIZE + (header & SYST_HAS_LENGTH ? sizeof(u16) : 0) +
		      (header & SYST_HAS_TIME ? sizeof(u64) : 0);

	return (header & ~(SYST_HAS_LENGTH | SYST_HAS_TIME)) == SYST_STRING && skip < size ? skip : 0;
}

static char *put_content(char *out, const struct message *message)
{
	size_t skip = syst_header_size(message->bytes.at, message->bytes.count);
	const u8 *bytes = message->bytes.at + skip;
	size_t size = message->bytes.count - skip;
	char *end = NULL;

	/* One packet that needs no flag after it is a number, whatever it looks like. */
	if (message->end == END_FLAG || message->end == END_LOST || size > message->word_size)
		end = put_ftrace(out, bytes, size) ?: put_text(out, bytes, size);
	return end ?: put_words(out, bytes, size, skip ? 1 : message->word_size);
}

const char *describe_message(const struct message *message)
{
	static char text[3 * MESSAGE_MAX + 64];
	char *out = text + sprintf(text, "%s %u:%u", message->end == END_TRIGGER ? "trigger" :
				   message->bytes.count ? "message" : "flag",
				   message->master, message->channel);

	if (message->bytes.count)
		out = put_content(stpcpy(out, " "), message);
	stpcpy(out, message->end == END_LOST ? ", cut short" : "");
	return text;
}

const char *message_hex(const struct message *message)
{
	static char text[2 * MESSAGE_MAX + 1];
	char *out = text;

	vec_for_each(byte, &message->bytes) {
		*out++ = "0123456789abcdef"[*byte >> 4];
		*out++ = "0123456789abcdef"[*byte & 0xf];
	}
	*out = 0;
	return text;
}
