// SPDX-License-Identifier: GPL-2.0-only
// Stacks as the frames of a flame graph, either way up. A frame's children are worked out only
// when it is drawn, so a large tree costs little more than a small one.

/**
 * @typedef {object} Frame
 * @property {number} name
 * @property {number} total  Its width.
 * @property {number} part  A second weight, which gives its colour.
 * @property {number} self  Of its total, what no child has.
 * @property {number} matching  Of its total, what has a match in it or under it.
 * @property {() => Frame[]} children
 */

/**
 * @typedef {{ tree: Tree, total: Float64Array, part: Float64Array }} Weights  Of each node's own.
 */

/**
 * @template Value
 * @param {() => Value} make
 */
function once(make) {
	/** @type {Value | undefined} */
	let value;

	return () => value ??= make();
}

/**
 * Callers above their callees.
 * @param {Weights} weights @param {Uint8Array} matches  By name.
 */
function topDownFrames(weights, matches) {
	const { tree } = weights, { frames, sizes, callers } = tree;
	const totals = tree.accumulate(weights.total), parts = tree.accumulate(weights.part);
	const matching = new Float64Array(frames.length);

	for (let node = frames.length - 1; node > 0; node--) {
		if (matches[frames[node]])
			matching[node] = totals[node];
		matching[callers[node]] += matching[node];
	}

	/** @param {number} node @returns {Frame} */
	const frameOf = node => ({
		name: frames[node], total: totals[node], part: parts[node],
		self: weights.total[node], matching: matching[node],
		children: once(() => {
			const children = [], end = node + sizes[node];

			for (let callee = node + 1; callee < end; callee += sizes[callee])
				if (totals[callee])
					children.push(frameOf(callee));
			return children;
		}),
	});

	return frameOf(0);
}

/**
 * Sampled functions above their callers. Each frame has a linked list of the stacks that run
 * through it, and dealing them out to its children moves each on to its next caller.
 * @param {Weights} weights @param {Uint8Array} matches  By name.
 */
function invertedFrames({ tree, total, part }, matches) {
	const { frames, callers } = tree, count = frames.length;
	const at = new Int32Array(count), next = new Int32Array(count);
	const leadsToMatch = new Uint8Array(count);
	// For the children being made: each name's place among them, plus one.
	const places = new Int32Array(tree.names.length);

	/** @param {number} name */
	const frameOf = name => {
		/** @type {Frame & { first: number }} */
		const frame = {
			name, total: 0, part: 0, self: 0, matching: 0, first: 0,
			children: once(() => deal(frame.first)),
		};

		return frame;
	};

	/** @param {Frame & { first: number }} frame @param {number} stack @param {number} onward */
	function give(frame, stack, onward) {
		frame.total += total[stack];
		frame.part += part[stack];
		frame.self += onward ? 0 : total[stack];
		frame.matching += leadsToMatch[at[stack]] * total[stack];
		at[stack] = onward;
		next[stack] = frame.first;
		frame.first = stack;
	}

	/** @param {number} first @returns {Frame[]} */
	function deal(first) {
		const children = [];

		for (let stack = first, after; stack; stack = after) {
			const node = at[stack], name = frames[node];

			after = next[stack];
			if (!node)
				continue;
			places[name] ||= children.push(frameOf(name));
			give(children[places[name] - 1], stack, callers[node]);
		}
		for (const child of children)
			places[child.name] = 0;
		return children.filter(child => child.total);
	}

	const root = frameOf(frames[0]);

	for (let node = 1; node < count; node++) {
		leadsToMatch[node] = matches[frames[node]] | leadsToMatch[callers[node]];
		at[node] = node;
		if (total[node] || part[node])
			give(root, node, node);
	}
	return root;
}

/**
 * The functions that a search means. As in pmux's filters, a whole name hides those that only
 * contain it, unless it ends with a '*'.
 * @param {Name[]} names @param {string} search
 */
function findNames(names, search) {
	const wanted = search.trim().toLowerCase(), part = wanted.replace(/\*$/, '');
	const lower = (/** @type {number} */ name) => labelOf(names[name]).toLowerCase();
	const containing = part ? indices(names.length).filter(
		name => isFunction(names[name]) && lower(name).includes(part)) : [];
	const whole = containing.filter(name => lower(name) === wanted);
	const found = whole.length ? whole : containing, matches = new Uint8Array(names.length);

	for (const name of found)
		matches[name] = 1;
	return { found, matches, others: containing.length - found.length };
}
