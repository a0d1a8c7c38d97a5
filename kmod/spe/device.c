// SPDX-License-Identifier: GPL-2.0-only
/*
 * Owning SPE. Binding its platform device is what keeps the kernel's own SPE driver
 * out, so the module binds it only while a session uses SPE.
 */
#include <linux/mod_devicetable.h>
#include <linux/mutex.h>
#include <asm/virt.h>

#include "core/compat.h"
#include "core/error.h"
#include "core/sysreg.h"
#include "spe/device.h"

struct spe_cpu {
	struct armpmu_x_irq *irq;
	armpmu_x_spe_handler_t handler;	/* the owner's; it changes only on this CPU */
};

static DEFINE_PER_CPU(struct spe_cpu, spe_cpus);

static DEFINE_MUTEX(reservations_lock);
static unsigned int reservations;

static const struct of_device_id device_tree_names[] = {
	{ .compatible = ARMPMU_X_SPE_COMPATIBLE },
	{}
};

static const struct platform_device_id acpi_names[] = {
	{ .name = ARMPMU_X_SPE_ACPI_DEVICE },
	{}
};

/*
 * The driver has no .owner. Removing the owner's link from sysfs needs an allocation.
 * If that failed, the link would stay, and every later registration would fail.
 */
static struct platform_driver spe_driver = {
	.id_table = acpi_names,
	.driver = {
		.name = KBUILD_MODNAME,
		.bus = &platform_bus_type,
		.of_match_table = device_tree_names,
		.suppress_bind_attrs = true,
		.probe_type = PROBE_FORCE_SYNCHRONOUS,
	},
};

int armpmu_x_spe_reserve(void)
{
	int ret = 0;

	armpmu_x_assert_hw_unlocked();
	mutex_lock(&reservations_lock);
	if (!reservations)
		ret = driver_register(&spe_driver.driver);
	else	/* the other driver may have unbound since */
		ret = driver_attach(&spe_driver.driver);
	if (!ret)
		reservations++;
	mutex_unlock(&reservations_lock);
	return ret;
}

void armpmu_x_spe_unreserve(void)
{
	armpmu_x_assert_hw_unlocked();
	mutex_lock(&reservations_lock);
	if (!--reservations)
		driver_unregister(&spe_driver.driver);
	mutex_unlock(&reservations_lock);
}

void armpmu_x_spe_halt(void)
{
	lockdep_assert_irqs_disabled();
	armpmu_x_write(PMSCR_EL1, 0);
	isb(); /* no new sample after this */
	psb_csync(); /* those in flight become writes */
	dsb(nsh); /* and the writes complete */
	armpmu_x_write(PMBLIMITR_EL1, 0);
	isb(); /* disabled before the pointer and status are used */
}

void armpmu_x_spe_reset(void)
{
	/* PMSCR_EL12 controls sampling in guests, and nothing else initializes it. */
	if (is_kernel_in_hyp_mode())
		armpmu_x_write(PMSCR_EL12, 0);
	armpmu_x_spe_halt();
	armpmu_x_write(PMBPTR_EL1, 0);
	armpmu_x_write(PMBSR_EL1, 0);
	isb(); /* the interrupt is withdrawn */
}

void armpmu_x_spe_device_set_handler(armpmu_x_spe_handler_t handler)
{
	struct spe_cpu *spe_cpu = this_cpu_ptr(&spe_cpus);

	armpmu_x_spe_reset();
	spe_cpu->handler = handler;
	if (handler)
		armpmu_x_irq_unmask(spe_cpu->irq);
	else
		armpmu_x_irq_mask(spe_cpu->irq);
}

static irqreturn_t buffer_interrupt(int irq, void *cookie)
{
	armpmu_x_spe_handler_t handler = this_cpu_ptr(&spe_cpus)->handler;

	if (!ARMPMU_X_GET(PMBSR_EL1, S, armpmu_x_read(PMBSR_EL1)))
		return IRQ_NONE;
	if (!handler || !handler())
		armpmu_x_spe_reset(); /* the interrupt stays raised until the event is cleared */
	return IRQ_HANDLED;
}

static bool has_other_driver(const struct armpmu_x_irq_info *info)
{
	return (info->driver[0] && strcmp(info->driver, spe_driver.driver.name)) ||
	       (info->irq && armpmu_x_irq_is_taken(info));
}

/*
 * SPE may power up with its interrupt raised. Merely looking up a partitioned interrupt
 * unmasks it, and with no handler it would then storm. An event on a disabled buffer
 * belongs to no driver, so it can be cleared without owning the device.
 */
void armpmu_x_spe_clear_stale_irq(const struct armpmu_x_cpu *cpu)
{
	unsigned long flags;

	if (!cpu->caps.spe_version || ARMPMU_X_GET(PMBIDR_EL1, P, cpu->caps.pmbidr))
		return;
	local_irq_save(flags);
	if (!ARMPMU_X_GET(PMBLIMITR_EL1, E, armpmu_x_read(PMBLIMITR_EL1))) {
		armpmu_x_write(PMBSR_EL1, 0);
		isb(); /* the interrupt is withdrawn before it can be taken */
	}
	local_irq_restore(flags);
}

enum armpmu_x_reason
armpmu_x_spe_device_unavailable_reason(const struct armpmu_x_cpu *cpu,
				       char driver[ARMPMU_X_DRIVER_NAME_BYTES])
{
	struct armpmu_x_irq_info info;

	driver[0] = '\0';
	/* If the lookup ran out of memory, leave the error to armpmu_x_spe_device_get(). */
	if (armpmu_x_irq_info_find(&info, ARMPMU_X_UNIT_SPE, cpu->id))
		return ARMPMU_X_REASON_NONE;
	if (!has_other_driver(&info))
		return info.irq ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_NO_INTERRUPT;
	strscpy(driver, info.driver, ARMPMU_X_DRIVER_NAME_BYTES);
	return ARMPMU_X_REASON_HELD_BY_DRIVER;
}

int armpmu_x_spe_device_get(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err)
{
	struct spe_cpu *spe_cpu = per_cpu_ptr(&spe_cpus, cpu->id);
	struct armpmu_x_irq_info info;
	int ret;

	armpmu_x_assert_hw_locked();
	ret = armpmu_x_irq_info_find(&info, ARMPMU_X_UNIT_SPE, cpu->id);
	if (ret)
		return ret;
	ret = has_other_driver(&info) ? -EBUSY :
	      armpmu_x_irq_get(&spe_cpu->irq, &info, buffer_interrupt);
	if (ret == -EBUSY)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_DRIVER, 0);
	return ret;
}

void armpmu_x_spe_device_put(struct armpmu_x_cpu *cpu)
{
	armpmu_x_irq_put(&per_cpu_ptr(&spe_cpus, cpu->id)->irq);
}

struct armpmu_x_irq *armpmu_x_spe_device_irq(const struct armpmu_x_cpu *cpu)
{
	return per_cpu_ptr(&spe_cpus, cpu->id)->irq;
}
