// SPDX-License-Identifier: GPL-2.0-only
// Latency histograms, and activity over time.

const SERIES_COLOURS = ['#e8703a', '#3b82d6', '#e9b730', '#38a37f', '#a868c9', '#5bc0de', '#9aa3af'];
// A histogram's bins double in width after this many.
const BINS_AN_OCTAVE = 4;

// `parts` are pairs of a colour and a share of the full height.
function bar(title, parts) {
	return element('div', { title }, parts.filter(part => part[1]).map(([background, share]) =>
		styled(element('div'), { background, height: `${100 * share}%`, minHeight: '1px' })));
}

function legend(entries) {
	return box('legend', entries.map(([swatch, name]) =>
		element('span', { title: name }, swatch, name)));
}

// The least latency that this share of the samples does not exceed.
function percentile(source, share) {
	let left = Math.ceil(share * source.total);

	return source.cycles.find((_, i) => (left -= source.samples[i]) <= 0);
}

const binOf = cycles => Math.floor(BINS_AN_OCTAVE * Math.log2(Math.max(cycles, 1)));

function histogram(source, firstBin, binCount, colour) {
	const bins = Array.from({ length: binCount }, () => ({ samples: 0 }));

	source.cycles.forEach((cycles, i) => {
		const bin = bins[binOf(cycles) - firstBin];

		bin.least ??= cycles;
		bin.most = cycles;
		bin.samples += source.samples[i];
	});
	const tallest = largest(bins.map(bin => bin.samples));

	return box('bars', bins.map(bin => bar(
		bin.samples ? `${bin.least} to ${bin.most} cycles: ${counted(bin.samples, 'sample')}` : '',
		[[colour, bin.samples / tallest]])));
}

function latencyCharts(event) {
	if (!event.latency.length)
		return note('No load or store has a latency; record with \'pmux mem record\'.');
	const sources = event.latency.map(source => ({ ...source, total: sum(source.samples) }));
	const octaveOf = cycles => Math.floor(binOf(cycles) / BINS_AN_OCTAVE);
	const first = Math.min(...sources.map(source => octaveOf(source.cycles[0])));
	const octaves = largest(sources.map(source => octaveOf(source.cycles.at(-1)))) + 1 - first;
	const ticks = Array.from({ length: octaves },
				 (_, i) => element('span', {}, grouped(2 ** (first + i))));

	sources.sort((a, b) => percentile(a, 0.5) - percentile(b, 0.5));
	return box('histograms', sources.flatMap(source => [
		box('source', source.name, element('small', {},
			`${counted(source.total, 'sample')}, median ${percentile(source, 0.5)}, ` +
			`99% ${percentile(source, 0.99)}`)),
		histogram(source, first * BINS_AN_OCTAVE, octaves * BINS_AN_OCTAVE, 'var(--accent)'),
	]), box('dim', 'Cycles'), box('axis', ticks));
}

function duration(nanoseconds) {
	const [unit, size] = [['s', 1e9], ['ms', 1e6], ['\u00b5s', 1e3]]
		.find(entry => nanoseconds >= entry[1]) ?? ['ns', 1];

	return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

function activityChart(event) {
	if (!event.activity)
		return note('The samples have no times; SPE needs ts_enable=1.');
	const { series, losses, nanoseconds } = event.activity;
	const totals = losses.map((_, slice) => sum(series.map(each => each.periods[slice])));
	const tallest = largest(totals);
	const step = nanoseconds / totals.length;
	const bars = totals.map((total, slice) => {
		const made = bar(`${duration(slice * step)}: ${counted(total, event.unit)}`,
				 series.map((each, i) => [SERIES_COLOURS[i], each.periods[slice] / tallest]));

		made.classList.toggle('lossy', losses[slice] > 0);
		return made;
	});
	const swatch = background => styled(element('i'), { background });
	const keys = series.map((each, i) => [swatch(SERIES_COLOURS[i]), each.name ?? 'other functions']);
	const units = event.unit === 'event' ? 'Events' : 'Samples';

	if (sum(losses))
		keys.push([swatch('var(--red)'), 'below the axis: loss or throttling']);
	return [
		box('dim', `${units} in each ${duration(step)}; the tallest bar is ${grouped(tallest)}.`),
		box('bars', bars),
		box('axis', [0, 1, 2, 3, 4].map(i => element('span', {}, duration(i * nanoseconds / 4)))),
		legend(keys),
	];
}
