// The page of `cuninja view`. All text goes in through textContent, and only the rows in sight exist.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const ROW_HEIGHT = 19; // as --row in the style
const TITLES = { source: 'Source', ptx: 'PTX', sass: 'SASS' };
const KINDS = Object.keys(TITLES);
const panes = [];
let active = null;

function element(parent, tag, className, text) {
  const made = parent.appendChild(document.createElement(tag));
  if (className) made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

const indexes = (rows, test) => rows.flatMap((row, index) => (test(row, index, rows) ? [index] : []));
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function addSamples(row, instruction) {
  row.samples = (row.samples ?? 0) + instruction.samples;
  row.stalls ??= {};
  for (const [reason, count] of Object.entries(instruction.stalls ?? {}))
    row.stalls[reason] = (row.stalls[reason] ?? 0) + count;
}

function tally(counts) {
  return Object.entries(counts).sort((a, b) => b[1] - a[1]);
}

function describeLoop(version, loop) {
  const counts = {};
  let total = 0;
  for (const row of version.sass.slice(loop.first, loop.last + 1)) {
    if (!row.kind) continue;
    counts[row.kind] = (counts[row.kind] ?? 0) + 1;
    total++;
  }
  return `loop of ${total}: ${tally(counts).map(([kind, count]) => `${count} ${kind}`).join(', ')}`;
}

// Hands samples and spills up from the instructions, and gives rows of one source line one colour.
function prepare(version) {
  version.samples = 0;
  for (const line of version.ptx) {
    line.band = line.source.at(-1);
    if (line.band !== undefined) version.source[line.band].band = line.band;
  }
  for (const row of version.sass) {
    const line = version.ptx[row.ptx];
    const above = line ? [line, ...new Set(line.source.map((index) => version.source[index]))] : [];
    row.band = line?.band;
    row.edited = line?.edited;
    row.loops = [];
    version.samples += row.samples ?? 0;
    for (const other of above) {
      if (row.samples) addSamples(other, row);
      other.spill ||= row.spill;
    }
  }
  version.depth = 0;
  for (const loop of version.loops) {
    const depth = version.sass[loop.first].loops.length;
    version.depth = Math.max(version.depth, depth + 1);
    version.sass[loop.first].loop = describeLoop(version, loop);
    for (let index = loop.first; index <= loop.last; index++) version.sass[index].loops[depth] = loop;
  }
}

// Pairs the instructions that both versions have.
function pairVersions([now, other]) {
  const same = (version) => indexes(version.sass, (row) => !row.changed);
  const theirs = same(other);
  same(now).forEach((index, position) => {
    now.sass[index].twin = theirs[position];
    other.sass[theirs[position]].twin = index;
  });
}

class Pane {
  constructor(section, version, kind) {
    Object.assign(this, { version, kind, rows: version[kind], chosen: -1, marked: new Set(), id: `pane${panes.length}` });
    this.box = element(section, 'div', `pane ${kind}`);
    this.box.tabIndex = 0;
    this.box.setAttribute('role', 'listbox');
    this.box.setAttribute('aria-label', `${TITLES[kind]}, ${version.title}`);
    element(this.box, 'div').style.cssText = `float: left; width: 1px; height: ${this.rows.length * ROW_HEIGHT}px`;
    this.list = element(this.box, 'div', 'rows');
    this.box.addEventListener('scroll', () => this.draw());
    this.box.addEventListener('focus', () => (active = this));
    this.box.addEventListener('click', (event) => {
      const row = event.target.closest('.row');
      // Drawing anew would undo a selection of text.
      if (row && getSelection().isCollapsed) choose(this, Number(row.dataset.index));
    });
    new ResizeObserver(() => this.draw()).observe(this.box);
    version.panes[kind] = this;
  }

  get pageRows() {
    return Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT));
  }

  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - 10);
    const end = Math.min(this.rows.length, first + this.pageRows + 21);
    this.list.replaceChildren();
    this.list.style.top = `${first * ROW_HEIGHT}px`;
    for (let index = first; index < end; index++) this.drawRow(index);
    if (this.chosen >= first && this.chosen < end) this.box.setAttribute('aria-activedescendant', `${this.id}-${this.chosen}`);
    else this.box.removeAttribute('aria-activedescendant');
  }

  drawRow(index) {
    const row = this.rows[index];
    const line = element(this.list, 'div', 'row');
    line.id = `${this.id}-${index}`;
    line.dataset.index = index;
    line.setAttribute('role', 'option');
    line.setAttribute('aria-selected', index === this.chosen);
    for (const name of ['file', 'edited', 'spill', 'changed']) line.classList.toggle(name, Boolean(row[name]));
    line.classList.toggle('marked', this.marked.has(index));
    line.classList.toggle('chosen', index === this.chosen);
    const band = element(line, 'span', 'band');
    if (row.band !== undefined) band.style.background = `hsl(${160 + ((row.band * 67) % 160)} var(--band))`;
    if (this.version.samples) {
      const part = (row.samples ?? 0) / this.version.samples;
      const share = element(line, 'span', 'share', part >= 0.0005 ? percent(part) : '');
      share.style.setProperty('--fill', percent((row.samples ?? 0) / (this.mostSamples || 1)));
    }
    element(line, 'span', 'number', row.address?.toString(16).padStart(4, '0') ?? row.number ?? '');
    if (this.kind !== 'source') element(line, 'span', 'sign', this.signOf(row));
    for (let depth = 0; row.loops && depth < this.version.depth; depth++) {
      const loop = row.loops[depth];
      const bar = element(line, 'span', loop ? 'loop inside' : 'loop');
      bar.classList.toggle('first', loop?.first === index);
      bar.classList.toggle('last', loop?.last === index);
    }
    element(line, 'span', 'text', this.kind === 'sass' ? row.text.replace(/^ {4}/, '  ') : row.text);
    if (row.loop || row.spill) element(line, 'span', 'tag', row.loop ?? 'spill');
  }

  get mostSamples() {
    return (this.most ??= this.rows.reduce((most, row) => Math.max(most, row.samples ?? 0), 0));
  }

  signOf(row) {
    if (row.changed) return this.version === data.versions[0] ? '+' : '−';
    return row.edited ? '✎' : '';
  }

  inSight(index) {
    const top = index * ROW_HEIGHT - this.box.scrollTop;
    return top >= 0 && top + ROW_HEIGHT <= this.box.clientHeight;
  }

  // A step past the edge scrolls by a row, and a jump puts the row near the top.
  reveal(index) {
    if (this.inSight(index)) return;
    if (this.inSight(index - 1)) this.box.scrollTop = (index + 1) * ROW_HEIGHT - this.box.clientHeight;
    else if (this.inSight(index + 1)) this.box.scrollTop = index * ROW_HEIGHT;
    else this.box.scrollTop = (index - Math.floor(this.pageRows / 3)) * ROW_HEIGHT;
  }

  mark(list) {
    this.marked = new Set(list);
    if (this !== active && list.length && !list.some((index) => this.inSight(index))) this.reveal(list[0]);
    this.draw();
  }
}

