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
	/**
	 * @param {MetricsJson} json @param {Sums} sums @param {number} row
	 * @param {number} thinning  How many windows each of those on the page stands for.
	 */
	constructor(json, sums, row, thinning) {
		/** @param {string} measure @param {number} cell */
		this.at = (measure, cell) =>
			cell < json.cells ? sums.of(measure)[row * json.cells + cell] : 0;
		this.json = json;
		this.sums = sums;
		this.start = row * json.cells;
		this.thinning = thinning;
		this.period = this.at('count', CELL_OPENED);
		this.kept = this.at('windows', CELL_KEPT);
		const strayed = this.at('windows', CELL_LEFT) + this.at('windows', CELL_RETURNED);
		// Between two estimates, this difference would be mostly noise.
		const missing = sums.estimated ? 0 : this.at('windows', CELL_OPENED) - this.kept;

		this.dropped = Math.max(missing, strayed);
		this.isDoubtful = strayed > 2 * this.kept;
	}

	/**
	 * An event's sum in each batch. The last ones may be missing.
	 * @param {string} measure @param {number} event
	 */
	batches(measure, event) {
		const { start, json: { cells, factors: { length } } } = this;
		const first = FIRST_BATCH + event * length, end = Math.min(first + length, cells);

		return this.sums.of(measure).subarray(start + first, start + end);
	}

	/**
	 * The function's count of each of a metric's events.
	 * @param {MetricJson} metric @param {number} without  A batch to leave out.
	 */
	counts({ events }, without = -1) {
		/** @param {Float64Array} batches */
		const rest = batches => sum(batches) - (batches[without] ?? 0);

		return events.map(event => event === null ? this.period :
			this.period * rest(this.batches('count', event)) /
				      rest(this.batches('cycles', event)));
	}

	/**
	 * With too few windows, it is not a number. It takes far less time than a margin does.
	 * @param {MetricJson} metric
	 */
	value(metric) {
		const least = this.json.least_windows * this.thinning;
		/** @param {number | null} event */
		const isRare = event =>
			event !== null && sum(this.batches('windows', event)) < least;

		if (metric.silent_event || this.kept < least || metric.events.some(isRare))
			return NaN;
		return formulaValue(metric.steps, this.counts(metric));
	}

	/** @param {MetricJson} metric @returns {Figure | null} */
	figure(metric) {
		const { period, kept, thinning, json: { factors } } = this, { steps } = metric;
		const value = this.value(metric);

		if (!Number.isFinite(value))
			return null;
		const windows = metric.events.map(
			event => event === null ? null : this.batches('windows', event));
		const trials = indices(factors.length)
			.filter(batch => windows.some(batches => batches?.[batch]))
			.map(batch => formulaValue(steps, this.counts(metric, batch)));
		const used = trials.length, mean = sum(trials) / used;
		const squares = sum(trials.map(trial => (trial - mean) ** 2));
		const unseen = UNSEEN_EVENTS * thinning * period * kept /
			       this.at('cycles', CELL_KEPT);
		const rarities = windows.map((batches, i) => {
			const raised = this.counts(metric);

			raised[i] += batches ? unseen / sum(batches) : 0;
			return formulaValue(steps, raised) - value;
		});
		const error = Math.sqrt(squares * (used - 1) / used);
		const margin = Math.hypot(factors[used - 1] * error, ...rarities);

		return Number.isFinite(margin) ? { value, margin } : null;
	}
}
