// SPDX-License-Identifier: GPL-2.0-only
// Tables that sort, and whose rows open. A row is a number, which its columns turn into values.

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {FixedColumn['type'] | 'name' | 'source' | 'chart'} type  A name gives way on a phone.
 * @property {(row: number) => string | number | null | undefined} value
 * @property {(value: number) => string} [format]
 * @property {(row: number) => Children} [draw]  In place of the value as text.
 * @property {(row: number) => string} [colour]
 * @property {string} [hint]
 * @property {Node} [head]  A chart's axis, in place of the title.
 */

/**
 * @typedef {object} Contents
 * @property {number[]} rows  In the order that they have until the reader sorts them.
 * @property {Column[]} columns  One with no value in any row is left out.
 * @property {(row: number) => Children} [details]  What a row opens into.
 * @property {(row: number) => void} [pick]  Or else what a click on it does.
 * @property {(row: number) => boolean} [isPicked]
 */

// In the order of enum pmux_colour.
const COLOURS = ['', 'bold', 'dim', 'red', 'green', 'yellow', 'magenta'];
const MORE_ROWS = 50;

/** @param {Column} column */
const isText = column => ['text', 'name', 'source'].includes(column.type);

/** @param {Column} column @param {number} row */
function cellText(column, row) {
	const value = column.value(row);

	if (typeof value !== 'number' || column.type === 'id')
		return String(value ?? '');
	if (column.format)
		return column.format(value);
	return column.type === 'percent' ? percentText(value) :
		column.type === 'real' ? value.toFixed(1) : grouped(value);
}

/** @param {Column} column @param {number} row */
function cell(column, row) {
	const value = column.value(row), text = cellText(column, row);
	const made = element('td', { className: `${column.type} ${column.colour?.(row) ?? ''}` },
			     column.draw?.(row) ?? text);

	if (column.type === 'percent' && value)
		made.style.setProperty('--share', `${value}%`);
	if (value === 0 && column.type !== 'id')
		made.classList.add('dim');
	if (isText(column))
		made.title = text;
	return made;
}

/** @param {Column} column @param {Child} contents */
function heading(column, contents = column.title) {
	return element('th', { className: column.type, title: column.hint ?? '' }, contents);
}

/** @param {HTMLElement[]} headings */
const tableHead = headings => element('thead', {}, element('tr', {}, headings));

/** @param {Contents} contents */
const usedColumns = ({ columns, rows }) =>
	columns.filter(column => rows.some(row => (column.value(row) ?? null) !== null));

/** @param {FixedColumn} fixed @returns {Column} */
function fixedColumn({ title, type, decimals, values, colours }) {
	return {
		title, type,
		value: row => values[row],
		format: type === 'real' ? value => value.toFixed(decimals) : undefined,
		colour: row => type === 'percent' ? '' : COLOURS[colours[row]],
	};
}

/**
 * What has no value goes last, in either direction.
 * @param {number[]} rows @param {Column} column @param {number} direction
 */
function sortedRows(rows, column, direction) {
	const width = column.type === 'address' ? 18 : 0;
	const keyed = rows.map(row => {
		const value = column.value(row) ?? null;

		if (typeof value !== 'string')
			return { row, key: value };
		return { row, key: value.toLowerCase().padStart(width) };
	});

	return keyed.sort(({ key: a }, { key: b }) => a === null || b === null ?
		Number(a === null) - Number(b === null) :
		direction * (Number(a > b) - Number(a < b))).map(each => each.row);
}

/** It keeps its order, its length and its open rows when it is given new contents. */
class Table {
	/** @param {number} length  The rows that show at first. */
	constructor(length = 12) {
		this.length = length;
		this.element = box('table');
		/** @type {Contents} */
		this.contents = { rows: [], columns: [] };
		/** @type {Set<number>} */
		this.opened = new Set();
		this.sort = { title: '', direction: 0 };
		/**
		 * Controls by name, so that the focus outlives them.
		 * @type {Map<string, HTMLElement>}
		 */
		this.controls = new Map();
	}