function ptxOf(version, instructions) {
  return instructions.map((index) => version.sass[index].ptx).filter((index) => index !== undefined);
}

const sourceOf = (version, lines) => lines.flatMap((index) => version.ptx[index].source);

function counterparts({ version, kind }, chosen) {
  if (kind === 'sass') {
    const ptx = ptxOf(version, [chosen]);
    return { source: sourceOf(version, ptx), ptx, sass: [chosen] };
  }
  const ptx = kind === 'ptx' ? [chosen] : indexes(version.ptx, (line) => line.source.includes(chosen));
  const lines = new Set(ptx);
  const sass = indexes(version.sass, (row) => lines.has(row.ptx));
  return { source: kind === 'ptx' ? sourceOf(version, ptx) : [chosen], ptx, sass };
}

function describe(pane, found) {
  const row = pane.rows[pane.chosen];
  const parts = [`${found.sass.length} SASS and ${found.ptx.length} PTX lines`];
  if (row.kind) parts.push(row.kind);
  if (row.edited) parts.push('edited');
  if (row.samples) {
    const stalls = tally(row.stalls ?? {}).slice(0, 3).map(([reason, count]) => `${reason} ${percent(count / row.samples)}`);
    parts.push(`${percent(row.samples / pane.version.samples)} of the samples: ${stalls.join(', ')}`);
  }
  const loop = row.loops?.at(-1);
  if (loop) parts.push(pane.rows[loop.first].loop);
  document.getElementById('status').textContent = parts.join(' · ');
}

function choose(pane, index) {
  if (index === undefined || !pane.rows.length) return;
  for (const each of panes) each.chosen = -1;
  active = pane;
  pane.chosen = Math.max(0, Math.min(pane.rows.length - 1, index));
  pane.reveal(pane.chosen);
  const found = counterparts(pane, pane.chosen);
  for (const version of data.versions) {
    let marks = found;
    if (version !== pane.version) {
      const sass = found.sass.map((each) => pane.version.sass[each].twin).filter((twin) => twin !== undefined);
      marks = { sass, ptx: ptxOf(version, sass), source: sourceOf(version, ptxOf(version, sass)) };
    }
    for (const kind of KINDS) version.panes[kind].mark(marks[kind]);
  }
  describe(pane, found);
}

function enter(pane, index) {
  pane.box.focus();
  choose(pane, index);
}

// The next of these rows after the chosen one, in a circle.
function next(pane, list, step) {
  if (step > 0) return list.find((index) => index > pane.chosen) ?? list[0];
  return list.findLast((index) => index < pane.chosen) ?? list.at(-1);
}

function jump(kind, test, step) {
  for (const version of new Set([active.version, ...data.versions])) {
    const pane = version.panes[kind];
    const index = next(pane, indexes(pane.rows, test), step);
    if (index !== undefined) return enter(pane, index);
  }
}

