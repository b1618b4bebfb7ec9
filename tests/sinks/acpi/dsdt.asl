// SPDX-License-Identifier: GPL-2.0-only
/* The board "assorted", but for its ETB and its CTI, which have no ACPI IDs. It needs cpp. */

#define IN(port, peer, its_port)	Package () { port, its_port, peer, 0 }
#define OUT(port, peer, its_port)	Package () { port, its_port, peer, 1 }

#define GRAPH(count, ...)						\
	Name (_DSD, Package () {					\
		ToUUID ("ab02a46b-74c7-45a2-bd68-f7d344ef2153"),	\
		Package () { 0, 1, Package () {				\
			1, ToUUID ("3ecbc8b6-1d0e-4fb3-8107-e627f805c6cd"), \
			count, __VA_ARGS__				\
		} }							\
	})

#define BLOCK(id, base)							\
	Name (_HID, id)							\
	Name (_UID, base)						\
	Name (_CCA, 0)							\
	Name (_CRS, ResourceTemplate () { Memory32Fixed (ReadWrite, base, 0x1000) })

#define PERIPHERAL(id, base, irq)					\
	Name (_HID, id)							\
	Name (_UID, base)						\
	Name (_CCA, 1)							\
	Name (_CRS, ResourceTemplate () {				\
		Memory32Fixed (ReadWrite, base, 0x1000)			\
		Interrupt (ResourceConsumer, Level, ActiveHigh, Exclusive) { irq } \
	})

#define CORE(n, base)							\
	Device (CPU##n) {						\
		Name (_HID, "ACPI0007")					\
		Name (_UID, n)						\
		Device (ETM) {						\
			BLOCK ("ARMHC500", base)			\
			GRAPH (1, OUT (0, \_SB.FUN, n))			\
		}							\
	}

DefinitionBlock ("", "DSDT", 2, "CSTRAC", "ASSORTED", 1) {
	Scope (\_SB) {
		Device (COM0) { PERIPHERAL ("ARMH0011", 0xff000000, 53) }
		Device (VIO0) { PERIPHERAL ("LNRO0005", 0xa0000000, 121) }
		Device (VIO1) { PERIPHERAL ("LNRO0005", 0xa0001000, 122) }

		/* Not in the order of their numbers, which only _UID gives. */
		CORE (3, 0xfef40000)
		CORE (0, 0xfec40000)
		CORE (1, 0xfed40000)
		CORE (2, 0xfee40000)

		Device (FUN) {
			BLOCK ("ARMHC9FF", 0xfe920000)
			GRAPH (5, IN (0, \_SB.CPU0.ETM, 0), IN (1, \_SB.CPU1.ETM, 0),
			       IN (2, \_SB.CPU2.ETM, 0), IN (3, \_SB.CPU3.ETM, 0),
			       OUT (0, \_SB.ETF, 0))
		}

		Device (ETF) {
			BLOCK ("ARMHC97C", 0xfe930000)
			GRAPH (2, IN (0, \_SB.FUN, 0), OUT (0, \_SB.SPL, 0))
		}

		Device (SPL) {
			Name (_HID, "ARMHC985")
			GRAPH (3, IN (0, \_SB.ETF, 0), OUT (0, \_SB.REP, 0), OUT (1, \_SB.TPIU, 0))
		}

		Device (REP) {
			BLOCK ("ARMHC98D", 0xfe960000)
#ifdef FAULTY
			GRAPH (5, IN (0, \_SB.SPL, 0), Package () { 1, "ETB" }, OUT (7, \_SB.ETR, 0),
			       OUT (0, \_SB.ETR, 0), OUT (0, \_SB.TPIU, 0))
#else
			GRAPH (2, IN (0, \_SB.SPL, 0), OUT (0, \_SB.ETR, 0))
#endif
		}

		Device (ETR) {
			BLOCK ("ARMHC501", 0xfe970000)
			GRAPH (2, IN (0, \_SB.REP, 0), OUT (0, \_SB.CATU, 0))
		}

		Device (TPIU) {
			BLOCK ("ARMHC979", 0xfe980000)
			GRAPH (1, IN (0, \_SB.SPL, 1))
		}

#ifdef FAULTY
		Device (BARE) { Name (_HID, "ARMHC979") }
#endif

		Device (CATU) {
			BLOCK ("ARMHC9CA", 0xfe9a0000)
			GRAPH (1, IN (0, \_SB.ETR, 0))
		}
	}
}