	/** @param {Contents} contents */
	show(contents = this.contents) {
		const { activeElement } = document;
		const focused = [...this.controls].find(([, each]) => each === activeElement);
		const scrolled = this.element.firstElementChild?.scrollLeft;
		const columns = usedColumns(contents);
		const by = columns.find(column => column.title === this.sort.title);
		const all = by ? sortedRows(contents.rows, by, this.sort.direction) : contents.rows;
		const length = all.length === this.length + 1 ? all.length : this.length;
		const rows = all.filter((row, place) => place < length || this.opened.has(row));
		const more = () => {
			this.length += Math.max(this.length, MORE_ROWS);
			this.show();
		};

		this.contents = contents;
		this.controls.clear();
		fill(this.element,
		     box('scroll', element('table', {},
			tableHead(columns.map(column => this.header(column))),
			element('tbody', {}, rows.flatMap(row => this.row(row, columns))))),
		     all.length > rows.length && this.control('more', button(
			`Show more of the ${grouped(all.length)} rows`, more, 'link more')));
		if (scrolled)
			this.element.children[0].scrollLeft = scrolled;
		if (focused)
			this.controls.get(focused[0])?.focus({ preventScroll: true });
		return this.element;
	}

	/**
	 * Open a row, wherever it is in the order, and go there.
	 * @param {number} row
	 */
	reveal(row) {
		this.opened.add(row);
		this.show();
		this.controls.get(`row ${row}`)?.focus({ preventScroll: true });
		this.controls.get(`row ${row}`)?.scrollIntoView({ inline: 'nearest' });
	}

	/** @param {string} name @param {HTMLElement} made */
	control(name, made) {
		this.controls.set(name, made);
		return made;
	}

	/** @param {Column} column */
	header(column) {
		const { title } = column;
		const direction = this.sort.title === title ? this.sort.direction : 0;

		if (column.type === 'chart')
			return heading(column, column.head);
		const handle = this.control(`column ${title}`, element('button', {}, title));
		const made = heading(column, handle);

		made.onclick = () => {
			this.sort = { title, direction: -direction || (isText(column) ? 1 : -1) };
			this.show();
		};
		if (direction)
			made.ariaSort = direction > 0 ? 'ascending' : 'descending';
		return made;
	}

	/** @param {number} row @param {Column[]} columns */
	row(row, columns) {
		const { details, pick, isPicked } = this.contents;
		const made = element('tr', {}, columns.map(column => cell(column, row)));

		if (!details && !pick)
			return [made];
		const handle = this.control(`row ${row}`, element('button', { className: 'handle' },
								  [...made.cells[0].childNodes]));
		const inside = element('tr', { className: 'details' });
		const update = () => {
			inside.hidden = !this.opened.has(row);
			handle.ariaExpanded = String(!inside.hidden);
			fill(inside, !inside.hidden && element('td', { colSpan: columns.length },
							       box('', details?.(row))));
		};

		made.cells[0].append(handle);
		made.className = 'acts';
		if (pick) {
			handle.ariaPressed = String(Boolean(isPicked?.(row)));
			made.classList.toggle('picked', Boolean(isPicked?.(row)));
			made.onclick = () => pick(row);
			return [made];
		}
		made.onclick = () => {
			if (!this.opened.delete(row))
				this.opened.add(row);
			update();
		};
		update();
		return [made, inside];
	}
}

/** A box that narrows a table's rows by name. */
class RowFilter {
	/** @param {() => void} changed */
	constructor(changed) {
		this.element = element('input', {
			type: 'search', placeholder: 'Filter the rows',
			ariaLabel: 'Filter the rows',
			autocomplete: 'off', oninput: changed,
		});
	}

	/** @param {number[]} rows @param {(row: number) => string} textOf */
	apply(rows, textOf) {
		const wanted = this.element.value.trim().toLowerCase();

		if (!wanted)
			return rows;
		return rows.filter(row => textOf(row).toLowerCase().includes(wanted));
	}
}
