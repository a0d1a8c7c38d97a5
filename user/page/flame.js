// SPDX-License-Identifier: GPL-2.0-only
// The flame graph, with its search and zoom. It is one tab stop, and the keys move one cursor.

// The first hue, the range of hues, the saturation and the lightness.
const FRAME_COLOURS = {
	user: [16, 30, 92, 70], kernel: [170, 36, 52, 72], command: [220, 0, 20, 82],
	unknown: [40, 0, 14, 78], folded: [220, 0, 8, 72],
};

/** @param {Name} name */
function nameColour({ name, kind, inlined }) {
	const [hue, range, saturation, lightness] = FRAME_COLOURS[kind];
	let hash = 0;

	for (let i = 0; i < Math.min(name.length, 64); i++)
		hash = (hash * 31 + name.charCodeAt(i)) % 997;
	return `hsl(${hue + range * hash / 997} ${saturation}% ${lightness + (inlined ? 10 : 0)}%)`;
}

/**
 * @typedef {object} FlameSource
 * @property {Weights} weights
 * @property {(frame: Frame, root: Frame) => string} describe  A frame's figures.
 * @property {(frame: Frame) => string} [colour]
 * @property {Float64Array} [totals]  Of each name, if they are known better than the tree shows.
 */

class FlameGraph {
	/** @param {Children} tools  More of them. */
	constructor(tools) {
		this.search = element('input', {
			type: 'search', placeholder: 'Find a function',
			ariaLabel: 'Find a function',
			autocomplete: 'off', spellcheck: false,
			oninput: () => setState({ search: this.search.value }),
			onkeydown: event => { if (event.key === 'Enter') this.zoomToMatch(); },
		});
		this.direction = new Switch(['Top-down', 'Inverted'],
					    inverted => setState({ inverted, zoom: '' }));
		this.reset = button('Reset zoom', () => setState({ zoom: '' }));
		this.found = element('output', { className: 'found' });
		this.readout = element('output', { className: 'readout' });
		this.canvas = element('canvas');
		this.cursor = element('div', { className: 'cursor', hidden: true });
		this.area = box('', this.canvas, this.cursor);
		this.view = element('div', {
			className: 'frames', tabIndex: 0,
			ariaLabel: 'Flame graph. Arrows move, Enter zooms in, Escape zooms out.',
			onscroll: () => this.paint(),
			onmousemove: event => this.point(this.placeAt(event)),
			onmouseleave: () =>
				this.point(this.view.matches(':focus-visible') ? this.place : null),
			onclick: event => this.zoomTo(this.placeAt(event)),
			onfocus: () => this.point(this.place ?? this.zoomed()),
			onblur: () => this.point(null),
			onkeydown: event => this.key(event),
		}, this.area);
		this.view.setAttribute('role', 'application');
		this.element = box('flame', box(
			'tools sticky', this.search, this.direction.element, this.reset, tools,
			this.found, this.readout), this.view);

		/** @type {FlameSource | null} */
		this.source = null;
		this.madeFor = '';
		this.names = findNames([], '');
		/**
		 * From the root to the frame that is zoomed to.
		 * @type {Frame[]}
		 */
		this.path = [];
		/** @type {Place[][]} */
		this.rows = [];
		/**
		 * Where the cursor was last.
		 * @type {Place | null}
		 */
		this.place = null;
		this.width = 0;
		new ResizeObserver(() => this.view.clientWidth === this.width ? this.paint() :
				   requestAnimationFrame(() => this.draw())).observe(this.view);
	}

	/** @param {FlameSource} source */
	show(source) {
		const madeFor = `${state.inverted} ${state.search}`, wanted = state.zoom.split('.');
		const [zoomedBefore] = this.path.slice(-1);

		if (source !== this.source || madeFor !== this.madeFor) {
			const framesOf = state.inverted ? invertedFrames : topDownFrames;

			this.names = findNames(source.weights.tree.names, state.search);
			this.path = [framesOf(source.weights, this.names.matches)];
		}
		this.source = source;
		this.madeFor = madeFor;
		this.path.length = 1;
		// If the selection lacks the frame, the zoom ends at the nearest of its callers.
		for (const name of state.zoom ? wanted : []) {
			const frame = this.path.at(-1)?.children()
				.find(child => child.name === Number(name));

			if (!frame)
				break;
			this.path.push(frame);
		}
		if (this.search.value !== state.search)
			this.search.value = state.search;
		this.direction.show(state.inverted);
		this.reset.disabled = !state.zoom;
		this.found.value = [
			state.zoom && this.path.length <= wanted.length &&
				'The frame that was zoomed to has no samples here.',
			state.search.trim() && this.describeMatches(source),
		].filter(Boolean).join(' ');
		this.draw();
		if (this.path.at(-1)?.name !== zoomedBefore?.name)
			this.view.scrollTop = (this.path.length - 6) * FRAME_PIXELS;
	}

