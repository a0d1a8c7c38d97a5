// SPDX-License-Identifier: GPL-2.0-only
/* SPE's interrupt, and how the firmware's tables describe it and the PMU's. */
#include "model.h"
#include <libfdt.h>
#include "hw/arm/fdt.h"
#include "hw/intc/arm_gic_common.h"
#include "system/device_tree.h"

#define PPI_BASE	16
#define SPE_PPI		5
#define PMU_PPI		7

#define SPE_COMPATIBLE	"arm,statistical-profiling-extension-v1"

struct tree {
	void *fdt;
	char gic[64];	/* its path */
	bool partitioned;
};

static struct core *core_of(CPUState *cpu)
{
	return cpu_env(cpu)->model_core;
}

static bool has_spe_interrupt(const struct core *core)
{
	return core->has_spe && !model_switches.no_spe_irq;
}

/* Add a zero to each group of cells in every property of this name. */
static void widen(void *fdt, const char *property, int cells)
{
	for (int node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL)) {
		g_autoptr(GArray) wide = g_array_new(false, true, sizeof(fdt32_t));
		int size;
		const fdt32_t *old = fdt_getprop(fdt, node, property, &size);

		if (!old)
			continue;
		for (size_t i = 0; i < size / sizeof(*old); i += cells) {
			g_array_append_vals(wide, old + i, cells);
			g_array_set_size(wide, wide->len + 1);
		}
		fdt_setprop(fdt, node, property, wide->data, wide->len * sizeof(*old));
	}
}

/* A PPI of only some CPUs needs a fourth cell, and so then does every interrupt. */
static void allow_partitions(struct tree *tree)
{
	widen(tree->fdt, "interrupts", 3);
	widen(tree->fdt, "interrupt-map", 10);
	qemu_fdt_setprop_cell(tree->fdt, tree->gic, "#interrupt-cells", 4);
}

static uint32_t add_partition(struct tree *tree, const char *name, const GArray *cpus)
{
	g_autofree char *path = g_strdup_printf("%s/ppi-partitions%s", tree->gic, name);
	uint32_t phandle = qemu_fdt_alloc_phandle(tree->fdt);

	qemu_fdt_add_path(tree->fdt, path);
	qemu_fdt_setprop_cell(tree->fdt, path, "phandle", phandle);
	qemu_fdt_setprop(tree->fdt, path, "affinity", cpus->data, cpus->len * sizeof(fdt32_t));
	return phandle;
}

/* A node for the PMU or the SPE of one kind of core, if any CPU has it. */
static void add_device(struct tree *tree, const char *name, const char *compatible, int ppi, bool v3)
{
	g_autoptr(GArray) cpus = g_array_new(false, false, sizeof(fdt32_t));
	fdt32_t interrupt[4] = {
		cpu_to_fdt32(GIC_FDT_IRQ_TYPE_PPI), cpu_to_fdt32(ppi),
		cpu_to_fdt32(GIC_FDT_IRQ_FLAGS_LEVEL_HI),
	};
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		g_autofree char *path = g_strdup_printf("/cpus/cpu@%d", cpu->cpu_index);
		fdt32_t phandle = cpu_to_fdt32(qemu_fdt_get_phandle(tree->fdt, path));

		if (core_of(cpu)->is_v3 == v3 && (ppi == PMU_PPI || has_spe_interrupt(core_of(cpu))))
			g_array_append_val(cpus, phandle);
	}
	if (!cpus->len)
		return;
	if (tree->partitioned)
		interrupt[3] = cpu_to_fdt32(add_partition(tree, name, cpus));
	qemu_fdt_add_subnode(tree->fdt, name);
	qemu_fdt_setprop_string(tree->fdt, name, "compatible", compatible);
	qemu_fdt_setprop(tree->fdt, name, "interrupts", interrupt,
			 (3 + tree->partitioned) * sizeof(*interrupt));
}

void model_wire_board(void *fdt, DeviceState *gic, uint32_t gic_phandle)
{
	int shared = object_property_get_uint(OBJECT(gic), "num-irq", NULL) - GIC_INTERNAL;
	const struct core *first = core_of(first_cpu);
	struct tree tree = { fdt };
	bool mixed = false;
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		struct core *core = core_of(cpu);
		int line = shared + core->index * GIC_INTERNAL + PPI_BASE + SPE_PPI;

		if (has_spe_interrupt(core))
			core->spe_interrupt = qdev_get_gpio_in(gic, line);
		mixed |= core->is_v3 != first->is_v3;
		tree.partitioned |= mixed || core->has_spe != first->has_spe;
	}

	uncore_wire(fdt, gic);	/* before its interrupts might need widening */
	fdt_get_path(fdt, fdt_node_offset_by_phandle(fdt, gic_phandle), tree.gic, sizeof(tree.gic));
	if (tree.partitioned)
		allow_partitions(&tree);
	if (mixed) {
		qemu_fdt_nop_node(fdt, "/pmu");
		add_device(&tree, "/pmu-v3", "arm,armv8-pmuv3", PMU_PPI, true);
		add_device(&tree, "/pmu-n1", "arm,neoverse-n1-pmu", PMU_PPI, false);
	}
	add_device(&tree, "/spe-v3", SPE_COMPATIBLE, SPE_PPI, true);
	add_device(&tree, "/spe-n1", SPE_COMPATIBLE, SPE_PPI, false);
	idle_describe(fdt);
}

/* The MADT entry that has just been added ends in SPE's interrupt. */
void model_acpi_spe_interrupt(GArray *madt, ARMCPU *cpu)
{
	if (has_spe_interrupt(cpu->env.model_core))
		stw_le_p(madt->data + madt->len - 2, PPI_BASE + SPE_PPI);
}
