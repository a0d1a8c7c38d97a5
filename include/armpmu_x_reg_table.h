/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every register that raw access knows. The module's allowlist and "pmux reg"
 * both include this file, with their own meaning for its rows:
 *
 * REG(name, layout, encoding, unit, flags, writable bits, gate, gate's field, least)
 *	The register exists if that field of the register @gate is at least
 *	@least, and @gate itself exists. The chain ends at MIDR_EL1.
 *
 * FIELD(layout, name, high bit, low bit, meaning)
 *
 * Bits that could raise an exception which the kernel does not expect are not
 * writable. PMXEVCNTR_EL0 and PMXEVTYPER_EL0 are left out: with a bad
 * PMSELR_EL0 they are undefined, and each counter has its own names.
 */
#ifndef REG
#define REG(...)
#endif
#ifndef FIELD
#define FIELD(...)
#endif

#define ALL_BITS	0xffffffffffffffffULL
#define COUNTER_BITS	0xffffffffULL

#define ID_REG(name, encoding) \
	REG(name, name, encoding, ID, READ_ONLY, 0, MIDR_EL1, Revision, 0)
#define PMU_REG(name, layout, encoding, flags, writable) \
	REG(name, layout, encoding, PMU, flags, writable, ID_AA64DFR0_EL1, PMUVer, 1)
#define SPE_REG(name, layout, encoding, flags, writable) \
	REG(name, layout, encoding, SPE, flags, writable, ID_AA64DFR0_EL1, PMSVer, 1)
#define BRBE_REG(name, layout, encoding, flags, writable) \
	REG(name, layout, encoding, BRBE, MAY_TRAP | (flags), writable, ID_AA64DFR0_EL1, BRBE, 1)

#define DSU_REG(name, layout, crm, op2, flags, writable)					\
	REG(name, layout, ARMPMU_X_DSU_ENCODING(crm, op2), DSU, WRITE_MAY_TRAP | (flags), writable,	\
	    MIDR_EL1, Revision, 0)
#define DMC_REG(name, layout, offset, writable) \
	REG(name, layout, ARMPMU_X_DMC_ENCODING(0, offset), DMC, 0, writable, MIDR_EL1, Revision, 0)

#define READ_ONLY	ARMPMU_X_REG_READ_ONLY
#define WRITE_ONLY	ARMPMU_X_REG_WRITE_ONLY
#define SETS		ARMPMU_X_REG_SETS
#define CLEARS		ARMPMU_X_REG_CLEARS
#define AT_EL2		ARMPMU_X_REG_AT_EL2
#define MAY_TRAP	ARMPMU_X_REG_MAY_TRAP
#define WRITE_MAY_TRAP	ARMPMU_X_REG_WRITE_MAY_TRAP
#define AT		ARMPMU_X_ENCODING

#define ROWS_0_TO_30(ROW)								\
	ROW(0) ROW(1) ROW(2) ROW(3) ROW(4) ROW(5) ROW(6) ROW(7) ROW(8) ROW(9) ROW(10)	\
	ROW(11) ROW(12) ROW(13) ROW(14) ROW(15) ROW(16) ROW(17) ROW(18) ROW(19) ROW(20)	\
	ROW(21) ROW(22) ROW(23) ROW(24) ROW(25) ROW(26) ROW(27) ROW(28) ROW(29) ROW(30)

/* Identification. An ID register that a core predates reads as zero. */

ID_REG(MIDR_EL1, AT(3, 0, 0, 0, 0))
FIELD(MIDR_EL1, Revision, 3, 0, "the p of rNpM")
FIELD(MIDR_EL1, PartNum, 15, 4, "the core")
FIELD(MIDR_EL1, Architecture, 19, 16, "15: see the ID registers")
FIELD(MIDR_EL1, Variant, 23, 20, "the r of rNpM")
FIELD(MIDR_EL1, Implementer, 31, 24, "0x41 is Arm")

ID_REG(MPIDR_EL1, AT(3, 0, 0, 0, 5))
FIELD(MPIDR_EL1, Aff0, 7, 0, "affinity level 0")
FIELD(MPIDR_EL1, Aff1, 15, 8, "affinity level 1")
FIELD(MPIDR_EL1, Aff2, 23, 16, "affinity level 2")
FIELD(MPIDR_EL1, MT, 24, 24, "level 0 is threads")
FIELD(MPIDR_EL1, U, 30, 30, "a uniprocessor")
FIELD(MPIDR_EL1, Aff3, 39, 32, "affinity level 3")

ID_REG(REVIDR_EL1, AT(3, 0, 0, 0, 6))

ID_REG(CTR_EL0, AT(3, 3, 0, 0, 1))
FIELD(CTR_EL0, IminLine, 3, 0, "log2 of the words in the shortest instruction cache line")
FIELD(CTR_EL0, L1Ip, 15, 14, "level 1 instruction cache: 2 VIPT, 3 PIPT")
FIELD(CTR_EL0, DminLine, 19, 16, "log2 of the words in the shortest data cache line")
FIELD(CTR_EL0, ERG, 23, 20, "log2 of the words that an exclusive load reserves")
FIELD(CTR_EL0, CWG, 27, 24, "log2 of the words that a write-back may cover")
FIELD(CTR_EL0, IDC, 28, 28, "new code needs no cleaning of the data cache")
FIELD(CTR_EL0, DIC, 29, 29, "new code needs no invalidation of the instruction cache")
FIELD(CTR_EL0, TminLine, 37, 32, "log2 of the words in the shortest line of memory tags")

ID_REG(CLIDR_EL1, AT(3, 1, 0, 0, 1))
FIELD(CLIDR_EL1, Ctype1, 2, 0, "level 1: 0 no cache, 1 instruction, 2 data, 3 both, 4 unified")
FIELD(CLIDR_EL1, Ctype2, 5, 3, "level 2")
FIELD(CLIDR_EL1, Ctype3, 8, 6, "level 3")
FIELD(CLIDR_EL1, Ctype4, 11, 9, "level 4")
FIELD(CLIDR_EL1, Ctype5, 14, 12, "level 5")
FIELD(CLIDR_EL1, Ctype6, 17, 15, "level 6")
FIELD(CLIDR_EL1, Ctype7, 20, 18, "level 7")
FIELD(CLIDR_EL1, LoUIS, 23, 21, "level of unification, inner shareable")
FIELD(CLIDR_EL1, LoC, 26, 24, "level of coherence")
FIELD(CLIDR_EL1, LoUU, 29, 27, "level of unification, for one core")
FIELD(CLIDR_EL1, ICB, 32, 30, "the last inner cache level; 0 not disclosed")

ID_REG(ID_AA64PFR0_EL1, AT(3, 0, 0, 4, 0))
FIELD(ID_AA64PFR0_EL1, EL0, 3, 0, "1 AArch64, 2 also AArch32")
FIELD(ID_AA64PFR0_EL1, EL1, 7, 4, "1 AArch64, 2 also AArch32")
FIELD(ID_AA64PFR0_EL1, EL2, 11, 8, "0 absent")
FIELD(ID_AA64PFR0_EL1, EL3, 15, 12, "0 absent")
FIELD(ID_AA64PFR0_EL1, FP, 19, 16, "floating point; 15 absent")
FIELD(ID_AA64PFR0_EL1, AdvSIMD, 23, 20, "15 absent")
FIELD(ID_AA64PFR0_EL1, GIC, 27, 24, "GIC system registers")
FIELD(ID_AA64PFR0_EL1, RAS, 31, 28, "error reporting")
FIELD(ID_AA64PFR0_EL1, SVE, 35, 32, "scalable vectors")
FIELD(ID_AA64PFR0_EL1, SEL2, 39, 36, "secure EL2")
FIELD(ID_AA64PFR0_EL1, MPAM, 43, 40, "memory partitioning")
FIELD(ID_AA64PFR0_EL1, AMU, 47, 44, "activity monitors")
FIELD(ID_AA64PFR0_EL1, DIT, 51, 48, "data-independent timing")
FIELD(ID_AA64PFR0_EL1, RME, 55, 52, "realms")
FIELD(ID_AA64PFR0_EL1, CSV2, 59, 56, "branch prediction is kept within a context")
FIELD(ID_AA64PFR0_EL1, CSV3, 63, 60, "safe from Meltdown")

ID_REG(ID_AA64PFR1_EL1, AT(3, 0, 0, 4, 1))
ID_REG(ID_AA64PFR2_EL1, AT(3, 0, 0, 4, 2))

ID_REG(ID_AA64DFR0_EL1, AT(3, 0, 0, 5, 0))
FIELD(ID_AA64DFR0_EL1, DebugVer, 3, 0, "debug architecture")
FIELD(ID_AA64DFR0_EL1, TraceVer, 7, 4, "trace registers")
FIELD(ID_AA64DFR0_EL1, PMUVer, 11, 8, "0 none, 1 PMUv3, 4 v3.1, 5 v3.4, 6 v3.5, 7 v3.7, 15 other")
FIELD(ID_AA64DFR0_EL1, BRPs, 15, 12, "breakpoints, less one")
FIELD(ID_AA64DFR0_EL1, PMSS, 19, 16, "PMU snapshots")
FIELD(ID_AA64DFR0_EL1, WRPs, 23, 20, "watchpoints, less one")
FIELD(ID_AA64DFR0_EL1, SEBEP, 27, 24, "synchronous PMU exceptions")
FIELD(ID_AA64DFR0_EL1, CTX_CMPs, 31, 28, "context breakpoints, less one")
FIELD(ID_AA64DFR0_EL1, PMSVer, 35, 32, "0 none, 1 SPE, 2 v1.1, 3 v1.2, 4 v1.3, 5 v1.4")
FIELD(ID_AA64DFR0_EL1, DoubleLock, 39, 36, "OS double lock; 15 absent")
FIELD(ID_AA64DFR0_EL1, TraceFilt, 43, 40, "trace filtering")
FIELD(ID_AA64DFR0_EL1, TraceBuffer, 47, 44, "trace buffer")
FIELD(ID_AA64DFR0_EL1, MTPMU, 51, 48, "counting across threads")
FIELD(ID_AA64DFR0_EL1, BRBE, 55, 52, "0 none, 1 BRBE, 2 v1.1")
FIELD(ID_AA64DFR0_EL1, ExtTrcBuff, 59, 56, "external trace buffer")
FIELD(ID_AA64DFR0_EL1, HPMN0, 63, 60, "a guest may be given no counter")

ID_REG(ID_AA64DFR1_EL1, AT(3, 0, 0, 5, 1))
FIELD(ID_AA64DFR1_EL1, SPMU, 35, 32, "system PMU registers")
FIELD(ID_AA64DFR1_EL1, PMICNTR, 39, 36, "fixed instruction counter")
FIELD(ID_AA64DFR1_EL1, EBEP, 51, 48, "PMU exceptions")
FIELD(ID_AA64DFR1_EL1, DPFZS, 55, 52, "SPE can freeze the cycle counter")

ID_REG(ID_AA64DFR2_EL1, AT(3, 0, 0, 5, 2))
ID_REG(ID_AA64AFR0_EL1, AT(3, 0, 0, 5, 4))
ID_REG(ID_AA64AFR1_EL1, AT(3, 0, 0, 5, 5))
ID_REG(ID_AA64ISAR0_EL1, AT(3, 0, 0, 6, 0))
ID_REG(ID_AA64ISAR1_EL1, AT(3, 0, 0, 6, 1))
ID_REG(ID_AA64ISAR2_EL1, AT(3, 0, 0, 6, 2))
ID_REG(ID_AA64ISAR3_EL1, AT(3, 0, 0, 6, 3))

ID_REG(ID_AA64MMFR0_EL1, AT(3, 0, 0, 7, 0))
FIELD(ID_AA64MMFR0_EL1, PARange, 3, 0, "physical address size")
FIELD(ID_AA64MMFR0_EL1, TGran16, 23, 20, "16 KiB pages; 0 absent")
FIELD(ID_AA64MMFR0_EL1, TGran64, 27, 24, "64 KiB pages; 15 absent")
FIELD(ID_AA64MMFR0_EL1, TGran4, 31, 28, "4 KiB pages; 15 absent")
FIELD(ID_AA64MMFR0_EL1, FGT, 59, 56, "fine-grained traps")
FIELD(ID_AA64MMFR0_EL1, ECV, 63, 60, "enhanced timer virtualization")

ID_REG(ID_AA64MMFR1_EL1, AT(3, 0, 0, 7, 1))
FIELD(ID_AA64MMFR1_EL1, VH, 11, 8, "the kernel can run at EL2")

ID_REG(ID_AA64MMFR2_EL1, AT(3, 0, 0, 7, 2))
FIELD(ID_AA64MMFR2_EL1, E0PD, 63, 60, "KASLR does not need KPTI")

ID_REG(ID_AA64MMFR3_EL1, AT(3, 0, 0, 7, 3))
ID_REG(ID_AA64MMFR4_EL1, AT(3, 0, 0, 7, 4))

ID_REG(CurrentEL, AT(3, 0, 4, 2, 2))
FIELD(CurrentEL, EL, 3, 2, "the kernel's exception level")

ID_REG(CNTFRQ_EL0, AT(3, 3, 14, 0, 0))
ID_REG(CNTVCT_EL0, AT(3, 3, 14, 0, 2))

REG(MDCR_EL2, MDCR_EL2, AT(3, 4, 1, 1, 1), ID, READ_ONLY | AT_EL2, 0, MIDR_EL1, Revision, 0)
FIELD(MDCR_EL2, HPMN, 4, 0, "counters that EL1 may use")
FIELD(MDCR_EL2, TPMCR, 5, 5, "trap PMCR_EL0")
FIELD(MDCR_EL2, TPM, 6, 6, "trap the PMU")
FIELD(MDCR_EL2, HPME, 7, 7, "enable the counters from HPMN on")
FIELD(MDCR_EL2, E2PB, 13, 12, "SPE buffer: 0 EL2's, 2 EL1's and trapped, 3 EL1's")
FIELD(MDCR_EL2, TPMS, 14, 14, "trap SPE's sampling controls")
FIELD(MDCR_EL2, HPMD, 17, 17, "do not count events at EL2")
FIELD(MDCR_EL2, HCCD, 23, 23, "do not count cycles at EL2")

/* The PMU. */

PMU_REG(PMCR_EL0, PMCR_EL0, AT(3, 3, 9, 12, 0), 0, 0x1000002ffULL)
FIELD(PMCR_EL0, E, 0, 0, "enable the counters")
FIELD(PMCR_EL0, P, 1, 1, "write 1 to zero the event counters")
FIELD(PMCR_EL0, C, 2, 2, "write 1 to zero the cycle counter")
FIELD(PMCR_EL0, D, 3, 3, "count every 64th cycle")
FIELD(PMCR_EL0, X, 4, 4, "export events")
FIELD(PMCR_EL0, DP, 5, 5, "stop cycles where events are prohibited")
FIELD(PMCR_EL0, LC, 6, 6, "the cycle counter overflows at 64 bits")
FIELD(PMCR_EL0, LP, 7, 7, "event counters overflow at 64 bits")
FIELD(PMCR_EL0, FZO, 9, 9, "freeze on overflow")
FIELD(PMCR_EL0, N, 15, 11, "event counters")
FIELD(PMCR_EL0, IDCODE, 23, 16, "identification")
FIELD(PMCR_EL0, IMP, 31, 24, "implementer")
FIELD(PMCR_EL0, FZS, 32, 32, "freeze on an SPE buffer event")

PMU_REG(PMCNTENSET_EL0, COUNTERS, AT(3, 3, 9, 12, 1), SETS, COUNTER_BITS)
PMU_REG(PMCNTENCLR_EL0, COUNTERS, AT(3, 3, 9, 12, 2), CLEARS, COUNTER_BITS)
PMU_REG(PMINTENSET_EL1, COUNTERS, AT(3, 0, 9, 14, 1), SETS, COUNTER_BITS)
PMU_REG(PMINTENCLR_EL1, COUNTERS, AT(3, 0, 9, 14, 2), CLEARS, COUNTER_BITS)
PMU_REG(PMOVSSET_EL0, COUNTERS, AT(3, 3, 9, 14, 3), SETS, COUNTER_BITS)
PMU_REG(PMOVSCLR_EL0, COUNTERS, AT(3, 3, 9, 12, 3), CLEARS, COUNTER_BITS)
FIELD(COUNTERS, P, 30, 0, "a bit for each event counter")
FIELD(COUNTERS, C, 31, 31, "the cycle counter")
FIELD(COUNTERS, F0, 32, 32, "the instruction counter")

PMU_REG(PMSWINC_EL0, PMSWINC_EL0, AT(3, 3, 9, 12, 4), WRITE_ONLY, 0x7fffffffULL)
FIELD(PMSWINC_EL0, P, 30, 0, "add 1 to these counters, if they count event 0")

PMU_REG(PMSELR_EL0, PMSELR_EL0, AT(3, 3, 9, 12, 5), 0, 0x1fULL)
FIELD(PMSELR_EL0, SEL, 4, 0, "the selected counter")

PMU_REG(PMUSERENR_EL0, PMUSERENR_EL0, AT(3, 3, 9, 14, 0), 0, 0xfULL)
FIELD(PMUSERENR_EL0, EN, 0, 0, "EL0 may use the PMU")
FIELD(PMUSERENR_EL0, SW, 1, 1, "EL0 may write PMSWINC_EL0")
FIELD(PMUSERENR_EL0, CR, 2, 2, "EL0 may read the cycle counter")
FIELD(PMUSERENR_EL0, ER, 3, 3, "EL0 may read the event counters")

PMU_REG(PMCEID0_EL0, PMCEID0_EL0, AT(3, 3, 9, 12, 6), READ_ONLY, 0)
FIELD(PMCEID0_EL0, ID, 31, 0, "a bit for each event from 0x00")
FIELD(PMCEID0_EL0, IDhi, 63, 32, "a bit for each event from 0x4000")

PMU_REG(PMCEID1_EL0, PMCEID1_EL0, AT(3, 3, 9, 12, 7), READ_ONLY, 0)
FIELD(PMCEID1_EL0, ID, 31, 0, "a bit for each event from 0x20")
FIELD(PMCEID1_EL0, IDhi, 63, 32, "a bit for each event from 0x4020")

REG(PMMIR_EL1, PMMIR_EL1, AT(3, 0, 9, 14, 6), PMU, READ_ONLY, 0, ID_AA64DFR0_EL1, PMUVer, 5)
FIELD(PMMIR_EL1, SLOTS, 7, 0, "operation slots in a cycle")
FIELD(PMMIR_EL1, BUS_SLOTS, 15, 8, "bus accesses in a cycle")
FIELD(PMMIR_EL1, BUS_WIDTH, 19, 16, "log2 of a bus access's bytes, plus one")
FIELD(PMMIR_EL1, THWIDTH, 23, 20, "bits in a threshold")
FIELD(PMMIR_EL1, EDGE, 27, 24, "edge counting")

PMU_REG(PMCCNTR_EL0, COUNT, AT(3, 3, 9, 13, 0), 0, ALL_BITS)
PMU_REG(PMCCFILTR_EL0, FILTER, AT(3, 3, 14, 15, 7), 0, COUNTER_BITS)

REG(PMICNTR_EL0, COUNT, AT(3, 3, 9, 4, 0), PMU, MAY_TRAP | AT_EL2, ALL_BITS,
	ID_AA64DFR1_EL1, PMICNTR, 1)
REG(PMICFILTR_EL0, FILTER, AT(3, 3, 9, 6, 0), PMU, MAY_TRAP | AT_EL2, COUNTER_BITS,
	ID_AA64DFR1_EL1, PMICNTR, 1)

/* Bit 58 of a type would make an overflow a synchronous exception. */
#define COUNTER_ROWS(n)									\
	REG(PMEVCNTR##n##_EL0, COUNT, ARMPMU_X_PMEVCNTR(n), PMU, 0, ALL_BITS,		\
	    PMCR_EL0, N, (n) + 1)							\
	REG(PMEVTYPER##n##_EL0, TYPE, ARMPMU_X_PMEVTYPER(n), PMU, 0, ~(1ULL << 58),	\
	    PMCR_EL0, N, (n) + 1)
ROWS_0_TO_30(COUNTER_ROWS)

#define LEVEL_FIELDS(layout)								\
	FIELD(layout, SH, 24, 24, "secure EL2, with NSH")				\
	FIELD(layout, M, 26, 26, "EL3, with P")						\
	FIELD(layout, NSH, 27, 27, "count at EL2")					\
	FIELD(layout, NSU, 28, 28, "invert U for non-secure EL0")			\
	FIELD(layout, NSK, 29, 29, "invert P for non-secure EL1")			\
	FIELD(layout, U, 30, 30, "do not count at EL0")					\
	FIELD(layout, P, 31, 31, "do not count at EL1")
LEVEL_FIELDS(FILTER)
FIELD(TYPE, evtCount, 15, 0, "the event")
LEVEL_FIELDS(TYPE)
FIELD(TYPE, TH, 43, 32, "threshold")
FIELD(TYPE, TE, 60, 60, "count the threshold's edges")
FIELD(TYPE, TC, 63, 61, "threshold comparison")

/* SPE. All but PMBIDR_EL1 also need PMBIDR_EL1.P to be clear. */

SPE_REG(PMBIDR_EL1, PMBIDR_EL1, AT(3, 0, 9, 10, 7), READ_ONLY, 0)
FIELD(PMBIDR_EL1, Align, 3, 0, "log2 of the pointer's alignment")
FIELD(PMBIDR_EL1, P, 4, 4, "a higher level owns the buffer")
FIELD(PMBIDR_EL1, F, 5, 5, "the hardware updates page table flags")
FIELD(PMBIDR_EL1, EA, 11, 8, "how external aborts are reported")

SPE_REG(PMSIDR_EL1, PMSIDR_EL1, AT(3, 0, 9, 9, 7), READ_ONLY, 0)
FIELD(PMSIDR_EL1, FE, 0, 0, "event filter")
FIELD(PMSIDR_EL1, FT, 1, 1, "type filter")
FIELD(PMSIDR_EL1, FL, 2, 2, "latency filter")
FIELD(PMSIDR_EL1, ArchInst, 3, 3, "samples instructions, not micro-ops")
FIELD(PMSIDR_EL1, LDS, 4, 4, "loads have a data source")
FIELD(PMSIDR_EL1, ERnd, 5, 5, "jitter has a counter of its own")
FIELD(PMSIDR_EL1, FnE, 6, 6, "inverse event filter")
FIELD(PMSIDR_EL1, FDS, 7, 7, "data source filter")
FIELD(PMSIDR_EL1, Interval, 11, 8, "least advised interval: 0 256, 2 512, 4 1024, 8 4096")
FIELD(PMSIDR_EL1, MaxSize, 15, 12, "log2 of the largest record")
FIELD(PMSIDR_EL1, CountSize, 19, 16, "latencies: 2 12-bit, 3 16-bit")
FIELD(PMSIDR_EL1, Format, 23, 20, "record format")
FIELD(PMSIDR_EL1, PBT, 24, 24, "previous branch target")
FIELD(PMSIDR_EL1, CRR, 25, 25, "calls and returns are marked")
FIELD(PMSIDR_EL1, EFT, 26, 26, "extended type filter")
FIELD(PMSIDR_EL1, FPF, 27, 27, "floating point and SIMD are marked")
FIELD(PMSIDR_EL1, ALTCLK, 31, 28, "alternate clock")
FIELD(PMSIDR_EL1, SME, 32, 32, "samples SME")

SPE_REG(PMSCR_EL1, PMSCR, AT(3, 0, 9, 9, 0), 0, 0xfbULL)
SPE_REG(PMSCR_EL2, PMSCR, AT(3, 4, 9, 9, 0), AT_EL2, 0xfbULL)
SPE_REG(PMSCR_EL12, PMSCR, AT(3, 5, 9, 9, 0), AT_EL2, 0xfbULL)
FIELD(PMSCR, E0SPE, 0, 0, "sample EL0")
FIELD(PMSCR, E1SPE, 1, 1, "sample the kernel's level")
FIELD(PMSCR, CX, 3, 3, "record the context id")
FIELD(PMSCR, PA, 4, 4, "record physical addresses")
FIELD(PMSCR, TS, 5, 5, "record timestamps")
FIELD(PMSCR, PCT, 7, 6, "timer: 0 virtual, 1 physical, 3 guest physical")

SPE_REG(PMSICR_EL1, PMSICR_EL1, AT(3, 0, 9, 9, 2), 0, ALL_BITS)
FIELD(PMSICR_EL1, COUNT, 31, 0, "operations until the next sample")
FIELD(PMSICR_EL1, ECOUNT, 63, 56, "jitter left")

SPE_REG(PMSIRR_EL1, PMSIRR_EL1, AT(3, 0, 9, 9, 3), 0, ALL_BITS)
FIELD(PMSIRR_EL1, RND, 0, 0, "add jitter")
FIELD(PMSIRR_EL1, INTERVAL, 31, 8, "operations between samples, in units of 256")

SPE_REG(PMSFCR_EL1, PMSFCR_EL1, AT(3, 0, 9, 9, 4), 0, ALL_BITS)
FIELD(PMSFCR_EL1, FE, 0, 0, "filter by PMSEVFR_EL1")
FIELD(PMSFCR_EL1, FT, 1, 1, "filter by type")
FIELD(PMSFCR_EL1, FL, 2, 2, "filter by PMSLATFR_EL1")
FIELD(PMSFCR_EL1, FnE, 3, 3, "filter by PMSNEVFR_EL1")
FIELD(PMSFCR_EL1, FDS, 4, 4, "filter by PMSDSFR_EL1")
FIELD(PMSFCR_EL1, B, 16, 16, "keep branches")
FIELD(PMSFCR_EL1, LD, 17, 17, "keep loads")
FIELD(PMSFCR_EL1, ST, 18, 18, "keep stores")
FIELD(PMSFCR_EL1, FP, 19, 19, "keep floating point")
FIELD(PMSFCR_EL1, SIMD, 20, 20, "keep SIMD")
FIELD(PMSFCR_EL1, Bm, 48, 48, "being a branch must equal B")
FIELD(PMSFCR_EL1, LDm, 49, 49, "being a load must equal LD")
FIELD(PMSFCR_EL1, STm, 50, 50, "being a store must equal ST")
FIELD(PMSFCR_EL1, FPm, 51, 51, "being floating point must equal FP")
FIELD(PMSFCR_EL1, SIMDm, 52, 52, "being SIMD must equal SIMD")

SPE_REG(PMSEVFR_EL1, EVENTS, AT(3, 0, 9, 9, 5), 0, ALL_BITS)
REG(PMSNEVFR_EL1, EVENTS, AT(3, 0, 9, 9, 1), SPE, MAY_TRAP, ALL_BITS, PMSIDR_EL1, FnE, 1)
FIELD(EVENTS, RETIRED, 1, 1, "retired")
FIELD(EVENTS, L1D_ACCESS, 2, 2, "level 1 data cache access")
FIELD(EVENTS, L1D_REFILL, 3, 3, "level 1 data cache refill")
FIELD(EVENTS, TLB_ACCESS, 4, 4, "TLB access")
FIELD(EVENTS, TLB_WALK, 5, 5, "TLB walk")
FIELD(EVENTS, NOT_TAKEN, 6, 6, "not taken")
FIELD(EVENTS, MISPREDICT, 7, 7, "mispredicted")
FIELD(EVENTS, LLC_ACCESS, 8, 8, "last-level cache access")
FIELD(EVENTS, LLC_MISS, 9, 9, "last-level cache miss")
FIELD(EVENTS, REMOTE, 10, 10, "remote access")
FIELD(EVENTS, MISALIGNED, 11, 11, "misaligned")

SPE_REG(PMSLATFR_EL1, PMSLATFR_EL1, AT(3, 0, 9, 9, 6), 0, ALL_BITS)
FIELD(PMSLATFR_EL1, MINLAT, 15, 0, "least total latency to keep")

REG(PMSDSFR_EL1, PMSDSFR_EL1, AT(3, 0, 9, 10, 4), SPE, MAY_TRAP, ALL_BITS, PMSIDR_EL1, FDS, 1)
FIELD(PMSDSFR_EL1, S, 63, 0, "a bit for each data source to keep")

SPE_REG(PMBLIMITR_EL1, PMBLIMITR_EL1, AT(3, 0, 9, 10, 0), 0, 0xfffffffffffff027ULL)
FIELD(PMBLIMITR_EL1, E, 0, 0, "enable the buffer")
FIELD(PMBLIMITR_EL1, FM, 2, 1, "0 fill, 2 discard")
FIELD(PMBLIMITR_EL1, PMFZ, 5, 5, "a buffer event freezes the PMU")
FIELD(PMBLIMITR_EL1, LIMIT, 63, 12, "the first address past the buffer, in units of 4096")

SPE_REG(PMBPTR_EL1, PMBPTR_EL1, AT(3, 0, 9, 10, 1), 0, ALL_BITS)
FIELD(PMBPTR_EL1, PTR, 63, 0, "where the next record goes")

SPE_REG(PMBSR_EL1, PMBSR_EL1, AT(3, 0, 9, 10, 3), 0, COUNTER_BITS)
FIELD(PMBSR_EL1, MSS, 15, 0, "with EC 0: 1 is buffer full")
FIELD(PMBSR_EL1, COLL, 16, 16, "a sample collided")
FIELD(PMBSR_EL1, S, 17, 17, "a buffer event: sampling stands still, the interrupt is raised")
FIELD(PMBSR_EL1, EA, 18, 18, "external abort")
FIELD(PMBSR_EL1, DL, 19, 19, "the last record may be cut short")
FIELD(PMBSR_EL1, EC, 31, 26, "0 buffer event, 0x24 stage 1 fault, 0x25 stage 2 fault")

/* BRBE. */

BRBE_REG(BRBIDR0_EL1, BRBIDR0_EL1, AT(2, 1, 9, 2, 0), READ_ONLY, 0)
FIELD(BRBIDR0_EL1, NUMREC, 7, 0, "records")
FIELD(BRBIDR0_EL1, FORMAT, 11, 8, "record format")
FIELD(BRBIDR0_EL1, CC, 15, 12, "5: 20-bit cycle counts")

BRBE_REG(BRBCR_EL1, BRBCR, AT(2, 1, 9, 0, 0), 0, COUNTER_BITS)
BRBE_REG(BRBCR_EL2, BRBCR, AT(2, 4, 9, 0, 0), AT_EL2, COUNTER_BITS)
BRBE_REG(BRBCR_EL12, BRBCR, AT(2, 5, 9, 0, 0), AT_EL2, COUNTER_BITS)
FIELD(BRBCR, E0BRE, 0, 0, "record EL0")
FIELD(BRBCR, E1BRE, 1, 1, "record the kernel's level")
FIELD(BRBCR, CC, 3, 3, "record cycle counts")
FIELD(BRBCR, MPRED, 4, 4, "record mispredictions")
FIELD(BRBCR, TS, 6, 5, "timer: 1 virtual, 2 guest physical, 3 physical")
FIELD(BRBCR, FZP, 8, 8, "freeze when an event counter overflows")
FIELD(BRBCR, FZPSS, 9, 9, "freeze on a PMU snapshot")
FIELD(BRBCR, ERTN, 22, 22, "record exception returns")
FIELD(BRBCR, EXCEPTION, 23, 23, "record exceptions")

BRBE_REG(BRBFCR_EL1, BRBFCR_EL1, AT(2, 1, 9, 0, 1), 0, COUNTER_BITS)
FIELD(BRBFCR_EL1, PAUSED, 7, 7, "recording is paused")
FIELD(BRBFCR_EL1, EnI, 16, 16, "invert the six kinds")
FIELD(BRBFCR_EL1, DIRECT, 17, 17, "direct jumps")
FIELD(BRBFCR_EL1, INDIRECT, 18, 18, "indirect jumps")
FIELD(BRBFCR_EL1, RTN, 19, 19, "returns")
FIELD(BRBFCR_EL1, INDCALL, 20, 20, "indirect calls")
FIELD(BRBFCR_EL1, DIRCALL, 21, 21, "direct calls")
FIELD(BRBFCR_EL1, CONDDIR, 22, 22, "conditional branches")
FIELD(BRBFCR_EL1, BANK, 29, 28, "which 32 records can be read")

BRBE_REG(BRBTS_EL1, COUNT, AT(2, 1, 9, 0, 2), 0, ALL_BITS)

#define RECORD_ROWS(n)									\
	BRBE_REG(BRBINF##n##_EL1, BRBINF, ARMPMU_X_BRBINF(n), READ_ONLY, 0)		\
	BRBE_REG(BRBSRC##n##_EL1, ADDRESS, ARMPMU_X_BRBSRC(n), READ_ONLY, 0)		\
	BRBE_REG(BRBTGT##n##_EL1, ADDRESS, ARMPMU_X_BRBTGT(n), READ_ONLY, 0)
ROWS_0_TO_30(RECORD_ROWS)
RECORD_ROWS(31)
FIELD(BRBINF, VALID, 1, 0, "0 empty, 1 target only, 2 source only, 3 both")
FIELD(BRBINF, MPRED, 5, 5, "mispredicted")
FIELD(BRBINF, EL, 7, 6, "the target's level")
FIELD(BRBINF, TYPE, 13, 8, "0 jump, 1 indirect, 2 call, 3 indirect call, 5 return, 8 conditional")
FIELD(BRBINF, CC, 45, 32, "cycles since the record before: exponent and mantissa")
FIELD(BRBINF, CCU, 46, 46, "the cycles are unknown")

/*
 * The DSU, on a CPU for which firmware describes one. A counter is reached only through
 * CLUSTERPMSELR_EL1, which the module checks at each access.
 */

DSU_REG(CLUSTERPMCR_EL1, CLUSTERPMCR_EL1, 5, 0, 0, 0x207ULL)
FIELD(CLUSTERPMCR_EL1, E, 0, 0, "enable the counters")
FIELD(CLUSTERPMCR_EL1, P, 1, 1, "write 1 to zero the event counters; reserved on newer DSUs")
FIELD(CLUSTERPMCR_EL1, C, 2, 2, "write 1 to zero the cycle counter; likewise")
FIELD(CLUSTERPMCR_EL1, FZO, 9, 9, "freeze on overflow, on newer DSUs")
FIELD(CLUSTERPMCR_EL1, N, 15, 11, "event counters")
FIELD(CLUSTERPMCR_EL1, IDCODE, 23, 16, "identification")
FIELD(CLUSTERPMCR_EL1, IMP, 31, 24, "implementer")

#define DSU_BITS(name, op2, flags) DSU_REG(name, DSU_COUNTERS, 5, op2, flags, COUNTER_BITS)
DSU_BITS(CLUSTERPMCNTENSET_EL1, 1, SETS)
DSU_BITS(CLUSTERPMCNTENCLR_EL1, 2, CLEARS)
DSU_BITS(CLUSTERPMOVSSET_EL1, 3, SETS)
DSU_BITS(CLUSTERPMOVSCLR_EL1, 4, CLEARS)
DSU_BITS(CLUSTERPMINTENSET_EL1, 6, SETS)
DSU_BITS(CLUSTERPMINTENCLR_EL1, 7, CLEARS)
FIELD(DSU_COUNTERS, P, 30, 0, "a bit for each event counter")
FIELD(DSU_COUNTERS, C, 31, 31, "the cycle counter")

DSU_REG(CLUSTERPMSELR_EL1, CLUSTERPMSELR_EL1, 5, 5, 0, 0x1fULL)
FIELD(CLUSTERPMSELR_EL1, SEL, 4, 0, "the selected counter")

DSU_REG(CLUSTERPMCCNTR_EL1, COUNT, 6, 0, 0, ALL_BITS)
DSU_REG(CLUSTERPMXEVTYPER_EL1, CLUSTERPMXEVTYPER_EL1, 6, 1, 0, COUNTER_BITS)
FIELD(CLUSTERPMXEVTYPER_EL1, evtCount, 15, 0, "the selected counter's event")
DSU_REG(CLUSTERPMXEVCNTR_EL1, COUNT, 6, 2, 0, ALL_BITS)

DSU_REG(CLUSTERPMCEID0_EL1, CLUSTERPMCEID0_EL1, 6, 4, READ_ONLY, 0)
FIELD(CLUSTERPMCEID0_EL1, ID, 31, 0, "a bit for each event from 0x00")
DSU_REG(CLUSTERPMCEID1_EL1, CLUSTERPMCEID1_EL1, 6, 5, READ_ONLY, 0)
FIELD(CLUSTERPMCEID1_EL1, ID, 31, 0, "a bit for each event from 0x20")

/* The DMC-620 with the lowest address. Offsets are from its PMU's first register. */

DMC_REG(DMC0_OVERFLOW_CLKDIV2, DMC_CLKDIV2_FLAGS, 0x08, 0xffULL)
FIELD(DMC_CLKDIV2_FLAGS, P, 7, 0, "counters 0 to 7 have overflowed; write 0 to clear")
DMC_REG(DMC0_OVERFLOW_CLK, DMC_CLK_FLAGS, 0x0c, 0x3ULL)
FIELD(DMC_CLK_FLAGS, P, 1, 0, "counters 8 and 9 have overflowed; write 0 to clear")

#define DMC_ROWS(n)								\
	DMC_REG(DMC0_MASKLO##n, COUNT, 0x10 + 0x28 * (n), COUNTER_BITS)		\
	DMC_REG(DMC0_MASKHI##n, COUNT, 0x14 + 0x28 * (n), COUNTER_BITS)		\
	DMC_REG(DMC0_MATCHLO##n, COUNT, 0x18 + 0x28 * (n), COUNTER_BITS)	\
	DMC_REG(DMC0_MATCHHI##n, COUNT, 0x1c + 0x28 * (n), COUNTER_BITS)	\
	DMC_REG(DMC0_CONTROL##n, DMC_CONTROL, 0x20 + 0x28 * (n), 0x1ffULL)	\
	DMC_REG(DMC0_VALUE##n, COUNT, 0x30 + 0x28 * (n), COUNTER_BITS)
DMC_ROWS(0) DMC_ROWS(1) DMC_ROWS(2) DMC_ROWS(3) DMC_ROWS(4)
DMC_ROWS(5) DMC_ROWS(6) DMC_ROWS(7) DMC_ROWS(8) DMC_ROWS(9)
FIELD(DMC_CONTROL, ENABLE, 0, 0, "count")
FIELD(DMC_CONTROL, INVERT, 1, 1, "invert the mask and match")
FIELD(DMC_CONTROL, EVENT, 6, 2, "the event: of clkdiv2 on counters 0 to 7, of clk on 8 and 9")
FIELD(DMC_CONTROL, INCR, 8, 7, "the source of the increment")

#undef DMC_ROWS
#undef DSU_BITS
#undef RECORD_ROWS
#undef LEVEL_FIELDS
#undef COUNTER_ROWS
#undef ROWS_0_TO_30
#undef AT
#undef WRITE_MAY_TRAP
#undef MAY_TRAP
#undef AT_EL2
#undef CLEARS
#undef SETS
#undef WRITE_ONLY
#undef READ_ONLY
#undef DMC_REG
#undef DSU_REG
#undef BRBE_REG
#undef SPE_REG
#undef PMU_REG
#undef ID_REG
#undef COUNTER_BITS
#undef ALL_BITS
#undef FIELD
#undef REG
