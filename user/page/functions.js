// SPDX-License-Identifier: GPL-2.0-only
// The views of functions: the flame graph, and Hot spots, whose rows open into calls and code.

const CALLS_SHOWN = 5;

/**
 * From blue for blocked to orange for runnable.
 * @param {number} runnable  A fraction.
 */
const waitColour = runnable =>
	`hsl(${runnable > 0.5 ? 36 : 212} ${Math.abs(2 * runnable - 1) * 60 + 20}% 76%)`;

/** @param {Profile} profile @returns {FlameSource} */
function flameSource({ event, stacks }) {
	const { tree, own } = stacks;

	return {
		weights: { tree, total: own.of('period'), part: own.of('part') },
		totals: stacks.lacksFolded ? undefined : stacks.total.of('period'),
		colour: event.off_cpu ? frame => waitColour(frame.part / frame.total) : undefined,
		describe: ({ name, total, self, part }, root) => [
			`${percent(total, root.total)}, ${amount(total, event)}`,
			!state.inverted && name >= 0 && `self ${percent(self, root.total)}`,
			event.off_cpu &&
				`blocked ${duration(total - part)}, runnable ${duration(part)}`,
		].filter(Boolean).join('; '),
	};
}

/** @param {Tree} tree */
const foldingNote = tree => tree.totals && note(
	'The recording has more stacks than a page holds. In the rarest, "[rare calls]" stands ',
	'for the frames between the common callers and the sampled function.');

/** @param {Report} report @returns {View} */
function flameView(report) {
	const section = new Section('flame', 'Flame graph');
	const zoomedName = () => graph.path.at(-1)?.name ?? 0;
	const toRow = button('Go to its row', () => report.reveal(zoomedName()), 'link');
	const graph = new FlameGraph(toRow);
	const waitLegend = legend([
		[waitColour(0), 'mostly blocked'], [waitColour(1), 'mostly runnable'],
	]);
	/** @type {{ profile: Profile, source: FlameSource } | null} */
	let shown = null;

	return {
		section,
		update(profile) {
			const { event, stacks } = profile;

			shown = { profile, source: flameSource(profile) };
			section.label(stacks.own.estimated);
			section.show(graph.element, !stacks.period && nothingSelected(),
				     event.off_cpu && waitLegend, foldingNote(stacks.tree));
		},
		follow() {
			if (shown)
				graph.show(shown.source);
			toRow.hidden = !shown?.profile.hasRow(zoomedName());
		},
	};
}

/** @param {Profile} profile @param {number} name @param {'callers' | 'callees'} direction */
function callsTable(profile, name, direction) {
	const { stacks } = profile, calls = stacks.calls(name, direction);
	const rows = ranked(calls.of('period'));
	const columns = [
		shareColumn('Share', calls.of('period'), stacks.total.of('period')[name],
			    'Of this function\'s total'),
		countColumn('Samples', calls.of('samples')),
		profile.functionColumn('Function', row => row),
	];

	return box(direction, element('h3', {}, direction === 'callers' ? 'Called by' : 'Calls'),
		   rows.length ? new Table(CALLS_SHOWN).show({ rows, columns }) :
				 note('None was sampled.'));
}

/** @param {Profile} profile @param {number} name @returns {Child[]} */
function callsParts(profile, name) {
	const { tree } = profile.stacks;

	if (!tree.hasChains)
		return [note('Callers were not measured. Record a PMU event with ',
			     typed('-g'), '.')];
	return [
		box('pair', callsTable(profile, name, 'callers'),
		    callsTable(profile, name, 'callees')),
		tree.totals && note('The rarest calls are left out, or shown as "[rare calls]".'),
	];
}

/** @param {Profile} profile @param {Sums | undefined} code @param {number} name */
function codeParts({ event, stacks, names, report }, code, name) {
	const annotation = event.code?.annotations.find(each => each.name === name);
	const input = optionsText({ '-i': report.about.file });

	if (annotation && code)
		return annotationParts(annotation, code);
	if (names[name].kind === 'unknown' || !stacks.self.of('period')[name])
		return [];
	return [note('The page has the code of only the hottest functions. For this one, run ',
		     typed(`pmux annotate ${input} ${quoted(names[name].name)}`), '.')];
}

/** @param {Profile} profile @param {Sums | undefined} code @param {number} name */
function functionDetails(profile, code, name) {
	const label = labelOf(profile.names[name]);

	return [
		box('tools', typed(label), button('Find in the flame graph', () => {
			setState({ search: label, zoom: '' });
			document.getElementById('flame')?.scrollIntoView();
		}, 'link')),
		...callsParts(profile, name),
		...codeParts(profile, code, name),
	];
}

/** @param {Profile} profile @param {Sums | undefined} costs  By name. @returns {Column[]} */
function functionColumns({ stacks, names, event }, costs) {
	const { self, total, period } = stacks;
	const totals = shareColumn('Total', total.of('period'), period, 'With all that it calls');

	return [
		shareColumn('Self', self.of('period'), period, 'In the function itself'),
		...stacks.tree.hasCalls ? [totals] : [],
		{ title: 'Function', type: 'name', value: row => labelOf(names[row]) },
		{ title: 'Object', type: 'text', value: row => names[row].dso,
		  colour: () => 'dim' },
		countColumn('Samples', self.of('samples'), 'In the function itself'),
		...event.off_cpu ? stateColumns(total, ', with all that it calls') : [],
		...costs ? costColumns(costs) : [],
	];
}

/** @param {Report} report @returns {View} */
function hotSpotsView(report) {
	const section = new Section('functions', 'Hot spots'), table = new Table();
	const foldedNote = note('In a selection, totals leave out the frames of "[rare calls]".');
	let draw = () => {};
	const filter = new RowFilter(() => draw());

	section.tools.append(filter.element);
	report.reveal = name => {
		filter.element.value = '';
		table.opened.clear();
		draw();
		table.reveal(name);
	};
	return { section, update(profile) {
		const { event, stacks, names } = profile;
		const self = stacks.self.of('period'), total = stacks.total.of('period');
		const rows = indices(names.length).filter(name => profile.hasRow(name))
			.sort((a, b) => self[b] - self[a] || total[b] - total[a]);
		const code = event.code && profile.sums(event.code.tally);
		const costs = event.code && code?.grouped(unpack(event.code.names), names.length);
		const none = rows.length ? note('No function has such a name.') : nothingSelected();

		draw = () => {
			const passing = filter.apply(rows, name => labelOf(names[name]));

			section.show(passing.length ? table.show({
				rows: passing,
				columns: functionColumns(profile, costs),
				details: name => functionDetails(profile, code, name),
			}) : none, stacks.lacksFolded && foldedNote);
		};
		draw();
		section.label(stacks.own.estimated || Boolean(code?.estimated));
		if (rows.length && !event.off_cpu)
			return {
				label: 'Hottest function',
				figure: percent(self[rows[0]], stacks.period),
				detail: labelOf(names[rows[0]]),
			};
	} };
}
