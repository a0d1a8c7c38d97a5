// SPDX-License-Identifier: GPL-2.0-only
/* The PMU of a DynamIQ Shared Unit for each two CPUs. The system cache stands for its level 3. */
#include "uncore.h"
#include "hw/arm/fdt.h"
#include "hw/boards.h"
#include "hw/irq.h"
#include "system/device_tree.h"

#define CR		SYSREG(3, 0, 15, 5, 0)
#define CNTENSET	SYSREG(3, 0, 15, 5, 1)
#define CNTENCLR	SYSREG(3, 0, 15, 5, 2)
#define OVSSET		SYSREG(3, 0, 15, 5, 3)
#define OVSCLR		SYSREG(3, 0, 15, 5, 4)
#define SELR		SYSREG(3, 0, 15, 5, 5)
#define INTENSET	SYSREG(3, 0, 15, 5, 6)
#define INTENCLR	SYSREG(3, 0, 15, 5, 7)
#define CCNTR		SYSREG(3, 0, 15, 6, 0)
#define XEVTYPER	SYSREG(3, 0, 15, 6, 1)
#define XEVCNTR		SYSREG(3, 0, 15, 6, 2)
#define CEID0		SYSREG(3, 0, 15, 6, 4)
#define CEID1		SYSREG(3, 0, 15, 6, 5)

#define CR_E		BIT(0)
#define CR_P		BIT(1)
#define CR_C		BIT(2)
#define CR_ID		0x41410000

#define CLUSTER_CPUS	2
#define MAX_CLUSTERS	32
#define FIRST_SPI	208

#define COUNTERS	6
#define EVENT_COUNTERS	(BIT(COUNTERS) - 1)
#define CYCLE_COUNTER	31

enum {
	CYCLES = 0x11, BUS_ACCESS = 0x19, MEMORY_ERROR = 0x1a, BUS_CYCLES = 0x1d,
	L3D_CACHE_ALLOCATE = 0x29, L3D_CACHE_REFILL = 0x2a, L3D_CACHE = 0x2b, L3D_CACHE_WB = 0x2c,
};

#define EVENTS	(BIT_ULL(CYCLES) | BIT_ULL(BUS_ACCESS) | BIT_ULL(MEMORY_ERROR) | \
		 BIT_ULL(BUS_CYCLES) | BITS(L3D_CACHE_WB, L3D_CACHE_ALLOCATE))

static struct dsu {
	struct uncore_pmu pmu;
	uint64_t accesses, refills, write_backs, bus_accesses;
	bool on;
	uint32_t enabled, interrupts, selected;
	uint16_t types[COUNTERS];
	qemu_irq irq;
} dsus[MAX_CLUSTERS];

static const struct {
	const char *name;
	uint32_t reg;
} registers[] = {
#define NAMED(name) { "CLUSTERPM" #name "_EL1", name }
	NAMED(CR), NAMED(CNTENSET), NAMED(CNTENCLR), NAMED(OVSSET), NAMED(OVSCLR), NAMED(SELR),
	NAMED(INTENSET), NAMED(INTENCLR), NAMED(CCNTR), NAMED(XEVTYPER), NAMED(XEVCNTR),
	NAMED(CEID0), NAMED(CEID1),
};

static struct dsu *dsu_of(const struct core *core)
{
	return &dsus[core->index / CLUSTER_CPUS];
}

static uint32_t all_counters(void)
{
	return EVENT_COUNTERS | (model_switches.dsu_120 ? 0 : BIT(CYCLE_COUNTER));
}

void dsu_count(const struct core *core, bool refill, bool write_back)
{
	struct dsu *dsu = dsu_of(core);

	qatomic_inc(&dsu->accesses);
	qatomic_add(&dsu->refills, refill);
	qatomic_add(&dsu->write_backs, write_back);
	qatomic_add(&dsu->bus_accesses, refill + write_back);
}

static void update_irq(struct uncore_pmu *pmu)
{
	struct dsu *dsu = container_of(pmu, struct dsu, pmu);

	qemu_set_irq(dsu->irq, dsu->on && (pmu->overflows & dsu->interrupts) &&
		     !model_switches.lost_uncore_irq);
}

