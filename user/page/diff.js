// SPDX-License-Identifier: GPL-2.0-only
// The page of "pmux diff --html".

// A frame is coloured if its change is more than this many standard errors.
const ERRORS_TO_COLOUR = 3;
const UNCHANGED_COLOUR = 'hsl(220 12% 84%)';

/** @param {number} change  From -1, which is blue, to 1, which is red. */
const changeColour = change =>
	`hsl(${change > 0 ? '4 88%' : '208 82%'} ${88 - 26 * Math.sqrt(Math.abs(change))}%)`;

/** @param {number} old @param {number} now */
function changeText(old, now) {
	const change = 100 * (now - old) / Math.abs(old);

	return now === old ? '0.0%' : old ? `${change > 0 ? '+' : ''}${change.toFixed(1)}%` : 'new';
}

/** @param {Change} change */
const verdictOf = change => change.significant ? change.new > change.old ? 'more' : 'less' :
	change.significant === false ? 'within the noise' : 'noise unknown';

/**
 * More of a count is worse; of a metric, there is no telling.
 * @param {Change} change
 */
const toneOf = (change, isMetric = false) =>
	!change.significant ? 'dim' : isMetric ? 'bold' : change.new > change.old ? 'red' : 'green';

/** @param {Change} change */
const marginText = ({ margin, old }) =>
	margin === undefined || !old ? '' : `\u00b1${(100 * margin / Math.abs(old)).toFixed(1)}%`;

/**
 * A bar from the middle, over a band that is as wide as the margin.
 * @param {Change} change @param {number} scale  What reaches the edge. @param {string} tone
 */
function changeBar(change, scale, tone) {
	/** @param {number} value */
	const half = value => Math.min(50 * Math.abs(value) / scale || 0, 50);
	const size = half(change.new - change.old), margin = half(change.margin ?? 0);
	const left = change.new > change.old ? 50 : 50 - size;

	return box('change',
		   styled(span('margin'), { left: `${50 - margin}%`, width: `${2 * margin}%` }),
		   styled(span(tone), { left: `${left}%`, width: `${size}%` }));
}

/**
 * @param {Change[]} changes @param {Column[]} labels
 * @param {(row: number) => number} scaleOf @param {(row: number) => boolean} isMetric
 * @returns {Column[]}
 */
function changeColumns(changes, labels, scaleOf, isMetric = () => false) {
	/** @param {number} value */
	const format = value => Number.isInteger(value) ? grouped(value) : fourDigits(value);
	/** @param {number} row */
	const colour = row => toneOf(changes[row], isMetric(row));

	return [
		{ title: 'Change', type: 'real', colour,
		  value: row => changes[row].change_percent ?? Infinity,
		  draw: row => changeText(changes[row].old, changes[row].new) },
		...labels,
		{ title: 'Verdict', type: 'text', colour, value: row => verdictOf(changes[row]) },
		{ title: 'Margin', hint: 'What noise could explain', type: 'real',
		  colour: () => 'dim',
		  value: row => changes[row].margin, draw: row => marginText(changes[row]) },
		{ title: 'Old', type: 'count', format, value: row => changes[row].old },
		{ title: 'New', type: 'count', format, value: row => changes[row].new },
		{ title: 'Difference', type: 'count', format,
		  value: row => changes[row].new - changes[row].old },
		{ title: '', type: 'chart', value: () => '',
		  draw: row => changeBar(changes[row], scaleOf(row), colour(row)) },
	];
}

/**
 * @param {Tree} tree @param {EventHead & { step: number }} event  `step` is one sample's weight.
 * @param {number} noise  In percent. @param {boolean} byOld  Frames have their old widths.
 * @returns {FlameSource}
 */
function differentialSource(tree, event, noise, byOld) {
	const sums = tree.tally.sums(null), old = sums.of('part');
	const now = sums.of('period').map((both, node) => both - old[node]);
	/** @param {Frame} frame */
	const sides = ({ total, part }) => byOld ? [total, part] : [part, total];
	/** @param {number} count */
	const text = count => event.unit === 'ns' ? duration(count) : grouped(count);

	return {
		weights: { tree, total: byOld ? old : now, part: byOld ? now : old },
		describe(frame) {
			const [before, after] = sides(frame);

			return `${changeText(before, after)}, ` +
			       `from ${text(before)} to ${text(after)}`;
		},
		colour(frame) {
			const [before, after] = sides(frame), larger = Math.max(before, after);
			const error = Math.sqrt((before + after) * event.step);
			const margin = Math.hypot(ERRORS_TO_COLOUR * error, noise / 100 * larger);

			if (Math.abs(after - before) <= margin)
				return UNCHANGED_COLOUR;
			return changeColour((after - before) / larger);
		},
	};
}

