// SPDX-License-Identifier: GPL-2.0-only
// The structs that loads and stores touched. Each opens into its members, drawn by cache line.

const MOST_LINES_DRAWN = 8;
// With fewer of its objects at the start of a cache line, a struct's drawing gets a caveat.
const ALIGNED_ENOUGH = 0.9;

/**
 * An item may count for several of them, as a load of a pair does.
 * @param {Sums} sums @param {{ items: number[] }[]} parts
 */
const sumsOfParts = (sums, parts) => new Sums(measure => Float64Array.from(
	parts, part => sum(part.items.map(item => sums.of(measure)[item]))), sums.estimated);

/** @param {MemberJson} member */
const memberName = ({ name, bits }) => `${name ?? '(hole)'}${bits ? `:${bits}` : ''}`;

/**
 * The struct's first cache lines, or with many, those that have the hottest members.
 * @param {StructJson} struct @param {Float64Array} periods @param {number} lineBytes
 */
function layoutMap({ members, size }, periods, lineBytes) {
	const count = Math.ceil(size / lineBytes), hottest = largest(periods);
	const hotLines = ranked(periods).map(row => Math.floor(members[row].offset / lineBytes));
	const lines = count <= MOST_LINES_DRAWN ? indices(count) :
		[...new Set(hotLines)].slice(0, MOST_LINES_DRAWN).sort((a, b) => a - b);

	/** @param {number} line @param {number} row */
	function block(line, row) {
		const member = members[row], name = memberName(member);
		const from = Math.max(member.offset / lineBytes - line, 0);
		const to = Math.min((member.offset + member.size) / lineBytes - line, 1);
		const heat = periods[row] && 0.2 + 0.6 * periods[row] / hottest;

		return from < to && styled(element('i', {
			className: member.name ? '' : 'hole', title: name,
		}, member.name), {
			left: `${100 * from}%`, width: `${100 * (to - from)}%`,
			backgroundColor: heat ? `rgb(242 118 42 / ${heat})` : '',
		});
	}

	return box('bytes', lines.flatMap(line => [
		box('', `line ${line}`), box('layout', members.map((_, row) => block(line, row))),
	]));
}

/** @param {StructJson} struct @param {Sums} all  Of all items. @param {number} lineBytes */
function structDetails(struct, all, lineBytes) {
	const { members } = struct, sums = sumsOfParts(all, members), periods = sums.of('period');
	/** @param {string} measure */
	const whole = measure => sum(struct.items.map(item => all.of(measure)[item]));
	const known = [...new Set(members.flatMap(member => member.items))];
	const unknown = whole('samples') - sum(known.map(item => all.of('samples')[item]));
	const aligned = whole('aligned') / whole('placed'), period = whole('period');
	// A long struct's cold members would hide its hot ones.
	const rows = members.length > MORE_ROWS ? ranked(periods) : indices(members.length);
	/** @param {string} measure */
	const ifSampled = measure => (/** @type {number} */ row) =>
		periods[row] ? sums.of(measure)[row] : null;

	return [
		layoutMap(struct, periods, lineBytes),
		new Table(MORE_ROWS).show({ rows, columns: [
			{ title: 'Share', type: 'percent',
			  value: row => percentOrNull(periods[row], period) || null },
			{ title: 'Member', type: 'name', value: row => memberName(members[row]),
			  colour: row => members[row].name ? '' : 'yellow' },
			{ title: 'Type', type: 'text', value: row => members[row].type },
			{ title: 'Offset', type: 'id', value: row => members[row].offset },
			{ title: 'Bytes', type: 'count', value: row => members[row].size },
			{ title: 'Samples', type: 'count', value: ifSampled('samples') },
			{ title: 'Stores', type: 'count', value: ifSampled('stores') },
			...costColumns(sums),
		] }),
		rows.length < members.length && note(
			'Only the members that have samples are listed. For all, run ',
			typed(`pmux annotate --type ${quoted(struct.name)}`), '.'),
		unknown && note(`The member is unknown for ${grouped(unknown)} of the samples.`),
		aligned < ALIGNED_ENOUGH && note(
			'The lines are those of an object that starts one, ',
			`as ${percent(aligned, 1)} of those sampled did.`),
	];
}

/** @returns {View} */
function fieldsView() {
	const section = new Section('fields', 'Structs and fields', 'Structs');
	const table = new Table(6);

	table.opened.add(0);
	return { section, update(profile) {
		const event = profile.eventWith('fields');

		if (!event?.fields)
			return section.notMeasured('pmux mem record');
		const { types, tally, unlisted, line_bytes: lineBytes } = event.fields;
		const all = profile.sums(tally), sums = sumsOfParts(all, types);
		const rows = ranked(sums.of('period'));
		/** @param {number} row */
		const holes = row => sum(types[row].members.map(one => one.name ? 0 : one.size));

		section.label(all.estimated, profile.remarkOn(event));
		if (!types.length)
			return section.show(note(
				'No sampled load or store is known to touch a struct. ',
				'Build the program with ', typed('-g'), '.'));
		section.show(rows.length ? table.show({
			rows,
			columns: [
				shareColumn('Share', sums.of('period'), all.of('period')[0],
					    'Of all loads and stores, with its uses inside others'),
				{ title: 'Struct', type: 'name', value: row => types[row].name },
				{ title: 'Bytes', type: 'count', value: row => types[row].size },
				{ title: 'In holes', type: 'count', value: holes },
				countColumn('Samples', sums.of('samples')),
				...costColumns(sums),
			],
			details: row => structDetails(types[row], all, lineBytes),
		}) : nothingSelected(),
		unlisted && note(typed('pmux mem report --sort type'),
				 ` lists ${grouped(unlisted)} more.`));
	} };
}
