// SPDX-License-Identifier: GPL-2.0-only
// A function's metrics in a selection, by the method that metrics/figures.c explains.

// A function's first cells, as in metrics/window_sums.c. Each event's batches follow them.
const [CELL_OPENED, CELL_KEPT, CELL_LEFT, CELL_RETURNED, FIRST_BATCH] = indices(5);
// An event that was never seen may still have a mean of so many, with 95% confidence.
const UNSEEN_EVENTS = 3;

/** @type {Record<string, (left: number, right: number) => number>} */
const OPERATORS = {
	'+': (left, right) => left + right,
	'-': (left, right) => left - right,
	'*': (left, right) => left * right,
	'/': (left, right) => right ? left / right : NaN,
	'<': (left, right) => left * 2 ** right,
	min: Math.min,
	max: Math.max,
};

/** @param {string} steps  From pmux_formula_postfix(). @param {number[]} counts */
function formulaValue(steps, counts) {
	/** @type {number[]} */
	const stack = [];

	for (const step of steps.trim().split(' ')) {
		if (step in OPERATORS) {
			const [left, right] = stack.splice(-2);

			stack.push(OPERATORS[step](left, right));
		} else {
			stack.push(step[0] === '#' ? counts[Number(step.slice(1))] : Number(step));
		}
	}
	return stack[0];
}

/** @typedef {{ value: number, margin: number }} Figure */

/** The counting windows of one function. */
class WindowSums {
	/** @param {MetricsJson} json @param {Sums} sums @param {number} row */
	constructor(json, sums, row) {
		/** @param {string} measure @param {number} cell */
		this.at = (measure, cell) =>
			cell < json.cells ? sums.of(measure)[row * json.cells + cell] : 0;
		this.json = json;
		this.period = this.at('count', CELL_OPENED);
		this.kept = this.at('windows', CELL_KEPT);
		const strayed = this.at('windows', CELL_LEFT) + this.at('windows', CELL_RETURNED);

		this.dropped = Math.max(this.at('windows', CELL_OPENED) - this.kept, strayed);
		this.isDoubtful = strayed > 2 * this.kept;
	}

	/**
	 * An event's sums, in each batch and in all.
	 * @param {number} event
	 */
	ofEvent(event) {
		const { length } = this.json.factors, first = FIRST_BATCH + event * length;
		const [windows, count, cycles] = ['windows', 'count', 'cycles'].map(measure => {
			const batches = indices(length).map(i => this.at(measure, first + i));

			return { batches, all: sum(batches) };
		});

		return { windows, count, cycles };
	}

	/**
	 * With too few windows, there is none.
	 * @param {MetricJson} metric @returns {Figure | null}
	 */
	figure({ steps, events: places, silent_event: silent }) {
		const { period, kept, json: { factors, least_windows: least } } = this;
		const events = places.map(place => place === null ? null : this.ofEvent(place));
		/** @param {number} batch  One to leave out, or -1. */
		const countsWithout = batch => events.map(event => !event ? period :
			period * (event.count.all - (event.count.batches[batch] ?? 0)) /
				 (event.cycles.all - (event.cycles.batches[batch] ?? 0)));

		if (silent || kept < least || events.some(one => one && one.windows.all < least))
			return null;
		const counts = countsWithout(-1), value = formulaValue(steps, counts);
		const trials = indices(factors.length)
			.filter(batch => events.some(event => event?.windows.batches[batch]))
			.map(batch => formulaValue(steps, countsWithout(batch)));
		const used = trials.length, mean = sum(trials) / used;
		const squares = sum(trials.map(trial => (trial - mean) ** 2));
		const unseen = UNSEEN_EVENTS * period * kept / this.at('cycles', CELL_KEPT);
		const rarities = events.map((event, i) => {
			const raised = [...counts];

			raised[i] += event ? unseen / event.windows.all : 0;
			return formulaValue(steps, raised) - value;
		});
		const error = Math.sqrt(squares * (used - 1) / used);
		const margin = Math.hypot(factors[used - 1] * error, ...rarities);

		return Number.isFinite(margin) ? { value, margin } : null;
	}
}
