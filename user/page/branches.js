// SPDX-License-Identifier: GPL-2.0-only
// Branches by source and target: by function, and within a row by source line.

/** @param {Sums} sums @param {number} whole @param {Column[]} ends @returns {Column[]} */
function branchColumns(sums, whole, ends) {
	const predictions = sums.of('predictions'), mispredicted = sums.of('mispredicted');

	return [
		shareColumn('Share', sums.of('branches'), whole),
		...ends,
		countColumn('Branches', sums.of('branches'), 'Among the samples'),
		{ title: 'Mispredicts', type: 'count',
		  value: row => predictions[row] ? mispredicted[row] : null },
		{ title: 'Mispredict rate', type: 'percent',
		  value: row => percentOrNull(mispredicted[row], predictions[row]) },
	];
}

/**
 * @param {Profile} profile
 * @param {Keyed<BranchLabel>} lines
 * @param {BranchLabel} pair
 * @param {number} whole
 */
function branchLines(profile, { labels, tally }, pair, whole) {
	const sums = profile.sums(tally), counts = sums.of('branches');
	const rows = ranked(counts).filter(row => labels[row]?.symbol_from === pair.symbol_from &&
						  labels[row].symbol_to === pair.symbol_to);
	const columns = branchColumns(sums, whole, [
		{ title: 'From line', type: 'text', value: row => labels[row].srcline_from },
		{ title: 'To line', type: 'text', value: row => labels[row].srcline_to },
		{ title: 'Type', type: 'text', value: row => labels[row].branch_type },
	]);

	return [
		rows.length && new Table(8).show({ rows, columns }),
		sums.estimated && note('These figures are estimated.'),
		counts[labels.length] && note('The page has no room for the rarest lines.'),
	];
}

/** @returns {View} */
function branchesView() {
	const section = new Section('branches', 'Branches'), table = new Table(8);

	return { section, update(profile) {
		const event = profile.eventWith('branches');

		if (!event?.branches)
			return section.notMeasured('pmux record -b');
		const { labels, tally } = event.branches, lines = event.branch_lines;
		const sums = profile.sums(tally), counts = sums.of('branches'), whole = sum(counts);
		const rows = ranked(counts).filter(row => row < labels.length);
		const mispredicted = sums.of('mispredicted'), unlisted = counts[labels.length];
		const worst = labels[best(rows, row => mispredicted[row]) ?? -1];

		section.label(sums.estimated, profile.remarkOn(event));
		section.show(rows.length ? table.show({
			rows,
			columns: branchColumns(sums, whole, [
				profile.functionColumn('From', row => labels[row].symbol_from),
				profile.functionColumn('To', row => labels[row].symbol_to),
			]),
			details: row =>
				lines && branchLines(profile, lines, labels[row], counts[row]),
		}) : nothingSelected(),
		unlisted && note('The page has no room for the rarest pairs, which have ',
				 `${percent(unlisted, whole)} of the branches.`));
		if (worst)
			return {
				label: 'Branches mispredicted',
				figure: percent(sum(mispredicted), sum(sums.of('predictions'))),
				detail: `most in ${labelOf(profile.names[worst.symbol_from])}`,
			};
	} };
}
