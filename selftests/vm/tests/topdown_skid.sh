#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Counting windows where an interrupt comes half a window late, as it may on silicon.
#
# machine: --direct --model skid=200
# soak: --model skid=200
# soak: --cpu n1 --model skid=200
# soak: --direct --model smt

insmod /armpmu_x.ko
exec "$BOARD/topdown.sh" each_function_has_its_own_figures a_callee_is_kept_out_of_its_caller \
	another_session_counts_exactly