/** @param {Compared} compared @returns {Finding} */
const totalFinding = (compared, isMetric = false) => ({
	label: compared.name, tone: toneOf(compared, isMetric),
	figure: changeText(compared.old, compared.new),
	detail: `${verdictOf(compared)} ${marginText(compared)}`,
});

/** @param {DiffAbout} about */
const diffSubject = about => `${baseName(about.old)} \u2192 ${baseName(about.new)}`;

/**
 * Two results of stat.
 * @param {DiffAbout} about @param {DiffData} data
 */
function countsDiffPage(about, { changes: { events, metrics } }) {
	const section = new Section('changes', 'Changes'), all = [...events, ...metrics];
	/** @param {number} row */
	const isMetric = row => row >= events.length;
	const findings = box('findings', all.map(
		(one, row) => one.significant && section.tile(totalFinding(one, isMetric(row)))));

	section.show(new Table(all.length).show({
		rows: indices(all.length),
		columns: changeColumns(all, [
			{ title: 'Name', type: 'name', value: row => all[row].name },
		], row => Math.abs(all[row].old), isMetric),
	}));
	buildPage('diff', diffSubject(about), [], findings, [section]);
}

/**
 * A function's name, which leads to its frames. One that is gone has only its old width.
 * @param {Change} change
 */
const frameLink = ({ sym, new: now }) => button(String(sym ?? ''), () => {
	setState({ search: String(sym), zoom: '', old: Number(!now) });
	document.getElementById('flame')?.scrollIntoView();
}, 'link');

/**
 * The table of one event's rows, and its findings.
 * @param {DiffData} data
 */
function changesView({ changes: { events }, keys, row_counts: counts }) {
	const section = new Section('changes', 'Changes'), table = new Table(15);
	let draw = () => {};
	const filter = new RowFilter(() => draw());

	section.tools.append(filter.element);
	return { section, update(/** @type {number} */ event) {
		const { rows } = events[event];
		/** @param {Change} row */
		const label = row => Object.keys(keys).map(key => row[key] ?? '').join(' ');
		const scale = largest(rows.map(row => Math.abs(row.new - row.old)));

		draw = () => section.show(table.show({
			rows: filter.apply(indices(rows.length), row => label(rows[row])),
			columns: changeColumns(rows, Object.entries(keys).map(([key, title]) => ({
				title, type: 'name', value: row => rows[row][key]?.toString(),
				draw: key === 'sym' ? row => frameLink(rows[row]) : undefined,
			})), () => scale),
		}), counts[event] > rows.length && note(
			typed('pmux diff --rows 0'),
			` lists ${counted(counts[event] - rows.length, 'more row')}.`));
		draw();
		return [totalFinding(events[event]), ...[1, -1].flatMap(sign => {
			const row = best(rows, each => each.significant ?
					 sign * (each.new - each.old) : 0);

			return row ? [{
				label: sign > 0 ? 'Grew most' : 'Shrank most', tone: toneOf(row),
				figure: changeText(row.old, row.new), detail: label(row),
			}] : [];
		})].map(finding => section.tile(finding));
	} };
}

/** @param {DiffAbout} about @param {DiffData} data */
function diffPage(about, data) {
	const { recordings } = about, { flames, names } = data;

	if (!recordings || !flames || !names)
		return countsDiffPage(about, data);
	const trees = flames.map(each => new Tree(each.stacks, names));
	const event = eventChooser(flames);
	const widths = new Switch(['New widths', 'Old widths'], old => setState({ old }));
	const graph = new FlameGraph(widths.element), flame = new Section('flame', 'Flame graph');
	const changes = changesView(data), findings = box('findings');
	const origins = recordings.map((recording, side) => {
		const section = new Section(side ? 'new' : 'old', side ? 'New' : 'Old', '', 'half');

		section.show(originList(recording), qualityList(recording));
		return section;
	});
	let drawnFor = '';
	/** @type {FlameSource} */
	let source;

	buildPage('diff', diffSubject(about), event, [...banners(recordings), findings],
		  [flame, changes.section, ...origins]);
	followState(() => {
		const index = state.event < flames.length ? state.event : 0;

		if (drawnFor !== `${index} ${state.old}`) {
			source = differentialSource(trees[index], flames[index], data.noise,
						    Boolean(state.old));
			fill(findings, changes.update(index));
			flame.show(graph.element, legend([
				[changeColour(0.6), 'more'], [changeColour(-0.6), 'less'],
				[UNCHANGED_COLOUR, 'within the noise'],
			]), note(`What is only in the ${state.old ? 'new' : 'old'} recording `,
				 'has no width here.'), foldingNote(trees[index]));
		}
		drawnFor = `${index} ${state.old}`;
		event.value = String(index);
		widths.show(state.old);
		graph.show(source);
	});
}
