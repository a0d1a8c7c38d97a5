// SPDX-License-Identifier: GPL-2.0-only
// Tables, from the columns that pmux_table_for_page() gives.

// In the order of enum pmux_colour.
const COLOURS = ['', 'bold', 'dim', 'red', 'green', 'yellow', 'magenta'];
const ROWS_AT_FIRST = 15;

function cellText(column, row) {
	const value = column.values[row];

	if (typeof value !== 'number' || column.type === 'id')
		return String(value ?? '');
	if (column.type === 'percent')
		return value.toFixed(column.decimals) + '%';
	return column.type === 'real' ? value.toFixed(column.decimals) : grouped(value);
}

function cell(column, row) {
	const text = cellText(column, row);
	const colour = COLOURS[column.colours[row]];
	const made = element('td', { className: column.type }, text);

	// A bar shows a share better than a colour does.
	if (column.type === 'percent')
		made.style.setProperty('--share', text || '0%');
	if (colour && (column.type !== 'percent' || colour === 'dim'))
		made.classList.add(colour);
	if (column.type === 'text')
		made.title = text;
	return made;
}

// Returns the row's elements: its own and, once it has been opened, that of its details.
function tableRow(columns, row, drawDetails) {
	const made = element('tr', {}, columns.map(column => cell(column, row)));
	const elements = [made];

	if (!drawDetails)
		return elements;
	const button = element('button', { ariaExpanded: 'false' }, [...made.firstChild.childNodes]);

	made.className = 'opens';
	made.firstChild.append(button);
	made.onclick = () => {
		elements[1] ??= element('tr', { className: 'details', hidden: true },
					element('td', { colSpan: columns.length }, drawDetails()));
		elements[1].hidden = !elements[1].hidden;
		button.ariaExpanded = String(!elements[1].hidden);
		made.after(elements[1]);
	};
	return elements;
}

// What has no value goes last, in either direction.
function sortedRows(column, direction) {
	const keys = column.values.map(value => column.type === 'address' && value ? BigInt(value) :
					       value?.toLowerCase?.() ?? value);

	return [...keys.keys()].sort((a, b) => (keys[a] === null) - (keys[b] === null) ||
				     direction * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
}

function sortingHeader(column, show) {
	const header = element('th', { className: column.type }, element('button', {}, column.title));

	header.onclick = () => {
		const ascending = header.ariaSort ? header.ariaSort === 'descending' :
			column.type === 'text';

		for (const other of header.parentNode.children)
			other.ariaSort = null;
		header.ariaSort = ascending ? 'ascending' : 'descending';
		show(sortedRows(column, ascending ? 1 : -1));
	};
	return header;
}

// details(row) gives a function that draws what the row opens into, or nothing.
function sortableTable(columns, details) {
	const rows = columns[0].values.map((_, row) => tableRow(columns, row, details?.(row)));
	const more = element('button', {}, `Show all ${grouped(rows.length)} rows`);
	const body = element('tbody');
	let order = [...rows.keys()];

	function show(newOrder) {
		order = newOrder;
		body.replaceChildren(...order.slice(0, more.hidden ? rows.length : ROWS_AT_FIRST)
					     .flatMap(row => rows[row]));
	}

	more.hidden = rows.length <= ROWS_AT_FIRST + 1;
	more.onclick = () => {
		more.hidden = true;
		show(order);
	};
	show(order);
	const headers = element('tr', {}, columns.map(column => sortingHeader(column, show)));

	return box('scroll', element('table', { className: details ? 'openable' : '' },
				     element('thead', {}, headers), body), more);
}

// A listing, whose order is its meaning.
function fixedTable(columns) {
	const headers = columns.map(column => element('th', { className: column.type }, column.title));
	const rows = columns[0].values.flatMap((_, row) => tableRow(columns, row));

	return box('scroll', element('table', {}, element('thead', {}, element('tr', {}, headers)),
				     element('tbody', {}, rows)));
}
