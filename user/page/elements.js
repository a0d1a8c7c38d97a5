// SPDX-License-Identifier: GPL-2.0-only
// Making elements, and writing numbers. Every string reaches the page as a text node or a
// property, never as markup.
'use strict';

/** @typedef {Node | string | false | 0 | null | undefined} Child  What is falsy is left out. */
/** @typedef {Child | Child[]} Children */

/** @param {Child} child @returns {child is Node | string} */
const isPresent = child => Boolean(child);

/** @param {Element} parent @param {Children[]} children */
function fill(parent, ...children) {
	parent.replaceChildren(...children.flat().filter(isPresent));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Children[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}, ...children) {
	const made = Object.assign(document.createElement(tag), properties);

	fill(made, ...children);
	return made;
}

/**
 * @template {HTMLElement} Made
 * @param {Made} made @param {Partial<CSSStyleDeclaration>} style
 */
function styled(made, style) {
	Object.assign(made.style, style);
	return made;
}

/** @param {string} className @param {Children[]} children */
const box = (className, ...children) => element('div', { className }, ...children);
/** @param {string} className @param {Children[]} children */
const span = (className, ...children) => element('span', { className }, ...children);
/** @param {Children[]} children */
const note = (...children) => element('p', { className: 'note' }, ...children);
/** @param {string} text */
const typed = text => element('code', {}, text);
/** @param {string} text @param {string} title */
const badge = (text, title) => element('span', { className: 'badge', title }, text);

/** @param {string} text @param {() => void} action */
function button(text, action, className = '') {
	return element('button', {
		className,
		onclick: event => {
			event.stopPropagation();
			action();
		},
	}, text);
}

/**
 * Pairs of a name and a value. A pair with no value is left out.
 * @param {[string, Child][]} pairs
 */
function definitions(pairs) {
	return element('dl', {}, pairs.filter(pair => pair[1]).flatMap(
		([name, value]) => [element('dt', {}, name), element('dd', {}, value)]));
}

/**
 * Pairs of a colour and its meaning.
 * @param {[string, string][]} keys
 */
function legend(keys) {
	return box('legend', keys.map(([background, name]) =>
		element('span', { title: name }, styled(element('i'), { background }), name)));
}

/** Buttons of which one is pressed. */
class Switch {
	/** @param {string[]} labels @param {(index: number) => void} choose */
	constructor(labels, choose) {
		this.buttons = labels.map((label, index) => button(label, () => choose(index)));
		this.element = span('switch', this.buttons);
	}

	/** @param {number} chosen */
	show(chosen) {
		for (const [index, each] of this.buttons.entries())
			each.ariaPressed = String(index === chosen);
	}
}

/**
 * A list to choose from. A browser that comes back to the page must not put its old value in.
 * @param {string} label @param {Children} options @param {(value: string) => void} choose
 */
function chooser(label, options, choose) {
	const made = element('select', { ariaLabel: label, title: label, autocomplete: 'off' },
			     options);

	made.onchange = () => choose(made.value);
	return made;
}

/** @param {string} text @param {string | number} value */
const option = (text, value) => element('option', { value: String(value) }, text);

const WHOLE_NUMBERS = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** @param {number} number */
const grouped = number => WHOLE_NUMBERS.format(number);
/** @param {number} number @param {string} noun */
const counted = (number, noun, plural = `${noun}s`) =>
	`${grouped(number)} ${number === 1 ? noun : plural}`;
/**
 * What is not nothing never shows as 0.00%.
 * @param {number} value
 */
const percentText = value => value > 0 && value < 0.005 ? '<0.01%' : `${value.toFixed(2)}%`;
/** @param {number} part @param {number} whole */
const percent = (part, whole) => percentText(whole ? 100 * part / whole : 0);
/** @param {number} part @param {number} whole */
const percentOrNull = (part, whole) => whole ? 100 * part / whole : null;
/** @param {number} number */
const fourDigits = number => String(Number(number.toPrecision(4)));

/** @param {number} number @param {string[]} units  Each is a thousand of the one before. */
function scaled(number, units) {
	const power = Math.floor(Math.log10(Math.max(Math.abs(number), 1)) / 3);
	const unit = Math.min(power, units.length - 1);

	return fourDigits(number / 1000 ** unit) + units[unit];
}

/** @param {number} nanoseconds */
const duration = nanoseconds => nanoseconds ?
	scaled(nanoseconds, [' ns', ' \u00b5s', ' ms', ' s']) : '0';
/** @param {number} period @param {EventHead} event */
const amount = (period, { unit }) => unit === 'ns' ? duration(period) : counted(period, unit);

/** @param {Iterable<number>} numbers */
function sum(numbers) {
	let total = 0;

	for (const number of numbers)
		total += number;
	return total;
}

/**
 * The first of `things` that has the greatest score, if that is above 0.
 * @template Thing
 * @param {Iterable<Thing>} things @param {(thing: Thing) => number} score
 */
function best(things, score) {
	let found, most = 0;

	for (const thing of things)
		if (score(thing) > most)
			[found, most] = [thing, score(thing)];
	return found;
}

/** @param {Iterable<number>} numbers */
const largest = numbers => best(numbers, number => number) ?? 0;
/** @param {number} count */
const indices = count => Array.from({ length: count }, (_, index) => index);

/**
 * The indices of the values that are above 0, the largest first.
 * @param {Float64Array} values
 */
function ranked(values) {
	return indices(values.length).filter(index => values[index] > 0)
		.sort((a, b) => values[b] - values[a]);
}

/**
 * @template Thing, Key
 * @param {Iterable<Thing>} things @param {(thing: Thing) => Key} keyOf
 */
function groupBy(things, keyOf) {
	/** @type {Map<Key, Thing[]>} */
	const groups = new Map();

	for (const thing of things) {
		const key = keyOf(thing);

		groups.get(key)?.push(thing) ?? groups.set(key, [thing]);
	}
	return groups;
}
