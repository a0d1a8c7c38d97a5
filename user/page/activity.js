// SPDX-License-Identifier: GPL-2.0-only
// The two views that select: activity over time, and threads. Each follows the other's selection.

const STATE_COLOURS = { blocked: '#5b9be6', runnable: '#f0a030' };

/**
 * The heights come from the threads' own tally, which is seldom thinned. The stacks divide them.
 * @param {Profile} profile
 * @returns {{ totals: Float64Array, layers: (Layer & { name: string })[] }}
 */
function activityLayers({ grid, who, event, names }) {
	const cells = selectCells(grid, who, null), width = grid.slices + 1;
	const { tally, hosts } = event.tree;
	/** @param {string} measure */
	const bySlice = measure =>
		event.threads.bins(cells, measure, width, cell => cell % width).subarray(0, -1);
	const totals = bySlice('period');

	if (event.off_cpu) {
		const runnable = bySlice('part');

		return { totals, layers: [
			{ name: 'blocked', colour: STATE_COLOURS.blocked,
			  values: totals.map((total, slice) => total - runnable[slice]) },
			{ name: 'runnable', colour: STATE_COLOURS.runnable, values: runnable },
		] };
	}
	const self = tally.sums(cells).grouped(hosts, names.length).of('period');
	const hottest = ranked(self).slice(0, SERIES_COLOURS.length), count = hottest.length + 1;
	const layerOf = new Uint8Array(names.length).fill(hottest.length);

	hottest.forEach((name, layer) => { layerOf[name] = layer; });
	const bins = tally.bins(cells, 'period', width * count,
				(cell, node) => cell % width * count + layerOf[hosts[node]]);

	return { totals, layers: indices(count).map(layer => ({
		name: layer < hottest.length ? names[hottest[layer]].name : 'other functions',
		colour: layer < hottest.length ? SERIES_COLOURS[layer] : OTHER_COLOUR,
		values: totals.map((total, slice) => {
			const kept = sum(bins.subarray(slice * count, (slice + 1) * count));

			return kept ? total * bins[slice * count + layer] / kept :
				layer === hottest.length ? total : 0;
		}),
	})).filter(layer => sum(layer.values)) };
}

/** @param {Grid} grid @param {{ from: number, to: number }} range */
const rangeText = ({ slice }, { from, to }) =>
	`${duration(from * slice)} to ${duration(to * slice)}`;

/**
 * The figures of one bar, or with none, how to read the chart.
 * @param {Profile} profile @param {ReturnType<typeof activityLayers>} bars
 * @param {number | null} slice @returns {Children}
 */
function describeSlice({ grid, event }, { totals, layers }, slice) {
	if (slice === null)
		return span('dim', `Drag to select a time. A bar is ${duration(grid.slice)}, `,
			    `and the tallest has ${amount(largest(totals), event)}.`,
			    event.off_cpu && ' A wait counts at its end.');
	const top = best(layers, layer => layer.values[slice]);

	return [
		element('b', {}, rangeText(grid, { from: slice, to: slice + 1 })),
		span('', ` \u00b7 ${amount(totals[slice], event)}`,
		     top && `, ${percent(top.values[slice], totals[slice])} ${top.name}`,
		     unpack(grid.losses)[slice] && '; samples were lost or throttled'),
	];
}

/** @param {Report} report @returns {View} */
function activityView({ data: { grid } }) {
	const section = new Section('activity', 'Activity', 'Activity', 'wide');
	const readout = element('output', { className: 'readout' });
	/** @type {(slice: number | null) => void} */
	let describe = () => {};
	const plot = new Plot(
		'Activity over time. Drag, or hold Shift with the arrow keys, to select.',
		grid.slices, slice => describe(slice), (from, to) => setState({ from, to }));
	const losses = { colour: 'var(--red)', values: unpack(grid.losses).map(Math.sign) };
	const lossMarks = box('losses', stackedBars([losses], grid.slices, 1, 0));
	const axis = timeAxis(grid.slices * grid.slice);
	let drawnFor = '';

	/** @param {Profile} profile */
	function draw(profile) {
		const { event } = profile, bars = activityLayers(profile);
		const hasEstimates = event.tree.tally.whole && !event.off_cpu;
		/** @type {[string, string][]} */
		const keys = bars.layers.map(layer => [layer.colour, layer.name]);

		describe = slice => fill(readout, describeSlice(profile, bars, slice));
		describe(null);
		if (sum(losses.values))
			keys.push([losses.colour, 'under the axis: loss or throttling']);
		fill(plot.picture, stackedBars(bars.layers, grid.slices, largest(bars.totals)));
		section.label(Boolean(event.threads.whole),
			      hasEstimates ? 'its colours are estimates' : '');
		section.show(readout, plot.element, lossMarks, axis, legend(keys));
	}

	return { section, update(profile) {
		const wanted = `${profile.report.events.indexOf(profile.event)} ${profile.who}`;

		if (!grid.slices)
			section.show(note('The samples have no times; SPE needs ',
					  typed('ts_enable=1'), '.'));
		else if (wanted !== drawnFor)
			draw(profile);
		drawnFor = wanted;
		plot.showRange(profile.range);
	} };
}
