// SPDX-License-Identifier: GPL-2.0-only
// Latency and misses, and one function by source line and by instruction.

const HOT_LINES = 6;
// A longer listing shows this many rows on each side of the place that it is opened at.
const LISTING_REACH = 120;

// A measure of misses, its name, and the measure that it is a part of.
const MISSES = [
	['l1', 'L1 misses', 'L1 rate', 'accesses'], ['llc', 'LLC misses', 'LLC rate', 'accesses'],
	['tlb', 'TLB misses', 'TLB rate', 'accesses'],
	['mispredicted', 'Mispredicts', 'Mispredict rate', 'branches'],
];

/**
 * @param {Sums} sums  Of the parts of a struct pmux_insn_stat.
 * @param {(row: number) => number | undefined} itemOf
 * @param {(row: number) => number | null} [latencyOf]
 * @returns {Column[]}
 */
function costColumns(sums, itemOf = row => row, latencyOf = row => meanLatency(sums, itemOf(row))) {
	/** @param {string} measure @param {number} row */
	const at = (measure, row) => sums.of(measure)[itemOf(row) ?? -1];

	return [
		{ title: 'Latency (cycles)', hint: 'The mean', type: 'real', value: latencyOf },
		...MISSES.flatMap(([measure, count, rate, whole]) => /** @type {Column[]} */ ([
			{ title: count, hint: 'Among the samples', type: 'count',
			  value: row => at(whole, row) ? at(measure, row) : null },
			{ title: rate, hint: `Of the sampled ${whole}`, type: 'percent',
			  value: row => percentOrNull(at(measure, row), at(whole, row)) },
		])),
	];
}

/** @param {Sums} sums @param {number | undefined} item */
function meanLatency(sums, item = -1) {
	return sums.of('timed')[item] ? sums.of('latency')[item] / sums.of('timed')[item] : null;
}

/** @param {Origin} origin */
const originKey = ({ file, line, inlined }) => JSON.stringify([file, line, inlined]);
/** @param {Origin} origin */
const lineName = ({ file, line }) => file ? `${baseName(file)}:${line}` : '[unknown]';

/** A function's instructions, in a box that scrolls. */
class Listing {
	/** @param {Annotation['listing']} rows @param {Column[]} columns */
	constructor(rows, columns) {
		this.rows = rows;
		this.columns = usedColumns({ columns, rows: indices(rows.length) });
		this.element = element('div', { className: 'scroll listing', tabIndex: 0 });
	}

	/** @param {number} centre  The row to bring into view. @param {number[]} marked */
	show(centre, marked) {
		const { rows, columns } = this;
		const first = Math.max(centre - LISTING_REACH, 0);
		const end = Math.min(centre + LISTING_REACH, rows.length);
		const shown = indices(end - first).map(i => element(
			'tr', { className: marked.includes(first + i) ? 'picked' : '' },
			columns.map(column => cell(column, first + i))));
		/** @param {string} text @param {number} row */
		const onward = (text, row) => button(text, () => {
			this.show(row, marked);
			this.element.focus();
		}, 'link more');
		const head = tableHead(columns.map(column => heading(column)));
		const after = rows.length - end;

		fill(this.element,
		     first && onward(`Show the ${grouped(first)} rows before`, first),
		     element('table', {}, head, element('tbody', {}, shown)),
		     after && onward(`Show the ${grouped(after)} rows after`, end));
		// It may not be on the page yet.
		queueMicrotask(() => {
			const view = this.element.getBoundingClientRect();
			const { top } = shown[centre - first].getBoundingClientRect();

			this.element.scrollTop += top - view.top - view.height / 2;
		});
	}
}

/**
 * The hottest lines, and the listing, which opens at the hottest instruction.
 * @param {Annotation} annotation @param {Sums} sums  Of all the event's items.
 * @returns {Child[]}
 */
function annotationParts({ lines, listing, no_code: noCode }, sums) {
	const period = sums.of('period');
	const lineNumbers = new Map(lines.map((line, i) => [originKey(line), i]));
	/** @param {number} row */
	const itemOf = row => listing[row].item ?? -1;
	const sampled = indices(listing.length).filter(row => period[itemOf(row)]);
	const whole = sum(sampled.map(row => period[itemOf(row)]));
	const rowsOf = groupBy(sampled, row => lineNumbers.get(originKey(listing[row])) ?? -1);
	const lineOfItem = new Int32Array(period.length).fill(-1);

	if (!whole)
		return [];
	rowsOf.forEach((rows, line) => rows.forEach(row => { lineOfItem[itemOf(row)] = line; }));
	const byLine = sums.grouped(lineOfItem, lines.length);
	const instructions = new Listing(listing, [
		{ title: 'Share', type: 'percent',
		  value: row => 100 * period[itemOf(row)] / whole || null },
		{ title: 'Instruction', type: 'source', value: row => listing[row].instruction,
		  colour: row => listing[row].address ? '' : 'remark' },
		{ title: 'Address', type: 'address', value: row => listing[row].address },
		{ title: 'Samples', type: 'count',
		  value: row => sums.of('samples')[itemOf(row)] || null },
		...costColumns(sums, itemOf),
	]);
	/** @param {number[]} rows */
	const open = rows => instructions.show(
		best(rows, row => period[itemOf(row)] + sums.of('latency')[itemOf(row)]) ?? 0,
		rows);

	/**
	 * One instruction's, as in pmux_insn_stat_add_to_line().
	 * @param {number} line
	 */
	function lineLatency(line) {
		const items = (rowsOf.get(line) ?? []).map(itemOf);
		const missed = items.filter(item => sums.of('l1')[item]);

		return meanLatency(sums, best(missed.length ? missed : items,
					      item => sums.of('latency')[item]));
	}

	const hottest = ranked(byLine.of('period')), table = new Table(HOT_LINES);
	const [latency, ...misses] = costColumns(byLine, line => line, lineLatency);
	let picked = hottest[0];

	open(rowsOf.get(picked) ?? [best(sampled, row => period[itemOf(row)]) ?? 0]);
	return [
		element('h3', {}, 'Hottest lines'),
		hottest.length ? box('lines', table.show({
			rows: hottest,
			columns: [
				shareColumn('Share', byLine.of('period'), whole),
				{ title: 'Line', type: 'text', value: row => lineName(lines[row]) },
				{ title: 'Source', type: 'source',
				  value: row => lines[row].source },
				countColumn('Samples', byLine.of('samples')),
				{ ...latency,
				  hint: 'The mean of the line\'s costliest instruction' },
				...misses,
			],
			isPicked: line => line === picked,
			pick: line => {
				picked = line;
				table.show();
				open(rowsOf.get(line) ?? []);
			},
		})) : note('No debug information is at hand.'),
		element('h3', {}, 'Instructions'),
		noCode && note(`No disassembly: ${noCode}.`),
		instructions.element,
	];
}
