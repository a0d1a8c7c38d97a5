// SPDX-License-Identifier: GPL-2.0-only
// The page of "pmux stat -I --html": a chart for each count and metric, with one cursor for all.

/** @param {Series} series @param {number} value  A metric, or a count for each second. */
function seriesText({ metric, unit }, value) {
	if (metric)
		return `${fourDigits(value)}${unit?.startsWith('percent') ? '%' : ''}`;
	if (unit === 'ns')
		return `${duration(value)}/s`;
	return `${scaled(value, ['', 'k', 'M', 'G', 'T'])}${unit ? ` ${unit}` : ''}/s`;
}

/**
 * Below the first level of top-down, a metric is a part of its parent, whatever its unit says.
 * @param {Series[]} all  In the order of the tree. @param {Series} series @returns {Series}
 */
function withParent(all, series) {
	const level = series.level ?? 0;

	if (level < 2)
		return series;
	const above = all.slice(0, all.indexOf(series)).filter(each => each.level === level - 1);

	return { ...series, unit: `percent of ${above.pop()?.name ?? 'its parent'}` };
}

/**
 * A count's sum and its rate in some points, or a metric's value there. The rate or value is not a
 * number if there is none. A ratio of --metric-only has no formula, so it gets its mean.
 * @param {Series} series @param {StatData['points']} points @param {number[]} steps
 */
function measure({ metric, steps: formula, values }, points, steps) {
	const known = steps.filter(step => (values[step] ?? null) !== null);
	const rows = known.map(step => [values[step] ?? 0].flat().map(
		value => value * (metric && !formula ? points[step].elapsed : 1)));
	const totals = rows[0]?.map((_, i) => sum(rows.map(row => row[i])));

	if (!totals)
		return { total: NaN, value: NaN };
	return {
		total: totals[0],
		value: formula ? formulaValue(formula, totals) :
				 totals[0] / sum(known.map(step => points[step].elapsed)),
	};
}

/** One chart. Counts are drawn as rates, so that a short interval does not look like a dip. */
class Track {
	/**
	 * @param {string} title @param {Series[]} series  Several are stacked.
	 * @param {StatData['points']} points @param {(step: number | null) => void} point
	 */
	constructor(title, series, points, point) {
		const stacked = series.length > 1, count = points.length;
		const layers = series.map((each, layer) => ({
			colour: seriesColour(stacked ? layer : each.metric ? 3 : 1),
			values: points.map((_, step) => measure(each, points, [step]).value || 0),
		}));
		const top = largest(indices(count).map(
			step => sum(layers.map(layer => layer.values[step] || 0))));
		const doubt = series.find(each => each.status);
		const head = box('head', element('h3', {}, title),
				 doubt && badge(doubt.status ?? '', doubt.note ?? ''),
				 series[0].covers && span('dim', 'the whole machine'),
				 span('remark', top && `peak ${seriesText(series[0], top)}`));
		const keys = legend(layers.map((layer, i) => [layer.colour, series[i].name]));

		this.series = series;
		this.points = points;
		this.figure = element('output', { className: 'readout' });
		this.plot = new Plot(`${title} over time`, count, point,
				     (from, to) => setState({ from, to }));
		fill(this.plot.picture, stackedBars(layers, count, top));
		this.element = box(stacked ? 'track stacked' : 'track', head, this.figure,
				   this.plot.element, pointAxis(points), stacked && keys);
	}

	/** @param {Series} series @param {number[]} steps */
	figureOf(series, steps) {
		const { metric, unit = '', name } = series;
		const { total, value } = measure(series, this.points, steps);
		/** @param {string} figure @param {string} rest */
		const pair = (figure, rest) =>
			span('', element('b', {}, figure), span('dim', ` ${rest}\u2003`));

		if (!Number.isFinite(value))
			return span('dim', 'no figure ');
		const text = seriesText(series, value);

		if (this.series.length > 1)
			return pair(text, name);
		if (metric)
			return pair(text, unit.replace(/^percent ?/, ''));
		if (unit === 'ns')
			return pair(duration(total), text);
		return pair(unit ? `${fourDigits(total)} ${unit}` : grouped(total), text);
	}

	/** @param {number[]} steps */
	describe(steps) {
		fill(this.figure, this.series.map(series => this.figureOf(series, steps)));
	}
}

/**
 * Points are evenly spaced in the chart, whatever gaps the run had.
 * @param {StatData['points']} points
 */
function pointAxis(points) {
	const end = points[points.length - 1].end;

	return box('ticks ends', span('', '0'), span('', duration(1e9 * end)));
}

/** @param {StatAbout} about @param {StatData} data */
function statPage({ command }, data) {
	const { points } = data, scopes = groupBy(data.series, series => series.scope);
	const scope = chooser('Scope', [...scopes.keys()].map(name => option(name, name)),
			      who => setState({ who }));
	const time = timeChip(), whole = { from: 0, to: points.length };
	const summary = element('output', { id: 'selection' });
	const metrics = new Section('metrics', 'Metrics'), counts = new Section('counts', 'Counts');
	/** @type {Track[]} */
	let tracks = [];
	let drawnFor = '';

	/** @param {{ from: number, to: number }} range */
	const timesOf = ({ from, to }) => [points[from - 1]?.end ?? 0, points[to - 1].end]
		.map(seconds => duration(1e9 * seconds)).join(' to ');

	/** @param {number | null} step */
	function point(step) {
		const range = step === null ? selectedRange(points.length) ?? whole :
					      { from: step, to: step + 1 };
		const steps = indices(points.length).slice(range.from, range.to);

		fill(summary, element('b', {}, timesOf(range)),
		     ` of ${counted(data.intervals, 'interval')}. `,
		     'Point at a chart, or drag over it. ',
		     steps.length > 1 && data.series.some(each => each.metric && !each.steps) &&
			'A ratio of --metric-only is the mean of its intervals.');
		for (const track of tracks) {
			track.plot.showCursor(step);
			track.describe(steps);
		}
	}

	/** @param {Series[]} all */
	function draw(all) {
		const firstLevel = all.filter(series => series.level === 1);
		const topDown = firstLevel.length > 1 ? firstLevel : [];

		tracks = all.filter(series => !topDown.includes(series))
			.map(one => new Track(one.name, [withParent(all, one)], points, point));
		if (topDown.length)
			tracks.unshift(new Track('Top-down', topDown, points, point));
		for (const section of [metrics, counts]) {
			const own = tracks.filter(
				track => track.series[0].metric === (section === metrics));

			section.element.hidden = section.link.hidden = !own.length;
			section.show(box('tracks', own.map(track => track.element)));
		}
	}

	scope.hidden = scopes.size < 2;
	buildPage('stat', command.map(quoted).join(' ') || 'timeline', [scope, time], [
		summary,
		data.intervals_a_point > 1 &&
			box('banner', 'The run is too long for a bar for each interval, ',
			    `so a bar is ${grouped(data.intervals_a_point)} of them.`),
		data.partial && box('banner warning', 'There was no room for every scope. ',
				    'The total has them all.'),
	], [metrics, counts]);
	followState(() => {
		const [first] = scopes.keys(), who = scopes.has(state.who) ? state.who : first;
		const range = selectedRange(points.length);

		if (who !== drawnFor)
			draw(scopes.get(who) ?? []);
		scope.value = drawnFor = who;
		time.hidden = !range;
		fill(time, range && `${timesOf(range)} \u00d7`);
		tracks.forEach(track => track.plot.showRange(range));
		point(null);
	});
}
