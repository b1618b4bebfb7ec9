/*
 * Trigger wires between components, and what a sink does about them
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_TRIGGER_H
#define VBOARD_TRIGGER_H

#include "fabric.h"

#define CTI_TRIGGERS 8

/* A sink's outputs and inputs. A trace unit's outputs are its events. */
enum { SINK_FULL, SINK_ACQCOMP };
enum { SINK_FLUSHIN, SINK_TRIGIN, SINK_COUNTED };

typedef struct TriggerWire {
    const char *part;
    unsigned line;
} TriggerWire;

/* For a CTI's row in a board's table: the far end of each of its triggers. */
struct CtiWiring {
    TriggerWire inputs[CTI_TRIGGERS], outputs[CTI_TRIGGERS];
};

/* Triggers 4 to 7 of an Armv8 core's CTI come from its trace unit. */
#define CORE_CTI_WIRING(etm)                                            \
    (&(const CtiWiring) {                                               \
        { [4] = { etm, 0 }, { etm, 1 }, { etm, 2 }, { etm, 3 } } })

#define SINK_OUTPUTS(sink) { sink, SINK_FULL }, { sink, SINK_ACQCOMP }
#define SINK_INPUTS(sink) { sink, SINK_FLUSHIN }, { sink, SINK_TRIGIN }
#define STM_OUTPUTS(stm) { stm, 0 }, { stm, 1 }, { stm, 2 }, { stm, 3 }

/* The CTI of SoC-400, that of an A57 or A72, and that of an A53 */
extern const ComponentKind cti_kind, core_cti_kind, a53_cti_kind;

/* Output @line of @c changes, or is high for a moment. */
void cti_signal(Component *c, unsigned line, bool level);
void cti_pulse(Component *c, unsigned line);

/*
 * A trigger may flush the very source whose trace caused it, so it waits until
 * no trace is under way. Then the fabric or the source delivers it.
 */
void trigger_post(Component *c, unsigned line);
void trigger_deliver(void);
extern unsigned triggers_waiting;

/* The TMC, the ETB and the TPIU lay this register out alike. */
REG32(FFCR, 0x304)
    FIELD(FFCR, FORMAT, 0, 2)
    FIELD(FFCR, CONTINUOUS, 1, 1)
    FIELD(FFCR, F_ON_FL_IN, 4, 1)
    FIELD(FFCR, F_ON_TRIG_EVT, 5, 1)
    FIELD(FFCR, FLUSH_MAN, 6, 1)
    FIELD(FFCR, TRIG_ON_TRIG_IN, 8, 1)
    FIELD(FFCR, TRIG_ON_TRIG_EVT, 9, 1)
    FIELD(FFCR, TRIG_ON_FL, 10, 1)
    FIELD(FFCR, STOP_ON_FL, 12, 1)
    FIELD(FFCR, STOP_ON_TRIG_EVT, 13, 1)
    FIELD(FFCR, DRAIN_BUFFER, 14, 1)

typedef struct SinkTrigger {
    bool seen;
    uint64_t bytes_left;        /* until the trigger event */
} SinkTrigger;

typedef struct SinkAction {
    bool flush, stop;
} SinkAction;

/*
 * Input @line of the running sink @c has fired. Marks the trigger in the trace
 * if @ffcr says so, and returns what else the sink has to do.
 */
SinkAction sink_trigger(Component *c, SinkTrigger *t, unsigned line,
                        uint32_t ffcr, uint32_t words_after);
void sink_trigger_count(Component *c, SinkTrigger *t, size_t stored);

/* Sets both outputs of a sink. */
void sink_signal(Component *c, bool full, bool complete);

#endif
