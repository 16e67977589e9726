// Turns the projector page into a deck. Each section is a step, and the address holds its id.
// A step opens on its question. Its picture and its solution are revealed in turn.
(() => {
  const deck = document.querySelector(".bd-article > section");
  const steps = [...deck.querySelectorAll(":scope > section")];
  const title = step => step.querySelector("h2").firstChild.textContent;
  const revealable = step => [...step.querySelectorAll(":scope > :is(.explorer, .bench, img, details)")];
  const nextPart = () => revealable(steps[at]).find(part => part.classList.contains("unrevealed"));
  let at = 0;

  const bar = Object.assign(document.createElement("nav"), {className: "deck-bar", ariaLabel: "Slides"});
  bar.innerHTML = `<button type="button" aria-keyshortcuts="B">Back</button>
    <button type="button" aria-keyshortcuts="R" class="reveal">Reveal</button>
    <button type="button" aria-keyshortcuts="N">Next</button>
    <select aria-label="Jump to a step" autocomplete="off"></select>
    <a href="teaching.html">Class plans</a>`;
  const [back, show, next, jump] = bar.children;
  jump.append(...steps.map((step, i) => new Option(`${i + 1}. ${title(step)}`)));

  const focus = element => Object.assign(element, {tabIndex: -1}).focus({preventScroll: true});

  // Not `disabled`, which would drop the focus from a button that has just been pressed.
  function markButtons() {
    [back.ariaDisabled, show.ariaDisabled, next.ariaDisabled] = [at === 0, !nextPart(), at === steps.length - 1];
  }

  const hiddenCount = () => steps[at].querySelectorAll(":scope > .unrevealed").length;

  function hideLast(count) {
    const parts = revealable(steps[at]);
    parts.forEach((part, i) => part.classList.toggle("unrevealed", i >= parts.length - count));
    steps[at].classList.toggle("asking", !parts.some(part => part.matches(":not(details, .unrevealed)")));
    markButtons();
  }

  function open(position) {
    at = jump.selectedIndex = position;
    steps.forEach((step, i) => step.classList.toggle("current", i === at));
    hideLast(Infinity);
  }

  function go(position) {
    if (!steps[position]) return;
    open(position);
    history.replaceState(null, "", `#${steps[at].id}`);
    if (!bar.contains(document.activeElement)) focus(steps[at].querySelector("h2"));
    scrollTo({top: 0, behavior: "instant"});
  }

  function reveal() {
    const part = nextPart();
    if (!part) return;
    hideLast(hiddenCount() - 1);
    if (!document.activeElement.closest(".deck-bar, .explorer input, .bench")) focus(part);
    part.scrollIntoView({block: "nearest", behavior: "instant"});
  }

  const forward = () => go(at + 1), backward = () => go(at - 1);

  // Undoes Page Down: hides what was last revealed, or returns to the end of the step before.
  function retreat() {
    if (hiddenCount() < revealable(steps[at]).length) hideLast(hiddenCount() + 1);
    else if (at > 0) backward(), hideLast(0);
  }

  const keys = {
    n: forward, arrowright: forward, b: backward, arrowleft: backward, r: reveal,
    pageup: retreat, pagedown: () => (nextPart() ? reveal() : forward()),  // what a clicker sends
  };
  document.addEventListener("keydown", event => {
    const key = event.key.toLowerCase(), within = selector => event.target.closest(selector);
    if (!keys[key] || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (within("dialog, textarea, input:not([type=range])") || (key.startsWith("arrow") && within("input, select"))) return;
    event.preventDefault();
    if (!event.repeat) keys[key]();
  });
  back.addEventListener("click", backward);
  show.addEventListener("click", reveal);
  next.addEventListener("click", forward);
  jump.addEventListener("change", () => go(jump.selectedIndex));

  const addressed = () => steps.findIndex(step => `#${step.id}` === location.hash);
  addEventListener("hashchange", () => addressed() >= 0 && open(addressed()));

  deck.querySelectorAll("section > details").forEach(solution => solution.open = true);
  bar.append(deck.querySelector(".keys"));
  deck.append(bar);
  deck.classList.add("deck");
  open(Math.max(addressed(), 0));
})();
