// SPDX-License-Identifier: GPL-2.0-only
// Filling the page's sections from the report.

const report = JSON.parse(document.getElementById('report').textContent);

function fill(section, contents) {
	document.querySelector(`#${section} > div`).replaceWith(box('', contents));
}

function annotation({ lines, instructions, no_code: noCode }) {
	return box('code',
		   element('h3', {}, 'Source lines'),
		   lines.length ? sortableTable(lines) : note('No debug information is at hand.'),
		   element('h3', {}, 'Instructions'),
		   noCode && note(`No disassembly: ${noCode}.`),
		   fixedTable(instructions));
}

function hotSpots({ functions: { table, annotations, count } }) {
	return [
		sortableTable(table, row => annotations[row] && (() => annotation(annotations[row]))),
		count > annotations.length &&
			note(`'pmux report' lists ${counted(count - annotations.length, 'more function')}.`),
	];
}

function showEvent(event) {
	const sections = {
		flame: flameGraph, functions: hotSpots, latency: latencyCharts, activity: activityChart,
	};

	for (const [section, draw] of Object.entries(sections))
		fill(section, event ? draw(event) : note('There are no samples.'));
}

function summary() {
	const span = largest(report.events.map(event => event.activity?.nanoseconds ?? 0));

	return definitions([
		['Command', report.command],
		['Machine', [report.host, report.arch].filter(Boolean).join(', ')],
		['Duration', span && duration(span)],
		['Filters', report.filtered && 'Only the samples that pass the command\'s filters are shown.'],
		...report.events.map(event => ['Event', `${event.name}: ` +
			`${counted(event.samples, 'sample')} in ${counted(event.functions.count, 'function')}`]),
	]);
}

function quality([names, values]) {
	return definitions((names?.values ?? []).map((name, row) => [name, element(
		'span', { className: COLOURS[values.colours[row]] }, cellText(values, row))]));
}

const chooser = document.getElementById('event');

chooser.append(...report.events.map(event => element('option', {}, event.name)));
chooser.onchange = () => showEvent(report.events[chooser.selectedIndex]);
document.getElementById('chooser').hidden = report.events.length < 2;
document.getElementById('file').textContent = report.file;
document.title = `${report.file} - pmux report`;
fill('summary', summary());
fill('quality', quality(report.quality));
fill('sharing', contendedLines(report.sharing));
showEvent(report.events[0]);
