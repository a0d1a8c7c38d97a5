#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The self-tests of pmux, as a kselftest. A board's firmware may trap the registers of some;
# set PMUX_ACCEPT_TRAPS=1 to run those too.

set -o pipefail

# A skip gets the key of what its test needs, from the list in runner/skips.py.
pmux selftest ${PMUX_LAB:+--all} ${PMUX_ACCEPT_TRAPS:+--all} | sed -uE '
	s/ spe\.(type_masks|inverse_filter) # SKIP /&[spe-filters] /; t
	s/ spe\.source_filter # SKIP /&[spe-source-filter] /; t
	s/ spe\.discard # SKIP /&[spe-discard] /; t
	s/ spe\.interrupt # SKIP /&[spe-irq] /; t
	s/ (pmu|spe|brbe)\.[a-z_]+ # SKIP /&[\1] /'
