// SPDX-License-Identifier: GPL-2.0-only
// Unpacking the page's data, and choosing the page.

/** @param {string} id */
const scriptText = id => document.getElementById(id)?.textContent ?? '';

async function unpackData() {
	const text = atob(scriptText('data')), bytes = new Uint8Array(text.length);
	// Older versions of TypeScript do not know it.
	/** @type {new (format: string) => ReadableWritablePair} */
	const Inflater = Reflect.get(window, 'DecompressionStream');

	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	return new Response(new Response(bytes).body?.pipeThrough(new Inflater('deflate'))).json();
}

async function openPage() {
	/** @type {ReportAbout | DiffAbout | StatAbout} */
	const about = JSON.parse(scriptText('about'));
	const data = await unpackData().catch(() => document.body.append(box(
		'banner warning', 'This page cannot unpack its data. The file is damaged, or the ',
		'browser is too old to have DecompressionStream.')));

	if (data && about.kind === 'report')
		reportPage(about, data);
	else if (data && about.kind === 'diff')
		diffPage(about, data);
	else if (data && about.kind === 'stat')
		statPage(about, data);
}

/** For tests and benchmarks to wait on. */
const opened = openPage();
