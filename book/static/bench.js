// Turns what the reader does to a bench into events, and shows the scenes that Python sends back.
// `ask(event)` resolves to {running, scene}; a kernel calls `draw` itself.
function attachBench(bench, ask) {
  const FRAME = 35;  // milliseconds between the frames of an animation
  const SLOP = 3;  // pixels that a pointer may wander in a click
  const KEYS = /^(Arrow\w+|Delete|Backspace|Enter| )$/;
  const container = bench.querySelector(".bench-scene"), queue = [];
  let busy = false, timer;
  let gesture;  // the press or drag that is under way
  let focusArea;  // the plot whose selected handle takes the focus, until that gesture is answered

  // Events wait their turn, and a move that a later one has overtaken is never computed.
  async function send(event) {
    const last = queue.at(-1);
    const overtakes = last?.type === event.type && last.target === event.target;
    if (overtakes && ["drag", "slide", "tick"].includes(event.type)) queue.pop();
    queue.push(event);
    if (busy) return;
    busy = true;
    try {
      while (queue.length) {
        const next = queue.shift(), asked = performance.now();
        bench.setAttribute("aria-busy", true);
        bench.toggleAttribute("data-glide", !["press", "drag", "key", "tick"].includes(next.type));
        const {running, scene} = await ask(next);
        if (scene) draw(scene);
        clearTimeout(timer);
        if (running) timer = setTimeout(send, FRAME - (performance.now() - asked), {type: "tick"});
      }
    } finally {
      busy = false;
      bench.removeAttribute("aria-busy");
    }
  }

  // Changes only what differs, so that the focus, a drag and a half-typed text all survive.
  function patch(old, fresh) {
    if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
    if (old.nodeName === "#text") return old.data === fresh.data || (old.data = fresh.data);
    if (old.hasAttribute("data-keep") || old.isEqualNode(fresh) && !old.querySelector("input")) return;
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const {name, value} of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    if (old.matches("input") && !queue.length) old.value = fresh.value;
    patchChildren(old, fresh);
  }

  function patchChildren(old, fresh) {
    const olds = [...old.childNodes], news = [...fresh.childNodes];
    news.forEach((node, k) => olds[k] ? patch(olds[k], node) : old.append(node));
    olds.slice(news.length).forEach(node => node.remove());
  }

  // Python says which handle is selected, by making it the one that Tab reaches. The focus follows.
  function draw(scene) {
    const focused = document.activeElement, template = document.createElement("template");
    const area = focusArea ?? (bench.contains(focused) ? focused.closest(".plot-area") : null);
    const selected = () => area?.querySelector('[tabindex="0"]'), before = selected();
    const name = before?.dataset.target;
    template.innerHTML = scene;
    patchChildren(container, template.content);
    if (focusArea || focused === before || selected()?.dataset.target !== name) selected()?.focus({preventScroll: true});
    if (!queue.length && !gesture) focusArea = null;
  }

  const centre = element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };

  // Targets are larger than they look, so as to suit a finger. Where they overlap, the nearest wins.
  function targetAt({clientX, clientY}) {
    const distance = element => Math.hypot(centre(element)[0] - clientX, centre(element)[1] - clientY);
    return document.elementsFromPoint(clientX, clientY).filter(each => each.matches("[data-target]"))
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  function point(type, {clientX, clientY}) {
    const {area, target, offset: [dx, dy]} = gesture, {left, bottom, width, height} = area.getBoundingClientRect();
    const x = (clientX + dx - left) / width, y = (bottom - clientY - dy) / height;
    send({type, plot: area.dataset.plot, target: target?.dataset.target ?? "", x, y, size: [width, height]});
    return {x, y};
  }

  bench.addEventListener("pointerdown", event => {
    const area = event.target.closest('.plot-area:not([data-plot=""])');
    if (!area || event.button || !event.isPrimary) return;
    const target = targetAt(event), [x, y] = target ? centre(target) : [event.clientX, event.clientY];
    gesture = {area, target, offset: [x - event.clientX, y - event.clientY], start: event, pressed: false};
    area.setPointerCapture(event.pointerId);
    bench.dataset.input = "pointer";
    // Where the style sheet lets a finger scroll the page, it is not yet known to be pressing.
    gesture.pans = getComputedStyle(event.target.closest(".handle") ?? area).touchAction;
    if (event.pointerType !== "touch" || ["none", "pinch-zoom"].includes(gesture.pans)) press();
  });

  function press() {
    if (gesture.pressed) return;
    gesture.pressed = true;
    focusArea = gesture.area;
    point("press", gesture.start);
  }

  bench.addEventListener("pointermove", event => {
    if (!event.isPrimary) return;
    if (!gesture) {
      bench.querySelector("[data-hover]")?.removeAttribute("data-hover");
      return targetAt(event)?.setAttribute("data-hover", "");
    }
    const dx = Math.abs(event.clientX - gesture.start.clientX), dy = Math.abs(event.clientY - gesture.start.clientY);
    gesture.moved ||= gesture.pressed ? dx + dy > SLOP : gesture.pans.includes("pan-y") && dx > 2 * dy + SLOP;
    if (!gesture.moved) return;
    press();
    const {x, y} = point("drag", event);
    // Until Python is ready, the handle alone follows the pointer.
    if (!bench.hasAttribute("data-live") && gesture.target?.matches(".handle")) {
      const percent = along => `${100 * Math.min(Math.max(along, 0), 1)}%`;
      Object.assign(gesture.target.style, {left: percent(x), top: percent(1 - y)});
    }
  });

  for (const type of ["pointerup", "pointercancel"]) bench.addEventListener(type, event => {
    if (!gesture || !event.isPrimary) return;
    if (type === "pointerup") press();
    if (gesture.pressed) point("release", event);
    gesture = null;
  });

  bench.addEventListener("pointerleave", () => bench.querySelector("[data-hover]")?.removeAttribute("data-hover"));
  bench.addEventListener("keyup", ({key}) => (key === "Tab" || KEYS.test(key)) && (bench.dataset.input = "keyboard"));

  bench.addEventListener("keydown", event => {
    const {key, shiftKey, target} = event;
    if (target.matches("input, textarea")) event.stopPropagation();  // a deck or a notebook has keys too
    if (!target.dataset.target || !KEYS.test(key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    // An earlier key may yet move the focus, so the handle is named only when this one's turn comes.
    const area = target.closest(".plot-area");
    const focused = () => area.contains(document.activeElement) ? document.activeElement : area.querySelector('[tabindex="0"]');
    send({type: "key", value: key, shift: shiftKey, get target() { return focused().dataset.target; }});
  });

  bench.addEventListener("input", ({target}) => {
    if (target.dataset.slider) send({type: "slide", target: target.dataset.slider, value: Number(target.value)});
  });

  bench.addEventListener("click", ({target: button}) => {
    if (button.hasAttribute("aria-expanded")) {
      button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") === "false");
      bench.querySelector("textarea").focus();
    }
    if (!button.dataset.send) return;
    const [type, target = ""] = button.dataset.send.split(":");
    send({type, target, value: button.parentElement.querySelector("textarea")?.value ?? null});
  });

  return {send, draw};
}