	/** @param {FlameSource} source */
	describeMatches({ weights: { tree }, totals }) {
		const { found, matches, others } = this.names;
		const root = this.path[0], zoomed = this.path[this.path.length - 1];
		const isInside = this.path.some(frame => matches[frame.name]);
		const here = isInside ? zoomed.total : zoomed.matching;
		const all = Math.max(root.matching,
				     largest(found.map(name => totals?.[name] ?? 0)));
		const least = tree.totals ? 'at least ' : '';
		const isExact = totals && found.length === 1;
		const which = counted(found.length, 'function matches', 'functions match');
		const more = others ? ` Add * for ${counted(others, 'longer name')}.` : '';
		const ofAll = `${isExact ? '' : least}${percent(all, root.total)} of all`;

		if (!all)
			return `No match.${more}`;
		if (zoomed === root)
			return `${which}: ${ofAll}.${more}`;
		if (!here)
			return `No match here. Reset the zoom, or press Enter, to see it.${more}`;
		return `${which}: ${least}${percent(here, zoomed.total)} of this zoom, ` +
		       `${ofAll}.${more}`;
	}

	draw() {
		const names = this.source?.weights.tree.names;

		this.width = this.view.clientWidth;
		if (!names || !this.width)
			return;
		this.rows = layOut(this.path, this.width, state.inverted ?
				   (a, b) => b.total - a.total :
				   (a, b) => names[a.name].name < names[b.name].name ? -1 : 1);
		this.area.style.height = `${this.rows.length * FRAME_PIXELS}px`;
		this.place = null;
		this.paint();
		this.point(document.activeElement === this.view ? this.zoomed() : null);
	}

	paint() {
		const { source, view } = this;

		if (!source || !this.width)
			return;
		paintFrames(this.canvas, this.rows, {
			width: this.width, height: view.clientHeight, scrolled: view.scrollTop,
			zoomDepth: this.path.length - 1,
		}, frame => {
			const name = source.weights.tree.names[frame.name];

			return {
				label: labelOf(name),
				colour: this.names.matches[frame.name] ? MATCH_COLOUR :
					source.colour?.(frame) ?? nameColour(name),
			};
		});
	}

	zoomed() {
		return this.rows[this.path.length - 1]?.[0] ?? null;
	}

	/** @param {MouseEvent} event */
	placeAt(event) {
		const { left, top, width } = this.area.getBoundingClientRect();
		const x = (event.clientX - left) / width;

		return this.rows[Math.floor((event.clientY - top) / FRAME_PIXELS)]?.find(
			place => x >= place.left && x < place.left + place.width) ?? null;
	}

	/**
	 * Hovering and the keys both come here, so they show the same.
	 * @param {Place | null} place
	 */
	point(place) {
		this.cursor.hidden = !place;
		if (!place || !this.source) {
			fill(this.readout, span(
				'dim', 'Click a frame to zoom, or use the arrow keys and Enter. ',
				'Stripes are frames too narrow to draw.'));
			return;
		}
		const name = this.source.weights.tree.names[place.frame.name];
		const label = place.narrow ? counted(place.narrow, 'narrow frame') : labelOf(name);

		this.place = place;
		styled(this.cursor, {
			left: `${100 * place.left}%`, width: `${100 * place.width}%`,
			top: `${place.depth * FRAME_PIXELS}px`, height: `${FRAME_PIXELS - 1}px`,
		});
		fill(this.readout,
		     element('b', {}, label),
		     span('', ` ${name?.dso ? `in ${name.dso} ` : ''}\u00b7 `,
			  this.source.describe(place.frame, this.path[0])));
	}

	/** @param {Place | null} place */
	zoomTo(place) {
		const names = [];

		for (let at = place?.narrow ? place.parent : place; at?.parent; at = at.parent)
			names.unshift(at.frame.name);
		if (place)
			setState({ zoom: names.join('.') });
	}

	/** By way of the frames that hold the most of what matches. */
	zoomToMatch() {
		const names = [];
		/** @type {Frame | undefined} */
		let frame = this.path[0];

		while (frame && !this.names.matches[frame.name]) {
			frame = best(frame.children(), child => child.matching);
			names.push(frame?.name);
		}
		if (frame)
			setState({ zoom: names.join('.') });
	}

	/** @param {KeyboardEvent} event */
	key(event) {
		const place = this.place ?? this.zoomed(), row = this.rows[place.depth];
		const below = (this.rows[place.depth + 1] ?? []).filter(
			each => each.parent === place);
		const moves = new Map([
			['ArrowLeft', row[row.indexOf(place) - 1]],
			['ArrowRight', row[row.indexOf(place) + 1]],
			['ArrowUp', place.parent], ['Home', row[0]], ['End', row.at(-1)],
			['ArrowDown',
			 best(below, each => each.narrow ? Number.MIN_VALUE : each.width)],
		]);

		if (event.altKey || event.ctrlKey || event.metaKey)
			return;
		if (moves.has(event.key))
			this.point(moves.get(event.key) ?? place);
		else if (event.key === 'Enter' || event.key === ' ')
			this.zoomTo(place);
		else if (event.key === 'Escape')
			setState({ zoom: '' });
		else
			return;
		event.preventDefault();
		this.cursor.scrollIntoView({ block: 'nearest' });
	}
}
