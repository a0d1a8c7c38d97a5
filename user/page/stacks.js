// SPDX-License-Identifier: GPL-2.0-only
// The tree of stacks, and what it says of each function. Node 0 is the root, and each node is
// followed by all that is under it.

/** @param {Name} name */
const labelOf = name => name.inlined ? `${name.name} (inlined)` : name.name;
/** @param {Name} name */
const isFunction = name => name.kind !== 'command' && name.kind !== 'folded';

class Tree {
	/** @param {StacksJson} json @param {Name[]} names */
	constructor(json, names) {
		const frames = new Int32Array(unpack(json.names));
		const sizes = new Int32Array(unpack(json.sizes));
		const callers = new Int32Array(frames.length), hosts = frames.slice();
		const passes = names.map(name => name.inlined || name.kind === 'folded');

		/** Some function is under another; and some such is not inlined. */
		this.hasCalls = this.hasChains = false;
		for (let node = 0; node < frames.length; node++) {
			const end = node + sizes[node], isCalled = callers[callers[node]] > 0;

			for (let callee = node + 1; callee < end; callee += sizes[callee])
				callers[callee] = node;
			if (passes[frames[node]])
				hosts[node] = hosts[callers[node]];
			this.hasCalls ||= isCalled;
			this.hasChains ||= isCalled && !passes[frames[node]];
		}
		this.names = names;
		/** Each node's name. */
		this.frames = frames;
		this.sizes = sizes;
		this.callers = callers;
		/** The name that each node's own samples go to. An inlined function has none. */
		this.hosts = hosts;
		this.tally = Tally.of(json.tally);
		/** Only if the tree was folded: each function's totals in the whole recording. */
		this.totals = json.totals && Tally.of(json.totals).sums(null);
	}

	/**
	 * For each node, the sum of it and all under it.
	 * @param {Float64Array} own
	 */
	accumulate(own) {
		const { callers } = this, totals = own.slice();

		for (let node = totals.length - 1; node > 0; node--)
			totals[callers[node]] += totals[node];
		return totals;
	}
}

/** A tree with the sums of one selection. */
class Stacks {
	/** @param {Tree} tree @param {Sums} own  Of each node. @param {boolean} isWhole */
	constructor(tree, own, isWhole) {
		this.tree = tree;
		this.own = own;
		this.under = new Sums(measure => tree.accumulate(own.of(measure)), own.estimated);
		/** These two are by name. */
		this.self = own.grouped(tree.hosts, tree.names.length);
		this.total = new Sums(measure => this.addTotals(measure, isWhole), own.estimated);
		/** Totals leave out the frames that were folded away. */
		this.lacksFolded = Boolean(tree.totals) && !isWhole;
	}

	get period() {
		return this.under.of('period')[0];
	}

	/**
	 * Only the outermost frames of a function count, so that recursion counts once.
	 * @param {string} measure @param {boolean} isWhole
	 */
	addTotals(measure, isWhole) {
		const { frames, sizes, names, totals } = this.tree, under = this.under.of(measure);
		const sums = new Float64Array(names.length);
		const countedUntil = new Int32Array(names.length);

		for (let node = 0; node < frames.length; node++) {
			if (node >= countedUntil[frames[node]]) {
				countedUntil[frames[node]] = node + sizes[node];
				sums[frames[node]] += under[node];
			}
		}
		for (const [name, total] of totals && isWhole ? totals.of(measure).entries() : [])
			sums[name] = Math.max(sums[name], total);
		return sums;
	}

	/**
	 * The sums of the calls between one function and each other, by the other's name.
	 * @param {number} name @param {'callers' | 'callees'} direction
	 */
	calls(name, direction) {
		const { frames, sizes, callers, names } = this.tree, up = direction === 'callers';

		return new Sums(measure => {
			const sums = new Float64Array(names.length), under = this.under.of(measure);
			const countedUntil = new Int32Array(names.length);

			for (let node = 1; node < frames.length; node++) {
				const caller = frames[callers[node]];
				const other = up ? caller : frames[node];

				if ((up ? frames[node] : caller) === name &&
				    node >= countedUntil[other] &&
				    names[other].kind !== 'command') {
					countedUntil[other] = node + sizes[node];
					sums[other] += under[node];
				}
			}
			return sums;
		}, this.own.estimated);
	}

	/**
	 * The names of a node's frames, from it out to its command.
	 * @param {number} node
	 */
	chain(node) {
		const chain = [];

		for (; node; node = this.tree.callers[node])
			chain.push(this.tree.frames[node]);
		return chain;
	}
}
