// SPDX-License-Identifier: GPL-2.0-only
// A recording as the reader has narrowed it: one event, some threads and a stretch of time.

/** @param {Thread} thread */
const processKey = thread => String(thread.pid ?? 'others');
/** @param {Thread} thread */
const threadKey = thread => `${processKey(thread)}/${thread.tid ?? 'others'}`;
/** @param {Thread} thread @param {string} who */
const isChosen = (thread, who) => !who || who === processKey(thread) || who === threadKey(thread);

/** @param {Grid} grid @param {string} who @param {{ from: number, to: number } | null} range */
function selectCells({ threads, slices }, who, range) {
	if (!who && !range)
		return null;
	const cells = new Uint8Array(threads.length * (slices + 1));

	threads.forEach((thread, number) => {
		const first = number * (slices + 1);

		if (isChosen(thread, who))
			cells.fill(1, first + (range?.from ?? 0),
				   first + (range?.to ?? slices + 1));
	});
	return cells;
}

/** The recording, with each event's tree. An event whose samples were all filtered out has none. */
class Report {
	/** @param {RecordingAbout} about @param {ReportData} data */
	constructor(about, data) {
		this.about = about;
		this.data = data;
		this.names = data.names;
		this.events = data.events.flatMap(event => event.stacks && event.activity ? [{
			...event, tree: new Tree(event.stacks, data.names),
			threads: Tally.of(event.activity),
		}] : []);
		/**
		 * Go to a function's row.
		 * @type {(name: number) => void}
		 */
		this.reveal = () => {};
	}
}

/** @typedef {Report['events'][number]} ReportEvent */

class Profile {
	/** @param {Report} report */
	constructor(report) {
		const { grid } = report.data;

		this.report = report;
		this.grid = grid;
		this.names = report.names;
		this.event = report.events[state.event] ?? report.events[0];
		this.who = grid.threads.some(each => isChosen(each, state.who)) ? state.who : '';
		this.range = selectedRange(grid.slices);
		this.cells = selectCells(grid, this.who, this.range);
		this.stacks = this.stacksOf(this.event);
	}

	/** @param {ReportEvent} event */
	stacksOf({ tree }) {
		return new Stacks(tree, tree.tally.sums(this.cells), !this.cells);
	}

	/** @param {TallyJson} tally */
	sums(tally) {
		return Tally.of(tally).sums(this.cells);
	}

	/**
	 * The event in hand if it has this view, or else the first that does.
	 * @param {keyof EventJson} view
	 */
	eventWith(view) {
		return [this.event, ...this.report.data.events].find(event => event[view]);
	}

	/**
	 * What a section says if its figures are of another event.
	 * @param {EventHead} event
	 */
	remarkOn(event) {
		return event === this.event ? '' : `of ${event.name}`;
	}

	/** @param {number} name */
	hasRow(name) {
		return isFunction(this.names[name]) && !this.names[name].hidden &&
		       this.stacks.total.of('period')[name] > 0;
	}

	/**
	 * A function's name, which leads to its row if it has one.
	 * @param {number} name
	 */
	link(name) {
		const label = labelOf(this.names[name]);

		if (!this.hasRow(name))
			return label;
		return button(label, () => this.report.reveal(name), 'link');
	}

	/** @param {string} title @param {(row: number) => number} nameOf @returns {Column} */
	functionColumn(title, nameOf) {
		return {
			title, type: 'name',
			value: row => labelOf(this.names[nameOf(row)]),
			draw: row => this.link(nameOf(row)),
		};
	}

	/** The command that gives this selection's figures; or '' if no filter can name it. */
	command() {
		const { about } = this.report, { start, slice, span: whole } = this.grid;
		const [pid, tid] = this.who.split('/');
		/** @type {Record<string, string | undefined>} */
		const filters = { '--clock': about.clock, ...about.filters };
		/** @param {number} nanoseconds */
		const seconds = nanoseconds => (BigInt(start) + BigInt(nanoseconds)).toString()
			.padStart(10, '0').replace(/(\d{9})$/, '.$1');

		if (!/^[\d/]*$/.test(this.who))
			return '';
		if (this.who)
			Object.assign(filters, { '--pid': pid }, tid && { '--tid': tid });
		if (this.range)
			filters['--time'] = `${seconds(this.range.from * slice)},` +
					    seconds(Math.min(this.range.to * slice - 1, whole));
		return `pmux report ${optionsText({ '-i': about.file, ...filters })}`;
	}
}

/**
 * A part of the report's page. `update` is called when the event or the selection changes.
 * @typedef {object} View
 * @property {Section} section
 * @property {(profile: Profile) => Finding | void} update
 * @property {() => void} [follow]  Called after any change of the state.
 */

const nothingSelected = () => note('The selection has none of these samples.');

/**
 * @param {string} title @param {Float64Array} values @param {number} whole
 * @returns {Column}
 */
const shareColumn = (title, values, whole, hint = '') =>
	({ title, hint, type: 'percent', value: row => percentOrNull(values[row], whole) });

/** @param {string} title @param {Float64Array} values @returns {Column} */
const countColumn = (title, values, hint = '') =>
	({ title, hint, type: 'count', value: row => values[row] });

/**
 * Time off the CPU, by state.
 * @param {Sums} sums @returns {Column[]}
 */
function stateColumns(sums, hint = '') {
	const period = sums.of('period'), runnable = sums.of('part');

	return [
		{ title: 'Blocked', hint: `Asleep, or waiting for a lock or a device${hint}`,
		  type: 'count', format: duration, value: row => period[row] - runnable[row] },
		{ title: 'Runnable', hint: `Waiting for a CPU${hint}`,
		  type: 'count', format: duration, value: row => runnable[row] },
	];
}
