// SPDX-License-Identifier: GPL-2.0-only
// Top-down and other metrics for each function.

/**
 * Rounding does not shrink a margin.
 * @param {MetricJson} metric @param {(row: number) => Figure | null} figureOf @returns {Column}
 */
function metricColumn({ name, unit, formula, level }, figureOf) {
	const decimals = /percent|MPKI/.test(unit) ? 1 : 3, scale = 10 ** decimals;
	/** @param {number} value */
	const format = value => (Math.round(value * scale) / scale + 0).toFixed(decimals);
	/** @param {Figure | null} figure */
	const parts = figure => figure && [
		format(figure.value),
		span('dim', ` \u00b1${format(Math.ceil(figure.margin * scale) / scale)}`),
	];
	const whole = level > 1 ? 'percent of its parent' : unit;

	return {
		// A title may break after an underscore.
		title: name.replaceAll('_', '_\u200b'), type: 'real', format,
		hint: `${level ? `Top-down level ${level}, in` : 'In'} ${whole}: ${formula}`,
		value: row => figureOf(row)?.value, draw: row => parts(figureOf(row)),
	};
}

/** @param {(Figure | null)[]} shares  In percent. */
const splitBar = shares => shares.every(Boolean) && box('split', shares.map(
	(share, i) => styled(element('i'), {
		background: seriesColour(i), width: `${Math.max(share?.value ?? 0, 0)}%`,
	})));

/** @param {WindowSums} windows */
const droppedCell = ({ isDoubtful, dropped }) => [
	isDoubtful && badge('doubtful', 'Most windows were dropped. Try a shorter --window.'),
	` ${grouped(dropped)}`,
];

/** @param {MetricsJson} json @param {WindowSums[]} all @param {boolean} estimated */
function windowNotes({ metrics, least_windows: least, unlisted }, all, estimated) {
	const kept = sum(all.map(each => each.kept)), dropped = sum(all.map(each => each.dropped));

	return [
		note(`These are of user code, from ${counted(kept, 'window')}; `,
		     `${grouped(dropped)} more left their function`,
		     estimated ? '. ' : ' or were cut short. ',
		     'So short functions, and code near a call or a return, are left out. ',
		     'The interrupt before each window adds front-end stalls and misses. ',
		     `Margins have 95% confidence, and need ${least} windows of each event. `,
		     unlisted && `The page has no room for ${counted(unlisted, 'function')}.`),
		metrics.some(metric => metric.level > 1) &&
			note('Below the first level, a figure is in percent of its parent.'),
		...metrics.map(({ name, silent_event: silent }) => silent && note(
			`${name} has no figures: ${silent} counted nothing in any window, `,
			'and this core or its hypervisor may lack it.')),
	];
}

/** @param {Report} report @returns {View} */
function metricsView({ events }) {
	const event = events.find(each => each.metrics), json = event?.metrics;
	const topDown = json?.metrics.filter(metric => metric.level === 1) ?? [];
	const title = json && !topDown.length ? 'Metrics' : 'Top-down';
	const section = new Section('metrics', `${title} for each function`, title);
	const table = new Table(8);

	if (!event || !json)
		return { section, update: () => section.notMeasured('pmux record --topdown') };
	const { names, metrics } = json;
	const keys = legend(topDown.map((metric, i) => [seriesColour(i), metric.name]));

	return { section, update(profile) {
		const sums = profile.sums(json.tally);
		const thinning = sums.estimated ? Tally.of(json.tally).meanOfRows('windows') : 1;
		// The last is of the functions that have no row.
		const windows = indices(names.length + 1).map(
			row => new WindowSums(json, sums, row, thinning));
		const figures = windows.map(
			each => metrics.map(metric => once(() => each.figure(metric))));
		/** @param {number} row @param {MetricJson} metric */
		const figure = (row, metric) => figures[row][metrics.indexOf(metric)]();
		const periods = Float64Array.from(names, (_, row) => windows[row].period);
		const rows = ranked(periods).filter(
			row => metrics.some(each => Number.isFinite(windows[row].value(each))));
		const whole = sum(event.threads.sums(profile.cells).of('period'));

		section.label(sums.estimated, profile.remarkOn(event));
		section.show(rows.length ? table.show({ rows, columns: [
			shareColumn('Share', periods, whole),
			profile.functionColumn('Function', row => names[row]),
			{ title: '', type: 'chart', value: () => topDown.length ? '' : null,
			  draw: row => splitBar(topDown.map(metric => figure(row, metric))) },
			...metrics.map(metric => metricColumn(metric, row => figure(row, metric))),
			{ title: 'Windows', type: 'count', value: row => windows[row].kept },
			{ title: 'Dropped', type: 'count', value: row => windows[row].dropped,
			  draw: row => droppedCell(windows[row]) },
		] }) : note('No function has enough windows. Select or record a longer time.'),
		rows.length && keys, ...windowNotes(json, windows, sums.estimated));
		const [hottest] = rows;
		const worst = rows.length && best(topDown, one => figure(hottest, one)?.value ?? 0);

		if (worst && !windows[hottest].isDoubtful)
			return {
				label: `Top-down of ${labelOf(profile.names[names[hottest]])}`,
				figure: `${figure(hottest, worst)?.value.toFixed(1)}%`,
				detail: worst.name,
			};
	} };
}
