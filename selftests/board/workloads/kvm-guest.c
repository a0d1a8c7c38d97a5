// SPDX-License-Identifier: GPL-2.0-only
// cflags: -static
/*
 * kvm-guest ROUNDS: run a KVM guest with one vCPU. In each round the guest makes exactly
 * 100,000 loads at EL1 and as many at EL0, and then host_loop() makes as many in this process.
 *
 * At the end, print what the guest's own PMU counted: its loads at EL1, its loads at EL0 and
 * its cycles. If KVM offers no PMU, print nothing.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define LOADS_A_STEP	100000

/* The guest's physical addresses. A store to REPORT comes back to the host. */
#define RAM		0x100000
#define RAM_BYTES	0x10000
#define REPORT		0x200000

enum { KERNEL_LOADS, USER_LOADS, CYCLES, NR_COUNTS };

/*
 * The guest runs with its MMU off and its interrupts masked. It starts with
 * x0 = LOADS_A_STEP, x1 = REPORT, and x2 = whether it has a PMU.
 */
extern const char guest_start[], guest_end[];
asm(".pushsection .rodata\n"
	".macro	step\n"
	"	mov	x4, x0\n"
	"1:	ldrb	wzr, [x3]\n"
	"	subs	x4, x4, #1\n"
	"	b.ne	1b\n"
	".endm\n"
	".global guest_start, guest_end\n"
	".balign 2048\n"
	"guest_start:\n"
	"	adr	x3, guest_start\n"
	"	msr	vbar_el1, x3\n"
	"	cbz	x2, .Lround\n"
	"	ldr	w4, =0x40000070\n"	/* LD_SPEC, but not at EL0 */
	"	msr	pmevtyper0_el0, x4\n"
	"	ldr	w4, =0x80000070\n"	/* LD_SPEC, but not at EL1 */
	"	msr	pmevtyper1_el0, x4\n"
	"	msr	pmccfiltr_el0, xzr\n"
	"	mov	w4, #0x80000003\n"
	"	msr	pmcntenset_el0, x4\n"
	"	mov	x4, #0x47\n"		/* zero the counters, and start them */
	"	msr	pmcr_el0, x4\n"
	"	isb\n"
	".Lround:\n"
	"	step\n"
	"	adr	x4, .Luser\n"
	"	msr	elr_el1, x4\n"
	"	mov	x4, #0x3c0\n"		/* EL0, with interrupts masked */
	"	msr	spsr_el1, x4\n"
	"	eret\n"
	".Luser:\n"
	"	step\n"
	"	svc	#0\n"
	".ltorg\n"
	".org	guest_start + 0x400\n"		/* the vector of a system call */
	"	cbz	x2, 2f\n"
	"	mrs	x5, pmevcntr0_el0\n"
	"	mrs	x6, pmevcntr1_el0\n"
	"	mrs	x7, pmccntr_el0\n"
	"2:	str	x5, [x1]\n"
	"	str	x6, [x1, #8]\n"
	"	str	x7, [x1, #16]\n"
	"	b	.Lround\n"
	"guest_end:\n"
	".popsection");

static int checked(int result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", what);
	return result;
}

#define kvm_call(fd, request, argument) checked(ioctl(fd, request, argument), #request)

static void *map(size_t bytes, int fd)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	return memory;
}

static void load_guest(int vm)
{
	void *ram = map(RAM_BYTES, -1);
	struct kvm_userspace_memory_region region = {
		.guest_phys_addr = RAM, .memory_size = RAM_BYTES, .userspace_addr = (uintptr_t)ram,
	};

	memcpy(ram, guest_start, guest_end - guest_start);
	kvm_call(vm, KVM_SET_USER_MEMORY_REGION, &region);
}

/* @index counts from x0, and the PC comes after SP. */
static void set_register(int vcpu, size_t index, uint64_t value)
{
	struct kvm_one_reg reg = {
		.id = KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE | 2 * index,
		.addr = (uintptr_t)&value,
	};

	kvm_call(vcpu, KVM_SET_ONE_REG, &reg);
}

static int create_vcpu(int vm, int has_pmu)
{
	struct kvm_device_attr start_pmu = {
		.group = KVM_ARM_VCPU_PMU_V3_CTRL, .attr = KVM_ARM_VCPU_PMU_V3_INIT,
	};
	int vcpu = kvm_call(vm, KVM_CREATE_VCPU, 0);
	struct kvm_vcpu_init init;

	kvm_call(vm, KVM_ARM_PREFERRED_TARGET, &init);
	init.features[0] |= has_pmu << KVM_ARM_VCPU_PMU_V3;
	kvm_call(vcpu, KVM_ARM_VCPU_INIT, &init);
	if (has_pmu)
		kvm_call(vcpu, KVM_SET_DEVICE_ATTR, &start_pmu);
	set_register(vcpu, 0, LOADS_A_STEP);
	set_register(vcpu, 1, REPORT);
	set_register(vcpu, 2, has_pmu);
	set_register(vcpu, offsetof(struct user_pt_regs, pc) / sizeof(uint64_t), RAM);
	return vcpu;
}

static void run_round(int vcpu, const struct kvm_run *run, uint64_t counts[NR_COUNTS])
{
	for (size_t i = 0; i < NR_COUNTS; i++) {
		checked(TEMP_FAILURE_RETRY(ioctl(vcpu, KVM_RUN, 0)), "KVM_RUN");
		if (run->exit_reason != KVM_EXIT_MMIO ||
		    run->mmio.phys_addr != REPORT + i * sizeof(*counts))
			errx(EXIT_FAILURE, "the guest went astray: exit %u", run->exit_reason);
		memcpy(&counts[i], run->mmio.data, sizeof(*counts));
	}
}

static __attribute__((noipa)) void host_loop(void)
{
	unsigned long count = LOADS_A_STEP;

	asm volatile("1:	ldrb	wzr, [sp]\n"
		     "	subs	%[count], %[count], #1\n"
		     "	b.ne	1b"
		     : [count] "+r" (count) : : "cc");
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 10;
	int kvm = checked(open("/dev/kvm", O_RDWR), "/dev/kvm");
	int has_pmu = !!kvm_call(kvm, KVM_CHECK_EXTENSION, KVM_CAP_ARM_PMU_V3);
	int vm = kvm_call(kvm, KVM_CREATE_VM, 0);
	int vcpu = create_vcpu(vm, has_pmu);
	struct kvm_run *run = map(kvm_call(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), vcpu);
	uint64_t counts[NR_COUNTS] = {};

	load_guest(vm);
	while (rounds--) {
		run_round(vcpu, run, counts);
		host_loop();
	}
	if (has_pmu)
		printf("%lu %lu %lu\n", counts[KERNEL_LOADS], counts[USER_LOADS], counts[CYCLES]);
	return 0;
}
