// SPDX-License-Identifier: GPL-2.0-only
// The page of "pmux report --html".

/** @param {Report} report */
function originSections({ about, events, data: { grid } }) {
	const origin = new Section('recording', 'Recording', 'Recording', 'half last');
	const quality = new Section('quality', 'Quality', '', 'half last');
	/** @param {ReportEvent} event @returns {[string, string]} */
	const describe = ({ name, threads }) =>
		['Event', `${name}: ${counted(sum(threads.sums(null).of('samples')), 'sample')}`];

	origin.show(originList(about, [
		['Duration', grid.span && duration(grid.span)], ...events.map(describe),
	]));
	quality.show(qualityList(about));
	return [origin, quality];
}

/** @param {ReportAbout} about @param {ReportData} data */
function reportPage({ recordings }, data) {
	const report = new Report(recordings[0], data), file = baseName(report.about.file);

	if (!report.events.length) {
		const top = [...banners(recordings), box('banner', 'There are no samples.')];

		return buildPage('report', file, [], top, originSections(report));
	}
	const views = [
		activityView, threadsView, flameView, hotSpotsView, metricsView, waitsView,
		latencyView, sharingView, fieldsView, branchesView,
	].map(make => make(report));
	const selector = new Selector(report), findings = box('findings');
	let drawnFor = '';

	buildPage('report', file, selector.controls,
		  [selector.summary, ...banners(recordings), findings],
		  [...views.map(view => view.section), ...originSections(report)]);
	followState(() => {
		const wanted = [state.event, state.who, state.from, state.to].join();

		if (wanted !== drawnFor) {
			const profile = new Profile(report);

			selector.update(profile);
			fill(findings, views.map(view => {
				const finding = view.update(profile);

				return finding ? view.section.tile(finding) : null;
			}));
		}
		drawnFor = wanted;
		views.forEach(view => view.follow?.());
	});
}