static void set_type(struct dsu *dsu, int n, uint16_t type)
{
	struct uncore_counter *counter = &dsu->pmu.counters[n];

	if (n < COUNTERS)
		dsu->types[n] = type;
	dsu->pmu.running &= ~BIT(n);
	counter->megahertz = type == CYCLES ? 2000 : type == BUS_CYCLES ? 1000 : 0;
	counter->total = type == L3D_CACHE ? &dsu->accesses :
			 type == L3D_CACHE_REFILL || type == L3D_CACHE_ALLOCATE ? &dsu->refills :
			 type == L3D_CACHE_WB ? &dsu->write_backs :
			 type == BUS_ACCESS ? &dsu->bus_accesses : NULL;
}

static void set_values(struct dsu *dsu, uint32_t counters, uint64_t value)
{
	for_each_counter(n, counters & all_counters())
		dsu->pmu.counters[n].value = dsu->pmu.wide & BIT(n) ? value : (uint32_t)value;
}

static bool has_selected(struct core *core, const struct dsu *dsu)
{
	if (dsu->selected >= COUNTERS)
		core_violation(core, "access to counter %u of the DSU, which has %d", dsu->selected,
			       COUNTERS);
	return dsu->selected < COUNTERS;
}

static uint64_t dsu_read(struct core *core, uint32_t reg)
{
	struct dsu *dsu = dsu_of(core);

	uncore_catch_up(&dsu->pmu);
	switch (reg) {
	case CR:
		return CR_ID | COUNTERS << 11 | dsu->on;
	case CNTENSET:
	case CNTENCLR:
		return dsu->enabled;
	case OVSSET:
	case OVSCLR:
		return dsu->pmu.overflows;
	case INTENSET:
	case INTENCLR:
		return dsu->interrupts;
	case SELR:
		return dsu->selected;
	case CCNTR:
		return dsu->pmu.counters[CYCLE_COUNTER].value;
	case XEVTYPER:
		return has_selected(core, dsu) ? dsu->types[dsu->selected] : 0;
	case XEVCNTR:
		return has_selected(core, dsu) ? dsu->pmu.counters[dsu->selected].value : 0;
	default:
		return extract64(EVENTS, reg == CEID0 ? 0 : 32, 32);
	}
}

static void store(struct core *core, struct dsu *dsu, uint32_t reg, uint64_t value)
{
	uint32_t counters = value & all_counters();

	switch (reg) {
	case CR:
		dsu->on = value & CR_E;
		/* Later DSUs reserve these two bits. */
		if (!model_switches.dsu_110)
			set_values(dsu, (value & CR_P ? EVENT_COUNTERS : 0) |
					(value & CR_C ? BIT(CYCLE_COUNTER) : 0), 0);
		break;
	case CNTENSET:
		dsu->enabled |= counters;
		break;
	case CNTENCLR:
		dsu->enabled &= ~counters;
		break;
	case OVSSET:
		dsu->pmu.overflows |= counters;
		break;
	case OVSCLR:
		dsu->pmu.overflows &= ~counters;
		break;
	case INTENSET:
		dsu->interrupts |= counters;
		break;
	case INTENCLR:
		dsu->interrupts &= ~counters;
		break;
	case SELR:
		dsu->selected = value & 31;
		break;
	case CCNTR:
		set_values(dsu, BIT(CYCLE_COUNTER), value);
		break;
	case XEVTYPER:
		if (has_selected(core, dsu))
			set_type(dsu, dsu->selected, value);
		break;
	case XEVCNTR:
		if (has_selected(core, dsu))
			set_values(dsu, BIT(dsu->selected), value);
		break;
	}
}

static void dsu_write(struct core *core, uint32_t reg, uint64_t value)
{
	struct dsu *dsu = dsu_of(core);
	size_t row = 0;

	if (model_switches.trap_dsu) {
		while (registers[row].reg != reg)
			row++;
		core_violation(core, "write of %s, which firmware traps", registers[row].name);
		return;
	}
	uncore_catch_up(&dsu->pmu);
	store(core, dsu, reg, value);
	uncore_run(&dsu->pmu, dsu->on ? dsu->enabled : 0);
}

/* Only the enable bit has a known value. */
static void power_up(struct dsu *dsu, struct core *core)
{
	dsu->on = false;
	dsu->enabled = core_random(core) & all_counters();
	dsu->interrupts = core_random(core) & all_counters();
	dsu->pmu.overflows = core_random(core) & all_counters();
	dsu->selected = core_random(core) & 31;
	for_each_counter(n, all_counters()) {
		set_values(dsu, BIT(n), core_random(core));
		set_type(dsu, n, n == CYCLE_COUNTER ? CYCLES : core_random(core));
	}
	uncore_run(&dsu->pmu, 0);
}

