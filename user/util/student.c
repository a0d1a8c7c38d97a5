// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/student.h"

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

double pmux_student_critical(double chance, double freedom)
{
	double low = 0, high = 1e9;

	for (int i = 0; i < BISECTIONS; i++)
		*(tails((low + high) / 2, freedom) > chance ? &low : &high) = (low + high) / 2;
	return high;
}
