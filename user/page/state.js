// SPDX-License-Identifier: GPL-2.0-only
// What the reader has chosen. It lives in the page's address, so Back, a reload and a link all
// restore it, and every control is set from it.

const FIRST_STATE = {
	event: 0,
	who: '',	// a process as "PID", or a thread as "PID/TID"; for stat, a scope
	from: 0,	// the slices of time from this one
	to: 0,		// to just before this one; 0 is no selection
	search: '',
	zoom: '',	// the numbers of the names on the way to a frame, with dots between
	inverted: 0,
	old: 0,		// a diff's frames have their old widths
};

const state = { ...FIRST_STATE };
let stateChanged = () => {};

function readState() {
	const given = new URLSearchParams(location.hash.slice(1));

	Object.assign(state, Object.fromEntries(Object.entries(FIRST_STATE).map(([key, first]) => [
		key, typeof first === 'string' ? given.get(key) ?? first :
			Math.max(parseInt(given.get(key) ?? '', 10) || first, 0),
	])));
}

function stateAsHash() {
	return '#' + new URLSearchParams(Object.entries(state).filter(([, value]) => value)
		.map(([key, value]) => [key, String(value)]));
}

/** @param {Partial<typeof state>} changes */
function setState(changes) {
	Object.assign(state, changes);
	// An empty fragment would scroll to the top.
	location.replace(stateAsHash().replace(/^#$/, '#all'));
	stateChanged();
}

/**
 * Call `draw` now, and after each change.
 * @param {() => void} draw
 */
function followState(draw) {
	stateChanged = draw;
	window.onhashchange = () => {
		const before = stateAsHash();

		readState();
		if (stateAsHash() !== before)
			draw();
	};
	readState();
	draw();
}

/**
 * The slices that are selected, out of so many; or null.
 * @param {number} count
 */
function selectedRange(count) {
	const to = Math.min(state.to, count);

	return state.from < to && to - state.from < count ? { from: state.from, to } : null;
}
