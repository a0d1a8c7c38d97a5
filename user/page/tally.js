// SPDX-License-Identifier: GPL-2.0-only
// Adding up a tally for some of its cells. tally/tally.h explains the terms.

/** @param {Packed} packed */
const unpack = packed => new Float64Array(/** @type {number[]} */ (JSON.parse(`[${packed}]`)));

/** @param {Record<string, Packed>} columns */
const unpackAll = columns =>
	new Map(Object.entries(columns).map(([measure, packed]) => [measure, unpack(packed)]));

/** @typedef {Uint8Array | null} Cells  1 for each cell that is selected; null selects all. */

class Tally {
	/** @type {Map<TallyJson, Tally>} */
	static known = new Map();

	/**
	 * Each is unpacked once.
	 * @param {TallyJson} json
	 */
	static of(json) {
		const tally = Tally.known.get(json) ?? new Tally(json);

		Tally.known.set(json, tally);
		return tally;
	}

	/** @param {TallyJson} json */
	constructor(json) {
		const cells = new Uint32Array(unpack(json.cells));
		const items = new Uint32Array(unpack(json.items));

		for (let row = 1; row < cells.length; row++) {
			if (!cells[row])
				items[row] += items[row - 1];
			cells[row] += cells[row - 1];
		}
		this.count = json.count;
		this.cells = cells;
		this.items = items;
		this.rows = unpackAll(json.rows);
		this.whole = json.whole && unpackAll(json.whole);
	}

	/** @param {string} measure */
	column(measure) {
		return this.rows.get(measure) ?? new Float64Array(this.cells.length);
	}

	/** @param {string} measure */
	meanOfRows(measure) {
		return sum(this.column(measure)) / this.cells.length;
	}

	/** @param {Cells} selected */
	rowsIn(selected) {
		const { cells } = this, rows = new Uint32Array(cells.length);
		let count = 0;

		for (let row = 0; row < cells.length; row++)
			if (!selected || selected[cells[row]])
				rows[count++] = row;
		return rows.subarray(0, count);
	}

	/**
	 * A measure's sums, in bins that are chosen by cell and item.
	 * @param {Cells} selected @param {string} measure
	 * @param {number} count @param {(cell: number, item: number) => number} binOf
	 */
	bins(selected, measure, count, binOf) {
		const { cells, items } = this, values = this.column(measure);
		const sums = new Float64Array(count);

		for (let row = 0; row < cells.length; row++)
			if (!selected || selected[cells[row]])
				sums[binOf(cells[row], items[row])] += values[row];
		return sums;
	}

	/** @param {Cells} selected */
	sums(selected) {
		const { whole, items, count } = this;

		if (whole && !selected)
			return new Sums(measure => whole.get(measure) ?? new Float64Array(count),
					false);
		const rows = this.rowsIn(selected);

		return new Sums(measure => {
			const values = this.rows.get(measure), sums = new Float64Array(count);

			for (let i = 0; values && i < rows.length; i++)
				sums[items[rows[i]]] += values[rows[i]];
			return sums;
		}, Boolean(whole));
	}
}

/** For each measure, a sum for each item. A measure is added up when it is first asked for. */
class Sums {
	/** @param {(measure: string) => Float64Array} add @param {boolean} estimated */
	constructor(add, estimated) {
		this.add = add;
		this.estimated = estimated;
		/** @type {Map<string, Float64Array>} */
		this.known = new Map();
	}

	/** @param {string} measure */
	of(measure) {
		let sums = this.known.get(measure);

		if (!sums)
			this.known.set(measure, sums = this.add(measure));
		return sums;
	}

	/** @param {ArrayLike<number>} groups  Each item's, or -1 for none. @param {number} count */
	grouped(groups, count) {
		return new Sums(measure => {
			const values = this.of(measure), sums = new Float64Array(count);

			for (let item = 0; item < groups.length; item++)
				if (groups[item] >= 0)
					sums[groups[item]] += values[item];
			return sums;
		}, this.estimated);
	}
}
