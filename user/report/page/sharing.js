// SPDX-License-Identifier: GPL-2.0-only
// Contended cache lines, each with a map of the bytes that each thread uses.

function byteMap(columns, lineBytes) {
	const threads = new Map();

	columns[0].values.forEach((offset, row) => {
		const value = title => columns.find(column => column.title === title)?.values[row];
		const who = value('Thread') ? `${value('Name') ?? 'thread'} ${value('Thread')}` :
			`CPU ${value('CPU') ?? 'unknown'}`;

		if (!threads.has(who))
			threads.set(who, Array.from({ length: lineBytes }, () => element('i')));
		for (const byte of threads.get(who).slice(offset, offset + (value('Bytes') ?? 1))) {
			byte.classList.add(value('Stores') ? 'written' : 'read');
			byte.title = value('Variable') ?? `offset ${offset}`;
		}
	});
	return [
		box('bytes', [...threads].flatMap(([who, bytes]) => [box('', who), box('line', bytes)])),
		legend(['read', 'written'].map(className => [element('i', { className }), className])),
	];
}

function contendedLine(line, lineBytes) {
	const hidden = line.count - line.table[0].values.length;

	return [
		element('p', {}, line.advice),
		...byteMap(line.table, lineBytes),
		sortableTable(line.table),
		hidden && note(`'pmux c2c --csv' lists ${counted(hidden, 'more use')}.`),
	];
}

function contendedLines({ table, details, unlisted, bytes, caveat }) {
	if (!details.length)
		return [note('No contended cache line was found.'), caveat && note(caveat)];
	const lines = sortableTable(table, row => () => contendedLine(details[row], bytes));

	lines.querySelector('.opens').click();
	return [
		caveat && note(caveat),
		lines,
		unlisted && note(`'pmux c2c --rows 0' lists up to ${grouped(unlisted)} more.`),
	];
}
