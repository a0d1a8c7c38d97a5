#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The self-tests of pmux, as a kselftest. A board's firmware may trap the registers of some;
# set PMUX_ACCEPT_TRAPS=1 to run those too.

exec pmux selftest ${PMUX_LAB:+--all} ${PMUX_ACCEPT_TRAPS:+--all}
