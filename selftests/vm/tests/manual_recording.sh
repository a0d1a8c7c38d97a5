#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The manual's examples of recording and reporting.
#
# machine: --el2

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"

insmod /armpmu_x.ko

recording()
{
	run_examples recording.md
}

spe()
{
	run_examples spe.md
}

reports()
{
	run_examples reports.md
}

names()
{
	run_examples names.md
}

page()
{
	run_examples page.md
}

fields()
{
	run_examples fields.md
}

investigation()
{
	run_examples investigation.md
}

services()
{
	run_examples services.md
}

exporting()
{
	run_examples exporting.md
}

optimising()
{
	run_examples optimising.md
}

metrics()
{
	run_examples metrics.md
}

readme()
{
	run_examples ../README.md
}

run_tests recording spe reports names page fields metrics investigation services exporting optimising \
	readme
