# SPDX-License-Identifier: GPL-2.0-only
#
# Builds perf-cs with the compiler and libraries at hand; it needs OpenCSD 1.5.
# "make perf-cs" at the top of the tree runs this with Debian 13's.

O ?= ../../build/obj/perf-cs-local
PROGRAM ?= $(O)/perf-cs
CFLAGS ?= -O2 -g
CLANG_TIDY ?= clang-tidy-19

LANGUAGE := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DHAVE_DECL_BASENAME=1 -I. \
	-I../../include -pthread
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers -Werror
LIBS := -lopencsd_c_api -lopencsd -lstdc++ -ldw -lelf -lzstd -lz -llzma -lbz2 \
	-ljansson -lfdt -linih -lcapstone -liberty -lm -pthread

SOURCES := $(sort $(wildcard *.c */*.c))
OBJECTS := $(SOURCES:%.c=$(O)/%.o)

$(PROGRAM): $(OBJECTS) $(wildcard */)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $(OBJECTS) $(LIBS)
	mv $@.new $@

$(O)/%.o: %.c Makefile
	mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# For "make fuzz", which renames main() and exit() in CFLAGS.
$(O)/harness: ../../tests/perf-cs/fuzz/harness.c $(OBJECTS)
	$(CC) $(CFLAGS) -shared -Wl,-z,norelro,-z,now -o $(O)/libperf-cs.so $(OBJECTS) $(LIBS)
	$(CC) $(CFLAGS) -Umain -Uexit -rdynamic -o $@ $< $(O)/libperf-cs.so

.PHONY: lint
lint: $(SOURCES:%.c=$(O)/%.tidy)

$(O)/%.tidy: %.c .clang-tidy $(wildcard */*.h)
	mkdir -p $(@D)
	$(CLANG_TIDY) --quiet $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; false; }
	mv $@.log $@

-include $(OBJECTS:.o=.d) $(wildcard */*.mk)
