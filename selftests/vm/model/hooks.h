/* SPDX-License-Identifier: GPL-2.0-only */
/* All that QEMU's own files see of the model. hooks.py says where each call is made. */
#ifndef MODEL_HOOKS_H
#define MODEL_HOOKS_H

struct ArchCPU;
struct DisasContext;
struct TCGv_i64_d;
struct Aml;

/* A translation block's flag: the block reports its instructions to the model. */
#define MODEL_TB_WATCHED (1u << 30)

void model_set_identity(struct ArchCPU *cpu);
void model_define_registers(struct ArchCPU *cpu);
void model_reset(struct ArchCPU *cpu);
bool model_power_down(struct ArchCPU *cpu);
void model_check_shutdown(struct ArchCPU *cpu);

void model_translate_start(uint32_t tb_flags);
void model_translate_insn(struct DisasContext *dc, struct TCGv_i64_d *cpu_pc);
void model_translate_address(struct TCGv_i64_d *address);
void model_translate_exit(int slot, int64_t offset);
void model_translate_end(struct DisasContext *dc, struct TCGv_i64_d *cpu_pc);

void model_wire_board(void *fdt, DeviceState *gic, uint32_t gic_phandle);
void model_acpi_spe_interrupt(GArray *madt, struct ArchCPU *cpu);
void model_acpi_idle_states(struct Aml *bus, struct Aml *processor, int index);
bool model_acpi_cluster(struct Aml *bus, struct Aml *processor, int index);
void model_acpi_memory_controllers(struct Aml *bus);

#endif