// To the hottest row, and from there on down.
function jumpToHot(step) {
  const pane = data.versions[0].panes[active.kind];
  const hot = indexes(pane.rows, (row) => row.samples).sort((a, b) => pane.rows[b].samples - pane.rows[a].samples);
  if (!hot.length) return;
  pane.hot = pane.chosen === pane.hot ? hot.at((hot.indexOf(pane.hot) + step) % hot.length) : hot[0];
  enter(pane, pane.hot);
}

function switchPane(step) {
  const pane = panes.at((panes.indexOf(active) + step) % panes.length);
  const marked = [...pane.marked];
  enter(pane, marked.find((index) => pane.inSight(index)) ?? marked[0] ?? Math.ceil(pane.box.scrollTop / ROW_HEIGHT));
}

// Scrolls each other pane to its next marked row that is out of sight.
function showMoreMarked(step) {
  for (const pane of panes.filter((each) => each !== active)) {
    const hidden = [...pane.marked].filter((index) => !pane.inSight(index)).sort((a, b) => a - b);
    const index = next({ chosen: pane.box.scrollTop / ROW_HEIGHT }, hidden, step);
    if (index !== undefined) pane.reveal(index);
  }
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
}

const search = document.getElementById('search');
const position = () => (active.chosen >= 0 ? active.chosen : ([...active.marked][0] ?? -1));
const startsRun = (name) => (row, index, rows) => row[name] && !rows[index - 1]?.[name];
const actions = {
  arrowdown: () => choose(active, position() + 1),
  arrowup: () => choose(active, position() - 1),
  pagedown: () => choose(active, position() + active.pageRows),
  pageup: () => choose(active, position() - active.pageRows),
  home: () => choose(active, 0),
  end: () => choose(active, Infinity),
  arrowleft: () => switchPane(-1),
  arrowright: () => switchPane(1),
  n: showMoreMarked,
  l: (step) => jump('sass', (row) => row.loop, step),
  s: (step) => jump('sass', (row) => row.spill, step),
  e: (step) => jump('ptx', startsRun('edited'), step),
  c: (step) => jump('sass', startsRun('changed'), step),
  h: jumpToHot,
  t: () => setTheme(document.documentElement.dataset.theme !== 'dark'),
  '/': () => search.focus(),
};

function onKey(event) {
  const step = event.shiftKey ? -1 : 1;
  if (event.target === search) {
    const text = search.value.toLowerCase();
    if (event.key === 'Escape') active.box.focus();
    if (event.key === 'Enter' && text)
      choose(active, next(active, indexes(active.rows, (row) => row.text.toLowerCase().includes(text)), step));
    return;
  }
  const action = actions[event.key.toLowerCase()];
  // With Shift, the arrows scroll sideways, as the browser has it.
  if (!action || event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key.startsWith('Arrow'))) return;
  event.preventDefault();
  action(step);
}

function addFigure(parent, name, value) {
  element(element(parent, 'span', '', `${name} `), 'b', '', value);
}

function addVersion(version) {
  const section = element(document.querySelector('main'), 'section');
  const figures = element(section, 'div', 'figures');
  if (data.versions.length > 1) element(figures, 'b', '', version.title);
  for (const [name, value] of Object.entries(version.figures)) addFigure(figures, name.replace('_', ' '), value);
  if (version === data.versions[0]) {
    for (const [name, value] of Object.entries(data.metrics ?? {})) addFigure(figures, name, value);
    if (data.profile_remark) element(figures, 'span', '', data.profile_remark);
  }
  if (version.remark) version.source = version.remark.split('\n').map((text) => ({ text }));
  prepare(version);
  version.panes = {};
  for (const kind of KINDS) element(section, 'h2', '', TITLES[kind]);
  for (const kind of KINDS) panes.push(new Pane(section, version, kind));
}

function start() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  setTheme(system.matches);
  system.addEventListener('change', () => setTheme(system.matches));
  document.title = document.getElementById('kernel').title = data.kernel;
  document.getElementById('kernel').textContent = data.kernel;
  document.getElementById('place').textContent = data.place;
  data.versions.forEach(addVersion);
  if (data.versions.length > 1) pairVersions(data.versions);
  const any = (kind, name) => data.versions.some((version) => version[kind].some((row) => row[name]));
  const offered = { l: any('sass', 'loop'), s: any('sass', 'spill'), e: any('ptx', 'edited'), c: any('sass', 'changed'),
                    h: any('sass', 'samples'), t: true };
  for (const button of document.querySelectorAll('button')) {
    button.hidden = !offered[button.dataset.key];
    button.addEventListener('click', (event) => actions[button.dataset.key](event.shiftKey ? -1 : 1));
  }
  document.addEventListener('keydown', onKey);
  active = panes[0];
  if (offered.h) actions.h(1);
  if (active.chosen < 0) enter(active, data.versions[0].ptx[0]?.source[0] ?? 0);
}

start();
