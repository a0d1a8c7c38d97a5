#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The self-tests of pmux, as a kselftest. Those whose registers firmware may trap run as far as
# the module's parameter firmware_allows lets them.

set -o pipefail

# A skip gets the key of what its test needs, from the list in runner/skips.py.
pmux selftest | sed -uE '
	s/ spe\.(type_masks|inverse_filter) # SKIP /&[spe-filters] /; t
	s/ spe\.source_filter # SKIP /&[spe-source-filter] /; t
	s/ spe\.discard # SKIP /&[spe-discard] /; t
	s/ spe\.interrupt # SKIP /&[spe-irq] /; t
	s/ (pmu|spe|brbe|dsu|dmc)\.[a-z_]+ # SKIP /&[\1] /'
