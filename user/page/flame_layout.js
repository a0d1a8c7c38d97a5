// SPDX-License-Identifier: GPL-2.0-only
// Where a flame graph's frames go, and painting them.

const FRAME_PIXELS = 19;
const NARROWEST_PIXELS = 3;
// The frame that is zoomed to shows this many children however narrow, for the keys to reach.
const CHILDREN_ALWAYS_SHOWN = 200;
const MATCH_COLOUR = '#e27bf5';

/**
 * A frame's place. Those too narrow to draw share one, so that a gap is always a frame's own time.
 * @typedef {object} Place
 * @property {Frame} frame
 * @property {number} narrow  How many frames it stands for; 0 if it is one frame.
 * @property {number} left  These two are fractions of the graph's width.
 * @property {number} width
 * @property {number} depth
 * @property {Place | null} parent
 */

/** @param {Frame[]} frames @returns {Frame} */
function mergedFrame(frames) {
	const total = sum(frames.map(frame => frame.total));

	return {
		name: -1, total, self: total, part: sum(frames.map(frame => frame.part)),
		matching: sum(frames.map(frame => frame.matching)), children: () => [],
	};
}

/**
 * The places at each depth, from left to right.
 * @param {Frame[]} path  From the root to the frame that is zoomed to.
 * @param {number} pixels @param {(a: Frame, b: Frame) => number} order
 */
function layOut(path, pixels, order) {
	const whole = path[path.length - 1].total, least = whole * NARROWEST_PIXELS / pixels;
	/** @type {Place[][]} */
	const rows = [];

	/** @param {Place} parent @param {number} shown  At least so many. */
	function childPlaces(parent, shown) {
		const all = parent.frame.children();
		const totals = shown ? Float64Array.from(all, child => child.total).sort() : [];
		const limit = Math.min(least, shown ? (totals.at(-1 - shown) ?? 0) + 1 : least);
		const narrow = all.filter(child => child.total < limit);
		const frames = all.filter(child => child.total >= limit).sort(order);
		let left = parent.left;

		if (narrow.length)
			frames.push(mergedFrame(narrow));
		return frames.map(frame => {
			const width = frame.total / whole;

			left += width;
			return {
				frame, narrow: frame.name < 0 ? narrow.length : 0,
				left: left - width, width, depth: parent.depth + 1, parent,
			};
		});
	}

	for (const [depth, frame] of path.entries())
		rows.push([{ frame, narrow: 0, left: 0, width: 1, depth,
			     parent: rows.at(-1)?.[0] ?? null }]);
	for (let shown = CHILDREN_ALWAYS_SHOWN; ; shown = 0) {
		const row = rows[rows.length - 1].flatMap(place => childPlaces(place, shown));

		if (!row.length)
			return rows;
		rows.push(row);
	}
}

/**
 * Stripes, for frames that are too narrow to draw.
 * @param {CanvasRenderingContext2D} pen
 */
function stripes(pen) {
	const tile = element('canvas', { width: 3, height: 1 }), tilePen = tile.getContext('2d');

	if (tilePen) {
		tilePen.fillStyle = '#8d97a540';
		tilePen.fillRect(0, 0, 3, 1);
		tilePen.fillStyle = '#8d97a5';
		tilePen.fillRect(0, 0, 1, 1);
	}
	return pen.createPattern(tile, 'repeat') ?? OTHER_COLOUR;
}

/**
 * Paint the rows that are in view, into a canvas that is no taller than the view.
 * @param {HTMLCanvasElement} canvas @param {Place[][]} rows
 * @param {{ width: number, height: number, scrolled: number, zoomDepth: number }} view
 * @param {(frame: Frame) => { label: string, colour: string }} look
 */
function paintFrames(canvas, rows, view, look) {
	const pen = canvas.getContext('2d'), first = Math.floor(view.scrolled / FRAME_PIXELS);

	if (!pen)
		return;
	canvas.width = view.width * devicePixelRatio;
	canvas.height = view.height * devicePixelRatio;
	canvas.style.height = `${view.height}px`;
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
	const letter = pen.measureText('m').width, narrowLook = { label: '', colour: stripes(pen) };

	for (const place of rows.slice(first, first + 2 + view.height / FRAME_PIXELS).flat()) {
		const { frame } = place, full = place.width * view.width;
		const width = full > 2 ? full - 1 : full;
		const x = place.left * view.width, y = place.depth * FRAME_PIXELS - view.scrolled;
		const { label, colour } = place.narrow ? narrowLook : look(frame);
		const letters = Math.floor((width - 6) / letter);

		pen.globalAlpha = place.depth < view.zoomDepth ? 0.65 : 1;
		pen.fillStyle = colour;
		pen.fillRect(x, y, width, FRAME_PIXELS - 1);
		if (place.narrow && frame.matching) {
			pen.fillStyle = MATCH_COLOUR;
			pen.fillRect(x, y, Math.max(full * frame.matching / frame.total, 1.5),
				     FRAME_PIXELS - 1);
		}
		pen.fillStyle = '#1b1610';
		if (letters > 2)
			pen.fillText(label.length > letters ?
				     `${label.slice(0, letters - 1)}\u2026` : label,
				     x + 4, y + 13.5);
	}
}
