// SPDX-License-Identifier: GPL-2.0-only
// Every string reaches the page as a text node or a property, never as markup.
'use strict';

function element(tag, properties = {}, ...children) {
	const made = Object.assign(document.createElement(tag), properties);

	for (const child of children.flat())
		if (child)
			made.append(child);
	return made;
}

function styled(made, style) {
	Object.assign(made.style, style);
	return made;
}

const box = (className, ...children) => element('div', { className }, ...children);
const note = text => element('p', { className: 'note' }, text);
const grouped = number => number.toLocaleString('en-US');
const percent = (part, whole) => (100 * part / whole).toFixed(2) + '%';
const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const largest = numbers => numbers.reduce((most, number) => Math.max(most, number), 0);
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;

// Pairs of a name and a value. A pair with no value is left out.
function definitions(pairs) {
	return element('dl', {}, pairs.filter(pair => pair[1]).flatMap(
		([name, value]) => [element('dt', {}, name), element('dd', {}, value)]));
}
