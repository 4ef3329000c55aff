// Steps through the runs of the report. The page is complete without it, so all state is read from the markup.

const SVG = "http://www.w3.org/2000/svg";
const MOVE_MS = 350;
const PLAY_MS = 950;
/** How far before an edge's arrowhead a token waits. */
const WAITING_GAP = 12;

/** @typedef {{ button: HTMLElement, node: string | undefined, takes: string[], gives: string[] }} Step */
/** @typedef {{ list: HTMLDetailsElement, told: HTMLElement, steps: Step[] }} Run */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * Scrolls one pane, and not the page around it, until an element is in view.
 * @param {Element} pane
 * @param {Element | undefined} element
 */
function reveal(pane, element) {
  if (!element?.getClientRects().length) return;
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  /** @type {(before: number, after: number) => number} */
  const shift = (before, after) => (before < 70 ? before - 70 : Math.max(0, Math.min(after + 70, before - 70)));
  pane.scrollBy(shift(inner.left - outer.left, inner.right - outer.right), shift(inner.top - outer.top, inner.bottom - outer.bottom));
}

/** The tokens on one diagram. Edges that are not drawn get none. */
class Board {
  /** @param {HTMLElement} diagram */
  constructor(diagram) {
    this.diagram = diagram;
    /** A called activity may be drawn more than once. @type {Map<string, HTMLElement[]>} */
    this.byId = new Map();
    for (const element of all(diagram, "[data-id]")) {
      const id = element.dataset.id ?? "";
      this.byId.set(id, [...(this.byId.get(id) ?? []), element]);
    }
  }

  /**
   * Gives a class to the elements with this id and to no others, and returns the first.
   * @param {string} name
   * @param {string | undefined} id
   */
  mark(name, id) {
    for (const element of all(this.diagram, `.${name}`)) element.classList.remove(name);
    const elements = (id !== undefined && this.byId.get(id)) || [];
    for (const element of elements) element.classList.add(name);
    return elements[0];
  }

  /**
   * @param {string} edge
   * @param {number} count
   */
  addToken(edge, count) {
    const group = this.byId.get(edge)?.find((element) => element.classList.contains("edge"));
    const path = group?.querySelector("path");
    if (!path) return undefined;
    const token = document.createElementNS(SVG, "g");
    token.classList.add("token");
    Object.assign(token.dataset, { edge, count });
    token.innerHTML = `<circle r="8"/><text y="4">${count > 1 ? count : ""}</text>`;
    const length = path.getTotalLength();
    const rest = Math.max(length / 2, length - WAITING_GAP - 8);
    const at = (/** @type {number} */ distance) => {
      const point = path.getPointAtLength(distance);
      return `translate(${point.x}px, ${point.y}px)`;
    };
    token.style.transform = at(rest);
    group?.parentNode?.append(token);
    return { token, length, rest, at };
  }

  /**
   * @param {Step[]} done the steps that have run
   * @param {{ step: Step, forwards: boolean }} [move] the step that was just done or undone
   */
  show(done, move) {
    for (const token of all(this.diagram, ".token")) token.remove();
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { takes, gives } of done) {
      for (const edge of gives) counts.set(edge, (counts.get(edge) ?? 0) + 1);
      for (const edge of takes) counts.set(edge, Math.max(0, (counts.get(edge) ?? 0) - 1));
    }
    const resting = new Map([...counts].filter(([, count]) => count > 0).map(([edge, count]) => [edge, this.addToken(edge, count)]));
    if (!move || matchMedia("(prefers-reduced-motion: reduce)").matches) return;

    // Going back, what the step gave returns to it, and then what it took comes out again.
    const { step, forwards } = move;
    const [leaving, arriving] = forwards ? [step.takes, step.gives] : [step.gives, step.takes];
    const delay = leaving.length > 0 ? MOVE_MS : 0;
    for (const [edges, arrives] of /** @type {const} */ ([[leaving, false], [arriving, true]])) {
      for (const edge of new Set(edges)) {
        const mover = this.addToken(edge, 1);
        if (!mover) continue;
        const { token, length, rest, at } = mover;
        const atNode = arrives === forwards ? 0 : length;
        const [from, to] = arrives ? [atNode, rest] : [rest, atNode];
        const frames = Array.from({ length: 25 }, (_, frame) => ({ transform: at(from + ((to - from) * frame) / 24), opacity: 1 }));
        token.classList.add("moving");
        token.style.opacity = "0";
        token.animate(frames, { duration: MOVE_MS, delay: arrives ? delay : 0, easing: "ease-in-out" }).onfinish = () => token.remove();
        if (arrives && counts.get(edge) === edges.filter((other) => other === edge).length) {
          resting.get(edge)?.token.animate([{ opacity: 0 }, { opacity: 0 }], delay + MOVE_MS);
        }
      }
    }
  }
}

