// SPDX-License-Identifier: GPL-2.0-only
// The JSON that pmux writes into a page. The scripts are checked against it by "make lint".

/** Numbers with commas between them, from pmux_tally_column(). */
type Packed = string;

/** From pmux_table_for_page(). */
interface FixedColumn {
	title: string;
	type: 'text' | 'count' | 'id' | 'address' | 'real' | 'percent';
	decimals: number;
	values: (string | number | null)[];
	colours: number[];
}

/** From pmux_html_about(). */
interface RecordingAbout {
	file: string;
	command?: string;
	host?: string;
	arch?: string;
	clock?: string;
	filters: Record<string, string>;
	quality: FixedColumn[];
}

interface ReportAbout { kind: 'report'; recordings: RecordingAbout[] }
interface DiffAbout { kind: 'diff'; old: string; new: string; recordings?: RecordingAbout[] }
interface StatAbout { kind: 'stat'; command: string[] }

/** From pmux_tally_json(). With `whole`, the rows are thinned, or there are none. */
interface TallyJson {
	count: number;
	cells: Packed;
	items: Packed;
	rows: Record<string, Packed>;
	whole?: Record<string, Packed>;
}

/** From tally/names.c. */
interface Name {
	name: string;
	kind: 'user' | 'kernel' | 'unknown' | 'command' | 'folded';
	dso?: string;
	inlined?: boolean;
	hidden?: boolean;
}

/** From pmux_stacks_json(). A tree that was folded has `totals`, with an item for each name. */
interface StacksJson { names: Packed; sizes: Packed; tally: TallyJson; totals?: TallyJson }

/** From pmux_grid_json(). One with no `tid`, or no `pid`, stands for many. */
interface Thread { pid?: number; tid?: number; name: string; process: string }
interface Grid {
	start: Packed;
	span: number;
	slice: number;
	slices: number;
	losses: Packed;
	threads: Thread[];
}

/** From tally/view_code.c. A row of a listing that has no address is a remark. */
interface Origin { file?: string; line?: number; inlined?: string }
interface Annotation {
	name: number;
	lines: (Origin & { source?: string })[];
	listing: (Origin & { address?: string; instruction?: string; item?: number })[];
	no_code?: string;
}

/** From tally/view_keys.c. The item after the last label has all that there was no room for. */
interface Keyed<Label> { labels: Label[]; tally: TallyJson }
interface LatencyLabel { hw_dsrc: string; cycles: number }
interface BranchLabel {
	symbol_from: number;
	symbol_to: number;
	srcline_from?: string;
	srcline_to?: string;
	branch_type?: string;
}

/** From tally/view_fields.c. The tally's first item is of all loads and stores. */
interface MemberJson {
	name?: string;
	type?: string;
	offset: number;
	size: number;
	bits: number;
	items: number[];
}
interface StructJson { name: string; size: number; items: number[]; members: MemberJson[] }
interface FieldsJson { types: StructJson[]; unlisted: number; line_bytes: number; tally: TallyJson }

/** From tally/view_metrics.c. `factors` has one for each number of batches, from 1. */
interface MetricJson {
	name: string;
	unit: string;
	formula: string;
	level: number;
	steps: string;
	events: (number | null)[];
	silent_event?: string;
}
interface MetricsJson {
	names: number[];
	cells: number;
	unlisted: number;
	tally: TallyJson;
	metrics: MetricJson[];
	factors: number[];
	least_windows: number;
}

interface EventHead { name: string; unit: 'sample' | 'event' | 'ns'; off_cpu: boolean }
interface EventJson extends EventHead {
	stacks?: StacksJson;
	activity?: TallyJson;
	code?: { names: Packed; tally: TallyJson; annotations: Annotation[] };
	latency?: Keyed<LatencyLabel>;
	branches?: Keyed<BranchLabel>;
	branch_lines?: Keyed<BranchLabel>;
	sharing?: TallyJson;
	fields?: FieldsJson;
	metrics?: MetricsJson;
}

/** From tally/view_sharing.c. */
interface SharingJson {
	measured: boolean;
	lines: FixedColumn[];
	details: { advice: string; count: number; uses: FixedColumn[] }[];
	period: number;
	unlisted: number;
	bytes: number;
	items_a_line: number;
	caveat?: string;
}

interface ReportData { grid: Grid; names: Name[]; events: EventJson[]; sharing: SharingJson }

/** As in "pmux diff --json". A row also has its sort keys. */
interface Change {
	old: number;
	new: number;
	change_percent?: number;
	margin?: number;
	significant?: boolean;
	[key: string]: unknown;
}
interface Compared extends Change { name: string; rows: Change[] }
interface DiffData {
	changes: { events: Compared[]; metrics: Compared[] };
	row_counts: number[];
	keys: Record<string, string>;
	noise: number;
	names?: Name[];
	flames?: (EventHead & { stacks: StacksJson; step: number })[];
}

/** From stat/timeline_page.c. */
interface Series {
	scope: string;
	name: string;
	metric: boolean;
	unit?: string;
	covers?: 'machine';
	level?: number;
	status?: string;
	note?: string;
	/** A metric's formula, for formulaValue(). Each value is then the counts that it takes. */
	steps?: string;
	values: (number | number[] | null)[];
}
interface StatData {
	points: { end: number; elapsed: number }[];
	series: Series[];
	intervals: number;
	intervals_a_point: number;
	partial: boolean;
}
