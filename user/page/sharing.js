// SPDX-License-Identifier: GPL-2.0-only
// Contended cache lines, each with a map of the bytes that each thread uses.

const SHARING_IN_A_SELECTION =
	'shares are among these lines; kinds and threads are of the whole recording';

/**
 * The columns of "pmux c2c", with the selection's figures in place of the recording's.
 * @param {FixedColumn[]} fixed @param {Sums} sums @param {(row: number) => number} itemOf
 */
function sharingColumns(fixed, sums, itemOf, whole = 0) {
	/** @param {string} measure */
	const of = measure => (/** @type {number} */ row) => sums.of(measure)[itemOf(row)];
	/** @param {number} row */
	const misses = row => of('peer')(row) + of('other')(row);
	/** @type {Map<string, Column['value']>} */
	const figures = new Map([
		['Share', row => percentOrNull(of('period')(row), whole)],
		['Loads', of('loads')], ['Stores', of('stores')],
		['From peer', of('peer')], ['Other misses', of('other')],
		['Latency', row => of('latency')(row) / misses(row) || null],
	]);

	return fixed.map(fixedColumn).map(column => ({
		...column,
		title: column.title.replace(/^Latency$/, 'Latency (cycles)'),
		value: figures.get(column.title) ?? column.value,
	}));
}

/** @param {Column[]} columns @param {string} title */
const columnCalled = (columns, title) => columns.find(column => column.title === title);

/** @param {Column[]} columns @param {number[]} rows @param {number} lineBytes */
function byteMap(columns, rows, lineBytes) {
	/** @param {string} title @param {number} row */
	const value = (title, row) => columnCalled(columns, title)?.value(row);
	const threads = groupBy(rows, row => value('Thread', row) ?
		`${value('Name', row) ?? 'thread'} ${value('Thread', row)}` :
		`CPU ${value('CPU', row) ?? 'unknown'}`);

	/** @param {number[]} uses */
	function bytesOf(uses) {
		const bytes = indices(lineBytes).map(() => element('i'));

		for (const row of uses) {
			const offset = Number(value('Offset', row));
			const end = offset + Number(value('Bytes', row) ?? 1);

			for (const byte of bytes.slice(offset, end)) {
				byte.classList.add(value('Stores', row) ? 'written' : 'read');
				byte.title = String(value('Variable', row) ?? `offset ${offset}`);
			}
		}
		return box('line', bytes);
	}

	return [
		box('bytes', [...threads].flatMap(([who, uses]) => [box('', who), bytesOf(uses)])),
		legend([['var(--accent)', 'read'], ['var(--red)', 'written']]),
	];
}

/** @param {Profile} profile @param {Sums} sums @param {number} line @returns {Children} */
function lineDetails(profile, sums, line) {
	const { details, items_a_line: stride, bytes } = profile.report.data.sharing;
	const { advice, count, uses } = details[line], listed = uses[0].values.length;
	/** @param {number} use */
	const itemOf = use => line * stride + use;
	const rows = indices(listed).filter(
		use => sums.of('loads')[itemOf(use)] + sums.of('stores')[itemOf(use)]);
	const columns = sharingColumns(uses, sums, itemOf);
	const functions = columnCalled(columns, 'Function');

	if (functions)
		functions.draw = use => {
			const text = cellText(functions, use);
			const name = profile.names.findIndex(
				each => each.name === text && each.dso && !each.inlined);

			return name < 0 ? text : profile.link(name);
		};
	return [
		element('p', {}, advice),
		...byteMap(columns, rows, bytes),
		new Table(listed).show({ rows, columns }),
		count > listed && note(typed('pmux c2c --csv'),
				       ` lists ${counted(count - listed, 'more use')}.`),
	];
}

/**
 * A line's uses, in all events together.
 * @param {Profile} profile @param {number} count  Of items.
 */
function sharingSums(profile, count) {
	const parts = profile.report.data.events.flatMap(
		event => event.sharing ? [profile.sums(event.sharing)] : []);
	/** @param {string} measure */
	const add = measure => Float64Array.from(
		indices(count), item => sum(parts.map(part => part.of(measure)[item])));

	return new Sums(add, parts.some(part => part.estimated));
}

/** @param {Report} report @returns {View} */
function sharingView({ data: { sharing } }) {
	const section = new Section('sharing', 'Contended cache lines', 'Sharing');
	const { details, lines, unlisted, items_a_line: stride } = sharing, table = new Table(8);
	const lineOf = indices(details.length * stride).map(item => Math.floor(item / stride));
	const caveat = sharing.caveat && note(sharing.caveat);
	const more = unlisted && note(typed('pmux c2c --rows 0'),
				      ` lists up to ${grouped(unlisted)} more.`);

	table.opened.add(0);
	return { section, update(profile) {
		if (!sharing.measured)
			return section.notMeasured('pmux mem record');
		if (!details.length)
			return section.show(note('No contended cache line was found.'), caveat);
		const sums = sharingSums(profile, lineOf.length);
		const byLine = sums.grouped(lineOf, details.length);
		const period = byLine.of('period'), rows = ranked(period);
		const columns = sharingColumns(lines, byLine, line => line,
					       profile.cells ? sum(period) : sharing.period);
		/** @param {string} title */
		const ofWorst = title => columnCalled(columns, title)?.value(rows[0]);

		section.label(sums.estimated, profile.cells ? SHARING_IN_A_SELECTION : '');
		section.show(caveat, rows.length ? table.show({
			rows, columns, details: line => lineDetails(profile, sums, line),
		}) : note('The selection has no contended sample in these lines.'), more);
		if (rows.length)
			return {
				label: 'Most contended line', figure: String(ofWorst('Kind')),
				tone: columnCalled(columns, 'Kind')?.colour?.(rows[0]),
				detail: String(ofWorst('Variables') ?? ofWorst('Cache line')),
			};
	} };
}
