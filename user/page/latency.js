// SPDX-License-Identifier: GPL-2.0-only
// The latency of loads and stores, by where they found their data.

// A histogram's bins double in width after this many.
const BINS_AN_OCTAVE = 4;

/** @typedef {{ cycles: number, samples: number }[]} Latencies  In rising order. */
/** @typedef {{ first: number, count: number }} Octaves  The powers of two that an axis spans. */

/** @param {number} cycles */
const binOf = cycles => Math.floor(BINS_AN_OCTAVE * Math.log2(Math.max(cycles, 1)));
/** @param {Latencies} latencies */
const samplesIn = latencies => sum(latencies.map(each => each.samples));
/** @param {Latencies} latencies */
const cyclesIn = latencies => sum(latencies.map(each => each.cycles * each.samples));

/**
 * The least latency that so many percent do not exceed.
 * @param {Latencies} latencies @param {number} rank
 */
function percentile(latencies, rank) {
	let left = rank * samplesIn(latencies);

	return latencies.find(each => (left -= 100 * each.samples) <= 0)?.cycles;
}

/**
 * @param {string} source @param {Latencies} latencies
 * @param {Octaves} octaves @param {HTMLElement} readout
 */
function histogram(source, latencies, octaves, readout) {
	const first = octaves.first * BINS_AN_OCTAVE, count = octaves.count * BINS_AN_OCTAVE;
	const bins = groupBy(latencies, each => binOf(each.cycles) - first);
	const values = indices(count).map(bin => samplesIn(bins.get(bin) ?? []));
	const plot = new Plot(`Latencies of ${source}`, count, bin => {
		const held = bins.get(bin ?? -1);

		fill(readout, held && [
			element('b', {}, source),
			span('', ` \u00b7 ${held[0].cycles} to ${held.at(-1)?.cycles} cycles: `,
			     counted(samplesIn(held), 'sample')),
		]);
	});

	fill(plot.picture,
	     stackedBars([{ colour: 'var(--accent)', values }], count, largest(values)));
	return plot.element;
}

/**
 * The axis is the whole recording's, so that selections can be compared by eye.
 * @param {LatencyLabel[]} labels @returns {Octaves}
 */
function octavesOf(labels) {
	const used = new Set(labels.map(label => Math.floor(binOf(label.cycles) / BINS_AN_OCTAVE)));
	const first = Math.min(...used);

	return { first, count: largest(used) + 1 - first };
}

/** @param {LatencyLabel[]} labels @param {Float64Array} counts  Of each label. */
function latenciesBySource(labels, counts) {
	const all = labels.map((label, item) => ({ ...label, samples: counts[item] }));

	return [...groupBy(all, each => each.hw_dsrc)].map(([source, latencies]) => ({
		source,
		latencies: latencies.filter(one => one.samples).sort((a, b) => a.cycles - b.cycles),
	}));
}

/** @returns {View} */
function latencyView() {
	const section = new Section('latency', 'Latency by data source', 'Latency');
	const table = new Table(), readout = element('output', { className: 'readout' });

	section.tools.append(readout);
	return { section, update(profile) {
		const event = profile.eventWith('latency');

		if (!event?.latency)
			return section.notMeasured('pmux mem record');
		const { labels, tally } = event.latency, sums = profile.sums(tally);
		const sources = latenciesBySource(labels, sums.of('samples'));
		const samples = Float64Array.from(sources, each => samplesIn(each.latencies));
		const cycles = Float64Array.from(sources, each => cyclesIn(each.latencies));
		const unlisted = sums.of('samples')[labels.length], octaves = octavesOf(labels);
		/** @param {number} row */
		const mean = row => cycles[row] / samples[row];
		/** @param {number} rank */
		const rankOf = rank => (/** @type {number} */ row) =>
			percentile(sources[row].latencies, rank);
		const rows = ranked(samples).sort((a, b) => mean(a) - mean(b));
		const worst = best(rows, row => cycles[row]);
		const ticks = indices(octaves.count).map(i => grouped(2 ** (octaves.first + i)));

		section.label(sums.estimated, profile.remarkOn(event));
		section.show(rows.length ? table.show({ rows, columns: [
			shareColumn('Of latency', cycles, sum(cycles), 'Of these samples\' cycles'),
			{ title: 'Data source', type: 'name', value: row => sources[row].source },
			countColumn('Samples', samples),
			{ title: 'Median (cycles)', type: 'count', value: rankOf(50) },
			{ title: 'P99 (cycles)', type: 'count', value: rankOf(99) },
			{ title: 'Cycles', type: 'chart', value: () => '',
			  head: box('ticks', ticks.map(tick => span('', tick))),
			  draw: row => histogram(sources[row].source, sources[row].latencies,
						 octaves, readout) },
		] }) : nothingSelected(),
		unlisted && note('The page has no room for the rarest latencies, so ',
				 `${counted(unlisted, 'sample')} are left out.`));
		if (worst === undefined)
			return;
		return {
			label: 'Most memory latency', figure: percent(cycles[worst], sum(cycles)),
			detail: `${sources[worst].source}, median ${rankOf(50)(worst)} cycles`,
		};
	} };
}