/** One model's findings, controls and pictures. */
class Player {
  /** @param {HTMLElement} section */
  constructor(section) {
    this.section = section;
    this.board = new Board(this.part(".diagram"));
    const told = all(section, ".told");
    /** @type {Run[]} */
    this.runs = all(section, ".run").map((list, index) => ({
      list: /** @type {HTMLDetailsElement} */ (list),
      told: told[index],
      steps: all(list, "button").map((button) => {
        const { node, takes = "[]", gives = "[]" } = button.dataset;
        return { button, node, takes: JSON.parse(takes), gives: JSON.parse(gives) };
      }),
    }));
    /** @type {Run | undefined} */
    this.run = undefined;
    /** How many steps have run. */
    this.position = 0;
    /** @type {ReturnType<typeof setInterval> | undefined} */
    this.timer = undefined;
    this.listen();
    if (this.runs.length > 0) this.choose(this.runs[0]);
    this.part(".findings").scrollTop = 0;
  }

  /** @param {string} selector */
  part(selector) {
    return all(this.section, selector)[0];
  }

  listen() {
    /** @type {(selector: string, act: (element: HTMLElement) => void) => void} */
    const onClick = (selector, act) => {
      for (const element of all(this.section, selector)) element.addEventListener("click", () => act(element));
    };
    onClick("[data-go]", (button) => this.command(button.dataset.go ?? ""));
    onClick("[data-show]", (button) => this.showView(button.dataset.show ?? ""));
    onClick("[data-element]", (button) => {
      this.showView("diagram");
      reveal(this.part(".paper"), this.board.mark("sought", button.dataset.element));
    });
    for (const run of this.runs) {
      run.list.addEventListener("toggle", () => run.list.open && run !== this.run && this.choose(run));
      const rows = all(run.told, ".row");
      run.steps.forEach((step, index) => {
        for (const element of [step.button, rows[index]]) {
          element.addEventListener("click", () => {
            this.pause();
            this.go(index + 1);
          });
        }
      });
    }
  }

  /**
   * Starts at the run's end, which is the state that the finding is about.
   * @param {Run} chosen
   */
  choose(chosen) {
    this.pause();
    this.run = chosen;
    for (const run of this.runs) {
      run.list.open = run === chosen;
      run.told.hidden = run !== chosen;
    }
    this.position = chosen.steps.length;
    this.go(this.position);
  }

  /** @param {string} view */
  showView(view) {
    this.part(".stage").dataset.view = view;
    for (const button of all(this.section, "[data-show]")) button.ariaPressed = String(button.dataset.show === view);
    this.go(this.position);
  }

  /** @param {string} name */
  command(name) {
    if (!this.run) return;
    const [last, wasPlaying] = [this.run.steps.length, this.timer !== undefined];
    this.pause();
    if (name !== "play") {
      this.go({ first: 0, back: this.position - 1, next: this.position + 1 }[name] ?? last);
      reveal(this.part(".findings"), this.run.steps[this.position - 1]?.button);
    } else if (!wasPlaying) {
      this.go(this.position === last ? 0 : this.position + 1);
      this.part("[data-go=play]").textContent = "Pause";
      this.timer = setInterval(() => {
        this.go(this.position + 1);
        if (this.position === last) this.pause();
      }, PLAY_MS);
    }
  }

  pause() {
    if (this.timer === undefined) return;
    clearInterval(this.timer);
    this.timer = undefined;
    this.part("[data-go=play]").textContent = "Play";
  }

  /** @param {number} wanted */
  go(wanted) {
    if (!this.run) return;
    const { steps, told } = this.run;
    const [before, position] = [this.position, Math.max(0, Math.min(wanted, steps.length))];
    this.position = position;
    const move = { step: steps[Math.min(before, position)], forwards: position > before };
    this.board.show(steps.slice(0, position), Math.abs(position - before) === 1 ? move : undefined);

    const current = /** @type {Step | undefined} */ (steps[position - 1]);
    for (const step of steps) step.button.ariaCurrent = step === current ? "step" : null;
    const rows = all(told, ".row, .outcome");
    rows.forEach((row, index) => {
      row.classList.toggle("current", index === position - 1);
      row.classList.toggle("later", index >= position && position < steps.length);
    });
    for (const [name, limit] of Object.entries({ first: 0, back: 0, next: steps.length, last: steps.length })) {
      this.part(`[data-go=${name}]`).ariaDisabled = String(position === limit);
    }
    const number = (/** @type {Step} */ step) => step.button.parentElement?.getAttribute("value");
    const words = current?.button.firstChild?.textContent?.trim();
    this.part("output").textContent = current ? `${number(current)} of ${number(steps[steps.length - 1])}: ${words}` : "Before the first step";
    this.board.mark("sought", undefined);
    for (const element of [this.board.mark("current", current?.node), rows[position - 1]]) reveal(this.part(".paper"), element);
  }
}

/** Made when their models are first shown, since a report may have hundreds. @type {Map<Element, Player>} */
const players = new Map();
/** @type {Player | undefined} */
let player;

function openSection() {
  player?.pause();
  const section = document.querySelector("section:target") ?? document.querySelector("section:last-child");
  for (const link of all(document, "nav a")) link.ariaCurrent = link.getAttribute("href") === `#${section?.id}` ? "page" : null;
  player = undefined;
  if (section instanceof HTMLElement && section.matches(".model")) {
    player = players.get(section) ?? new Player(section);
    players.set(section, player);
  }
}

/** @type {Record<string, string | undefined>} */
const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", p: "play", P: "play" };

addEventListener("keydown", (event) => {
  const command = KEYS[event.key];
  if (!command || !player?.run || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  player.command(command);
});
addEventListener("hashchange", openSection);
addEventListener("load", openSection);
