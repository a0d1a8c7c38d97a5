// SPDX-License-Identifier: GPL-2.0-only
// Time off the CPU, by the stack that waited. It shows whichever event is chosen.

/** @param {Report} report @returns {View} */
function waitsView({ events, names }) {
	const section = new Section('waits', 'Time off the CPU', 'Waits'), table = new Table(6);
	const event = events.find(each => each.off_cpu);

	if (!event)
		return { section, update: () => section.notMeasured('pmux record --off-cpu -g') };
	const choose = button('Show as a flame graph', () => {
		setState({ event: events.indexOf(event) });
		document.getElementById('flame')?.scrollIntoView();
	}, 'link');

	section.tools.append(choose);
	return { section, update(profile) {
		const stacks = profile.event === event ? profile.stacks : profile.stacksOf(event);
		const period = stacks.own.of('period'), rows = ranked(period);
		/** @param {number} node */
		const functions = node => stacks.chain(node).slice(0, -1);
		/** @param {number} node */
		const stackText = node =>
			functions(node).map(name => names[name].name).join(' \u2190 ');
		/** @param {number} node */
		const command = node => names[stacks.chain(node).pop() ?? 0].name;
		/** @param {number} name */
		const frameItem = name => element('li', {}, profile.link(name), ' ',
						  span('dim', names[name].dso));

		choose.hidden = profile.event === event;
		section.label(stacks.own.estimated);
		section.show(rows.length ? table.show({
			rows,
			columns: [
				shareColumn('Share', period, stacks.period),
				{ title: 'Where it waited, and its callers', type: 'name',
				  value: stackText },
				...stateColumns(stacks.own),
				countColumn('Samples', stacks.own.of('samples')),
				{ title: 'Command', type: 'text', value: command },
			],
			details: node => element('ol', {}, functions(node).map(frameItem)),
		}) : nothingSelected());
		if (rows.length)
			return {
				label: 'Time off the CPU', figure: duration(stacks.period),
				detail: `${percent(period[rows[0]], stacks.period)} in ` +
					stackText(rows[0]),
			};
	} };
}
