// SPDX-License-Identifier: GPL-2.0-only
// What the three kinds of page share: the header, sections, findings, and a recording's origin.

/** @typedef {{ label: string, figure: string, detail: string, tone?: string }} Finding */

class Section {
	/**
	 * @param {string} id
	 * @param {string} title
	 * @param {string} link  Its name in the header.
	 */
	constructor(id, title, link = title, className = '') {
		this.remark = span('remark');
		this.tools = span('tools');
		this.body = box('body');
		this.element = element('section', { id, className }, box(
			'head', element('h2', {}, title), this.remark, this.tools), this.body);
		this.link = button(link, () => this.element.scrollIntoView(), 'link');
		this.link.hidden = !link;
	}

	/**
	 * An element that is there already stays, and so keeps the focus.
	 * @param {Children[]} children
	 */
	show(...children) {
		const wanted = children.flat().filter(isPresent);
		const present = [...this.body.childNodes];

		if (wanted.length !== present.length)
			fill(this.body, wanted);
		else
			for (const [i, node] of present.entries())
				if (node !== wanted[i])
					node.replaceWith(wanted[i]);
	}

	/**
	 * The recording has nothing for this section.
	 * @param {string} command  One that would.
	 */
	notMeasured(command) {
		this.element.classList.add('absent');
		this.link.hidden = true;
		fill(this.body, note('Not measured. Record with ', typed(command), '.'));
	}

	/** @param {boolean} estimated @param {string} [text] */
	label(estimated, text) {
		fill(this.remark, text, estimated && badge(
			'estimated', 'The page has the thread and time of only some samples.'));
	}

	/** @param {Finding} finding */
	tile({ label, figure, detail, tone = '' }) {
		return element('button', {
			className: 'tile', title: detail, onclick: () => this.link.click(),
		}, span('dim', label), element('b', { className: tone }, figure), span('', detail));
	}
}

/**
 * @param {string} command @param {string} subject
 * @param {Children} controls @param {Children} top @param {Section[]} sections
 */
function buildPage(command, subject, controls, top, sections) {
	const title = element('h1', { title: subject }, `pmux ${command} `, span('', subject));
	const header = element('header', {}, title,
			       element('nav', {}, sections.map(section => section.link)),
			       box('controls', controls));

	document.title = `${subject} - pmux ${command}`;
	document.body.append(header, element('main', {}, top, sections.map(each => each.element)));
	new ResizeObserver(() => document.documentElement.style.setProperty(
		'--header', `${header.offsetHeight}px`)).observe(header);
}

/** @param {EventHead[]} events */
function eventChooser(events) {
	const made = chooser('Event', events.map((event, index) => option(event.name, index)),
			     value => setState({ event: Number(value) }));

	made.disabled = events.length < 2;
	return made;
}

/** It names the time that is selected, and a click clears that. */
const timeChip = () => element('button', {
	className: 'chip', title: 'Select all of the time',
	onclick: () => setState({ from: 0, to: 0 }),
});

/** @param {string} path */
const baseName = path => path.replace(/.*\/(?=.)/, '');

/**
 * For a shell.
 * @param {string} word
 */
const quoted = word =>
	/^[\w./:,+%=@-]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`;

/** @param {Record<string, string | undefined>} options */
const optionsText = options => Object.entries(options)
	.flatMap(([name, value]) => value ? [name, quoted(value)] : []).join(' ');

/** @param {RecordingAbout} recording */
function qualityRows({ quality: [names, values] }) {
	return (names?.values ?? []).map((name, row) => ({
		name: String(name), text: String(values.values[row]),
		colour: COLOURS[values.colours[row]],
	}));
}

/**
 * What the reader must know before any figure: filters, and doubts.
 * @param {RecordingAbout[]} all
 */
function banners(all) {
	const filters = optionsText(all[0]?.filters ?? {});
	/** @param {RecordingAbout} recording */
	const doubts = recording => qualityRows(recording).filter(row => row.colour).map(row => box(
		'banner warning',
		element('b', {}, all.length > 1 && `${recording.file}: `, row.name),
		` ${row.text}`));

	return [
		filters && box('banner', 'Only the samples that pass ', typed(filters),
			       ' are on this page.'),
		...all.flatMap(doubts),
	];
}

/** @param {RecordingAbout} recording @param {[string, Child][]} more */
function originList(recording, more = []) {
	return definitions([
		['File', recording.file],
		['Command', recording.command],
		['Machine', [recording.host, recording.arch].filter(Boolean).join(', ')],
		['Filters', optionsText(recording.filters)],
		...more,
	]);
}

/** @param {RecordingAbout} recording */
function qualityList(recording) {
	return definitions(qualityRows(recording).map(
		row => [row.name, span(row.colour, row.text)]));
}
