// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "diff/changes.h"
#include "util/alloc.h"

#define FALSE_ALARMS	0.05
#define MANY_DEGREES	1000	/* from here on, Student's distribution is the normal one */
#define BISECTIONS	60

/* The chance that Student's t is further than @t from 0, by the finite series for whole degrees. */
static double tails(double t, double freedom)
{
	double angle, cosine_squared, term, sum = 0;
	int degrees;

	if (freedom > MANY_DEGREES)
		return erfc(t / M_SQRT2);
	degrees = (int)fmax(freedom + 1e-6, 1);
	angle = atan(t / sqrt(degrees));
	cosine_squared = cos(angle) * cos(angle);
	term = degrees % 2 ? cos(angle) : 1;
	for (int power = degrees % 2; power <= degrees - 2; power += 2) {
		sum += term;
		term *= cosine_squared * (power + 1) / (power + 2);
	}
	return 1 - (degrees % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum);
}

/* How many standard errors from 0 a difference is, that noise exceeds with this @chance. */
static double critical_value(double chance, double freedom)
{
	double low = 0, high = 1e9;

	for (int i = 0; i < BISECTIONS; i++)
		*(tails((low + high) / 2, freedom) > chance ? &low : &high) = (low + high) / 2;
	return high;
}

/* The chance of a false alarm is shared out among all changes that could raise one. */
void pmux_changes_judge(struct pmux_changes *changes, double noise)
{
	double tests = 0, freedom = 0, critical = 0;

	pmux_array_for_each(compared, changes->list, changes->count)
		pmux_array_for_each(change, compared->list, compared->count)
			tests += !change->too_rare && !isnan(change->variance);
	pmux_array_for_each(compared, changes->list, changes->count) {
		pmux_array_for_each(change, compared->list, compared->count) {
			double allowance = noise / 100 * fmax(fabs(change->old), fabs(change->new));

			if (change->freedom != freedom)
				critical = critical_value(FALSE_ALARMS / fmax(tests, 1), change->freedom);
			freedom = change->freedom;
			change->margin = hypot(critical * sqrt(change->variance) + change->step,
					       allowance);
			change->significant = !change->too_rare &&
					      fabs(change->new - change->old) > change->margin;
		}
	}
}

double pmux_change_percent(const struct pmux_change *change)
{
	return change->new == change->old ? 0 : 100 * (change->new - change->old) / fabs(change->old);
}

void pmux_changes_free(struct pmux_changes *changes)
{
	pmux_array_for_each(compared, changes->list, changes->count) {
		free(compared->name);
		free(compared->list);
		pmux_table_free(&compared->labels);
	}
	free(changes->list);
}