/* A core in deep idle waits with its MMU off. */
static bool is_down(CPUState *cpu)
{
	const CPUARMState *env = cpu_env(cpu);

	return ARM_CPU(cpu)->power_state != PSCI_ON ||
	       (cpu->halted && !((env->cp15.sctlr_el[1] | env->cp15.sctlr_el[2]) & SCTLR_M));
}

void dsu_core_lost_power(struct core *core)
{
	struct dsu *dsu = dsu_of(core);

	if (!model_switches.dsu_power_down || !dsu->irq)
		return;
	for (int i = dsu->pmu.first; i < dsu->pmu.first + dsu->pmu.cpus; i++)
		if (i != core->index && !is_down(qemu_get_cpu(i)))
			return;
	power_up(dsu, core);
}

static const char *dsu_trapped_by(struct core *core, uint32_t reg)
{
	return model_switches.trap_dsu && arm_current_el(core->env) == 1 ? "EL2" : NULL;
}

void dsu_define_registers(struct core *core)
{
	static const struct unit unit = { dsu_read, dsu_write, dsu_trapped_by };
	GHashTable *defined = env_archcpu(core->env)->cp_regs;

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		uint32_t reg = registers[i].reg;

		register_define(core, &unit, registers[i].name, reg, reg >= CEID0 ? PL1_R : PL1_RW);
		/* QEMU then takes its big lock around each access. */
		((ARMCPRegInfo *)get_arm_cp_reginfo(defined, reg))->type |= ARM_CP_IO;
	}
}

static void add_node(void *fdt, const struct dsu *dsu)
{
	g_autofree char *path = g_strdup_printf("/dsu-pmu-%td", dsu - dsus);
	uint32_t cpus[CLUSTER_CPUS];

	for (int i = 0; i < dsu->pmu.cpus; i++) {
		g_autofree char *cpu = g_strdup_printf("/cpus/cpu@%d", dsu->pmu.first + i);

		cpus[i] = cpu_to_be32(qemu_fdt_get_phandle(fdt, cpu));
	}
	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string(fdt, path, "compatible", "arm,dsu-pmu");
	qemu_fdt_setprop(fdt, path, "cpus", cpus, dsu->pmu.cpus * sizeof(*cpus));
	qemu_fdt_setprop_cells(fdt, path, "interrupts", GIC_FDT_IRQ_TYPE_SPI,
			       FIRST_SPI + (dsu - dsus), GIC_FDT_IRQ_FLAGS_LEVEL_HI);
}

/* From the last, because a new node goes before the others. */
void dsu_wire(void *fdt, DeviceState *gic)
{
	int cpus = current_machine->smp.cpus;

	for (int i = (cpus - 1) / CLUSTER_CPUS; i >= 0; i--) {
		struct dsu *dsu = &dsus[i];
		int first = i * CLUSTER_CPUS;

		uncore_pmu_init(&dsu->pmu, first, MIN(CLUSTER_CPUS, cpus - first), update_irq);
		dsu->pmu.wide = BIT(CYCLE_COUNTER) | (model_switches.dsu_110 ? EVENT_COUNTERS : 0);
		dsu->irq = qdev_get_gpio_in(gic, FIRST_SPI + i);
		power_up(dsu, cpu_env(qemu_get_cpu(first))->model_core);
		add_node(fdt, dsu);
	}
}

/* ACPI shows which processors a DSU has by putting them in one container with it. */
bool model_acpi_cluster(Aml *bus, Aml *processor, int index)
{
	const struct uncore_pmu *pmu = &dsus[index / CLUSTER_CPUS].pmu;
	int cluster = index / CLUSTER_CPUS;
	static Aml *container;

	if (!model_switches.dsu)
		return false;
	if (index == pmu->first) {
		container = aml_device("CL%02X", cluster);
		aml_append(container, aml_name_decl("_HID", aml_string("ACPI0010")));
		aml_append(container, aml_name_decl("_UID", aml_int(0x100 + cluster)));
		aml_append(container, uncore_acpi_device("DU", "ARMHD500", cluster,
							 aml_resource_template(),
							 FIRST_SPI + cluster, AML_EXCLUSIVE));
	}
	aml_append(container, processor);
	if (index == pmu->first + pmu->cpus - 1)
		aml_append(bus, container);
	return true;
}
