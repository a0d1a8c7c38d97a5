// SPDX-License-Identifier: GPL-2.0-only
/* What "places" opens with dlopen(). */

void plugin_spin(unsigned long turns)
{
	for (volatile unsigned long left = turns; left; left--)
		;
}
