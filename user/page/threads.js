// SPDX-License-Identifier: GPL-2.0-only
// Choosing a process or thread: from their table, or with the event and the time in the header.

/**
 * Processes; or, once there is only one in hand, its threads.
 * @param {Report} report @returns {View}
 */
function threadsView({ data: { grid }, events }) {
	const section = new Section('threads', 'Processes and threads', '', 'narrow');
	const { threads } = grid, table = new Table(6);
	const processes = groupBy(indices(threads.length), number => processKey(threads[number]));
	const waits = events.find(event => event.off_cpu);
	const back = button('All processes', () => setState({ who: '' }), 'link');

	/** @param {Tally} tally @param {Cells} cells @param {number[]} rowOf  Each thread's. */
	function byRow(tally, cells, rowOf) {
		/** @param {number} cell */
		const rowOfCell = cell => rowOf[Math.floor(cell / (grid.slices + 1))];

		return new Sums(measure => tally.bins(cells, measure, threads.length, rowOfCell),
				Boolean(tally.whole));
	}

	/** @type {Column[]} */
	const threadColumns = [
		{ title: 'Thread', type: 'name', value: row => threads[row].name },
		{ title: 'TID', type: 'id', value: row => threads[row].tid },
	];
	/** @type {Column[]} */
	const processColumns = [
		{ title: 'Process', type: 'name', value: row => threads[row].process },
		{ title: 'PID', type: 'id', value: row => threads[row].pid },
	];

	section.tools.append(back);
	return { section, update({ event, who, range }) {
		const process = processes.size === 1 ? processKey(threads[0]) : who.split('/')[0];
		// A process's row is that of its first thread.
		const rowOf = threads.map((thread, number) => process ? number :
					  processes.get(processKey(thread))?.[0] ?? number);
		const cells = selectCells(grid, process, range);
		const sums = byRow(event.threads, cells, rowOf), period = sums.of('period');
		const waited = waits && byRow(waits.threads, cells, rowOf);
		const rows = [...new Set([sums, waited ?? sums].flatMap(
			each => ranked(each.of('period'))))];
		/** @param {number} row */
		const keyOf = row => (process ? threadKey : processKey)(threads[row]);
		// A second click on a thread lets it go.
		const wider = processes.size > 1 ? process : '';

		back.hidden = !who || processes.size === 1;
		section.label(sums.estimated);
		section.show(rows.length ? table.show({
			rows,
			columns: [
				shareColumn('Share', period, sum(period)),
				countColumn('Samples', sums.of('samples')),
				...process ? threadColumns : processColumns,
				...waited ? stateColumns(waited) : [],
			],
			isPicked: row => keyOf(row) === who,
			pick: row => setState({ who: keyOf(row) === who ? wider : keyOf(row) }),
		}) : nothingSelected());
	} };
}

/**
 * Each process, and under it each of its threads.
 * @param {Thread[]} all
 */
function threadOptions(all) {
	const processes = groupBy(all, processKey);
	/** @param {string} name @param {number | undefined} id */
	const named = (name, id) => id === undefined || id < 0 ? name : `${name} ${id}`;

	return [...processes].flatMap(([key, threads]) => [
		processes.size > 1 && option(named(threads[0].process, threads[0].pid), key),
		...threads.length === 1 ? [] : threads.map(
			thread => option(`\u2003${named(thread.name, thread.tid)}`,
					 threadKey(thread))),
	]);
}

/** @param {Profile} profile @returns {Children} */
function describeSelection(profile) {
	const { event, cells, grid, report: { about } } = profile, command = profile.command();
	/** @param {Cells} selected */
	const samples = selected => sum(event.threads.sums(selected).of('samples'));
	const all = counted(samples(null), 'sample');

	if (!cells)
		return [
			element('b', {}, all), ` of ${event.name}`,
			grid.span && ` in ${duration(grid.span)}`,
			about.command && span('', ', from ', typed(about.command)),
		];
	return [
		element('b', {}, event.threads.whole && 'About ',
			`${grouped(samples(cells))} of ${all}`),
		' are selected. ',
		profile.stacks.own.estimated && 'What is marked is estimated from some of them. ',
		command && span('', 'The exact figures: ', typed(command)),
	];
}

/** The header's controls, and the line that says what they select. */
class Selector {
	/** @param {Report} report */
	constructor({ events, data: { grid } }) {
		this.event = eventChooser(events);
		this.who = chooser('Process or thread',
				   [option('All threads', ''), ...threadOptions(grid.threads)],
				   who => setState({ who }));
		this.time = timeChip();
		this.summary = element('output', { id: 'selection' });
		this.controls = [this.event, this.who, this.time];
	}

	/** @param {Profile} profile */
	update(profile) {
		const { event, who, range, grid, report } = profile;

		this.event.value = String(report.events.indexOf(event));
		// A process that has one thread has one option for both.
		for (const value of [who, who.split('/')[0], ''])
			if (value === who || this.who.selectedIndex < 0)
				this.who.value = value;
		this.time.hidden = !range;
		fill(this.time, range && `${rangeText(grid, range)} \u00d7`);
		fill(this.summary, describeSelection(profile));
	}
}
