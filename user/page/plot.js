// SPDX-License-Identifier: GPL-2.0-only
// Charts of steps along one axis, which the pointer and the keys read and select alike.

const SERIES_COLOURS = ['#ee7b3c', '#3f87dc', '#e9b730', '#35a882', '#a970d0', '#58c0dc'];
const OTHER_COLOUR = '#a3acb9';
// With more bars than this, gaps between them would only blur the chart.
const MOST_BARS_APART = 200;

/** @param {number} index */
const seriesColour = index => SERIES_COLOURS[index % SERIES_COLOURS.length];

/** @typedef {{ colour: string, values: ArrayLike<number> }} Layer */

/**
 * Layers, stacked from the first up.
 * @param {Layer[]} layers @param {number} count  Of steps. @param {number} top
 */
function stackedBars(layers, count, top, gap = count > MOST_BARS_APART ? 0 : 0.12) {
	/** @param {string} tag */
	const shape = tag => document.createElementNS('http://www.w3.org/2000/svg', tag);
	const picture = shape('svg'), heights = new Float64Array(count);

	picture.setAttribute('viewBox', `0 -100 ${count} 100`);
	picture.setAttribute('preserveAspectRatio', 'none');
	for (const { colour, values } of layers) {
		const path = picture.appendChild(shape('path'));

		path.style.fill = colour;
		path.setAttribute('d', indices(count).filter(step => values[step] > 0).map(step => {
			const height = 100 * values[step] / top, base = heights[step];
			// What is not nothing must show.
			const drawn = Math.max(height, base ? 0 : 1);

			heights[step] += height;
			return `M${step} ${-base}v${-drawn}h${1 - gap}V${-base}z`;
		}).join(''));
	}
	return picture;
}

/**
 * Labels at round times.
 * @param {number} nanoseconds  The whole width.
 */
function timeAxis(nanoseconds, most = 6) {
	const power = 10 ** Math.floor(Math.log10(Math.max(nanoseconds / most, 1)));
	const step = power * ([1, 2, 5].find(each => each * power * most >= nanoseconds) ?? 10);

	return box('axis', indices(Math.ceil(0.93 * nanoseconds / step)).map(tick =>
		styled(span('', duration(tick * step)),
		       { left: `${100 * tick * step / nanoseconds}%` })));
}

class Plot {
	/**
	 * @param {string} label
	 * @param {number} count  Of steps.
	 * @param {(step: number | null) => void} point  Called with the step in hand.
	 * @param {(from: number, to: number) => void} [select]  Called with 0 and 0 for none.
	 */
	constructor(label, count, point, select) {
		this.count = count;
		this.point = point;
		this.select = select;
		this.step = 0;
		/**
		 * Where the selection under way began.
		 * @type {number | null}
		 */
		this.anchor = null;
		/** @type {{ from: number, to: number } | null} */
		this.range = null;
		this.picture = box('picture');
		this.cursor = element('div', { className: 'cursor', hidden: true });
		this.band = element('div', { className: 'band', hidden: true });
		/** @type {HTMLElement} */
		this.element = element('div', {
			className: select ? 'plot selects' : 'plot', tabIndex: 0, ariaLabel: label,
			onpointerdown: event => this.press(event),
			onpointermove: event => this.move(this.stepAt(event)),
			onpointerup: () => this.finish(),
			onpointercancel: () => this.leave(),
			onpointerleave: () => this.leave(),
			onfocus: () => this.move(this.step),
			onblur: () => this.leave(),
			onkeydown: event => this.key(event),
		}, this.picture, this.band, this.cursor);
		this.element.setAttribute('role', 'application');
	}

	/** @param {HTMLElement} mark @param {{ from: number, to: number } | null} range */
	place(mark, range) {
		mark.hidden = !range;
		if (range)
			styled(mark, {
				left: `${100 * range.from / this.count}%`,
				width: `${100 * (range.to - range.from) / this.count}%`,
			});
	}

	/** @param {{ from: number, to: number } | null} range */
	showRange(range) {
		this.range = range;
		this.place(this.band, range);
	}

	/** @param {number | null} step */
	showCursor(step) {
		this.place(this.cursor, step === null ? null : { from: step, to: step + 1 });
	}

	/** @param {PointerEvent} event */
	stepAt(event) {
		const { left, width } = this.element.getBoundingClientRect();

		return Math.floor(this.count * (event.clientX - left) / width);
	}

	dragged() {
		const anchor = this.anchor ?? this.step;

		return { from: Math.min(anchor, this.step), to: Math.max(anchor, this.step) + 1 };
	}

	/** @param {number} step */
	move(step) {
		this.step = Math.max(0, Math.min(step, this.count - 1));
		this.showCursor(this.step);
		this.place(this.band, this.anchor === null ? this.range : this.dragged());
		this.point(this.step);
	}

	/** @param {PointerEvent} event */
	press(event) {
		this.move(this.stepAt(event));
		if (this.select && !event.button) {
			this.anchor = this.step;
			this.element.setPointerCapture(event.pointerId);
		}
	}

	/** A click selects one step, or clears the selection if there is one. */
	finish() {
		const { from, to } = this.dragged(), clears = this.range && to - from === 1;

		if (this.anchor !== null)
			this.select?.(clears ? 0 : from, clears ? 0 : to);
		this.anchor = null;
	}

	leave() {
		this.anchor = null;
		this.showCursor(null);
		this.showRange(this.range);
		this.point(null);
	}

	/** @param {KeyboardEvent} event */
	key(event) {
		const step = new Map([
			['ArrowLeft', this.step - 1], ['ArrowRight', this.step + 1],
			['Home', 0], ['End', this.count - 1],
		]).get(event.key);

		if (event.altKey || event.ctrlKey || event.metaKey)
			return;
		if (step !== undefined) {
			this.anchor = event.shiftKey && this.select ?
				this.anchor ?? this.step : null;
			this.move(step);
		} else if (event.key === 'Escape') {
			this.anchor = null;
			this.select?.(0, 0);
		} else if (event.key !== 'Enter') {
			return;
		}
		if (event.key === 'Enter' || this.anchor !== null)
			this.select?.(this.dragged().from, this.dragged().to);
		event.preventDefault();
	}
}
