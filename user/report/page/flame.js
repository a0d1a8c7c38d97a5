// SPDX-License-Identifier: GPL-2.0-only
// The flame graph: callers above, and a frame as wide as its share of the event.

const FRAME_PIXELS = 20;
const NARROWEST_SHARE = 0.001;
// The first hue, the range of hues, and the saturation.
const FRAME_COLOURS = {
	user: [14, 36, 90], kernel: [170, 40, 55], command: [220, 0, 18], unknown: [40, 0, 12],
};

// Frames are sorted by name. Each gets its depth, and its start in events from the left.
function flameTree(event) {
	const root = { name: 'all', kind: 'command', self: 0, total: event.period, start: 0, depth: 0 };
	const frames = [root, ...event.flame.map(frame => ({ ...frame }))];

	for (const frame of frames) {
		frame.children = [];
		frame.caller = frames[frame.parent + 1];
		frame.caller?.children.push(frame);
	}
	for (const frame of frames) {
		let start = frame.start;

		for (const child of frame.children.sort((a, b) => a.name.localeCompare(b.name, 'en'))) {
			Object.assign(child, { start, depth: frame.depth + 1 });
			start += child.total;
		}
	}
	return root;
}

function frameColour(frame) {
	const [hue, range, saturation] = FRAME_COLOURS[frame.kind];
	const hash = [...frame.name].reduce((mix, c) => (mix * 31 + c.codePointAt(0)) % 997, 0);

	return `hsl(${hue + range * hash / 997} ${saturation}% ${frame.kind === 'user' ? 70 : 78}%)`;
}

function frameLabel(frame) {
	return frame.inlined ? `${frame.name} (inlined)` : frame.name;
}

function describeFrame(frame, root, unit) {
	return `${frameLabel(frame)}${frame.dso ? ` in ${frame.dso}` : ''}: ` +
	       `${counted(frame.total, unit)}, ` +
	       `${percent(frame.total, root.total)}; ${grouped(frame.self)} of its own`;
}

// What lies under any frame that matches, counted once.
function matchingTotal(frame, matches) {
	return matches(frame) ? frame.total :
		sum(frame.children.map(child => matchingTotal(child, matches)));
}

function flameGraph(event) {
	const root = flameTree(event);
	const status = element('output', { className: 'note' });
	const search = element('input', { type: 'search', placeholder: 'Find a function' });
	const reset = element('button', { onclick: () => draw(root) }, 'Reset zoom');
	const area = box('frames');
	const matches = frame => frame !== root && search.value !== '' &&
				 frame.name.toLowerCase().includes(search.value.toLowerCase());
	let zoomed = root;

	function showHint() {
		status.value = search.value ?
			`${percent(matchingTotal(root, matches), root.total)} of the ${event.unit}s match` :
			'Click a frame to zoom in.';
	}

	function place(frame) {
		const outer = frame.depth < zoomed.depth;
		const title = describeFrame(frame, root, event.unit);
		const button = element('button', {
			title, onclick: () => draw(frame), onmouseenter: () => { status.value = title; },
		}, frameLabel(frame));

		button.classList.toggle('outer', outer);
		button.classList.toggle('found', matches(frame));
		area.append(styled(button, {
			top: `${frame.depth * FRAME_PIXELS}px`,
			left: outer ? 0 : `${100 * (frame.start - zoomed.start) / zoomed.total}%`,
			width: outer ? '100%' : `${100 * frame.total / zoomed.total}%`,
			background: frameColour(frame),
		}));
	}

	// Returns the greatest depth drawn.
	function placeTree(frame) {
		place(frame);
		return Math.max(frame.depth, largest(frame.children.filter(
			child => child.total >= zoomed.total * NARROWEST_SHARE).map(placeTree)));
	}

	function draw(frame) {
		zoomed = frame;
		reset.disabled = zoomed === root;
		area.replaceChildren();
		for (let outer = zoomed.caller; outer; outer = outer.caller)
			place(outer);
		area.style.height = `${(placeTree(zoomed) + 1) * FRAME_PIXELS}px`;
		showHint();
	}

	search.oninput = () => draw(zoomed);
	area.onmouseleave = showHint;
	draw(root);
	return [box('tools', status, reset, search), area];
}
