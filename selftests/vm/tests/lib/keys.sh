# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Hold output against the tables of Documentation/json.md. For tests that use tap.sh.

KEPT_OUTPUTS=$(mktemp -d)

# keep ANCHOR FORMAT COMMAND...: what the command prints is an example of that table. Where
# events and metrics are keys, the test lists them in NAMES.
keep()
{
	{ echo "$1 $2 ${NAMES-} ${*:3}"; "${@:3}"; } >"$(mktemp -p "$KEPT_OUTPUTS")"
}

# Each key that was kept is documented, and this test has kept each key of the tables that it owns.
expect_keys()
{
	python3 "${0%/*}/lib/json_keys.py" "$PMUX_CHECKOUT/Documentation/json.md" "${0##*/}" \
		"$KEPT_OUTPUTS"
}
