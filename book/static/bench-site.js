// Joins each bench on a page to one Python, which starts when the reader first reaches for a bench.
// A link holds a bench's state after the #, which a browser never sends to a server.
(() => {
  const IDLE = "Touch anything to start. Python then runs in your browser, after a download of about 10 MB.";
  const COPIED_FOR = 2000;  // milliseconds for which the button says so
  const python = new BookPython(), benches = [...document.querySelectorAll(".bench[data-bench]")];
  const encode = state => btoa(Array.from(new TextEncoder().encode(JSON.stringify(state)), byte => String.fromCharCode(byte)).join(""));
  const decode = text => JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(text), letter => letter.charCodeAt())));

  function start(bench, position) {
    const name = bench.dataset.bench, status = bench.querySelector(".bench-status");
    const earlier = benches.slice(0, position).filter(each => each.dataset.bench === name).length;
    const prefix = `#${name}${earlier ? `.${earlier + 1}` : ""}=`;
    let {given, state} = JSON.parse(bench.dataset.start), used = false, link;

    function setStatus(kind, words) {
      bench.dataset.status = kind;
      status.textContent = words;
      if (kind === "failed") status.append(" ", Object.assign(document.createElement("button"), {
        textContent: "Try again", onclick: () => send({type: "show"}),
      }));
    }

    // A link's state waits until Python has accepted it, so that it outlasts a failed download.
    async function ask(event) {
      const linked = link;
      used = true;
      try {
        if (python.state === "loading") setStatus("loading", python.message);
        const reply = await python.call("book.benches.answer", name, given, linked ? decode(linked) : state, event);
        state = reply.state;
        if (link === linked) link = null;
        bench.toggleAttribute("data-live", true);
        if (bench.dataset.status !== "broken" || !["show", "tick"].includes(event.type)) setStatus("ready", "");
        return reply;
      } catch (error) {
        if (error.name === "Unavailable") setStatus(python.state, error.message);
        else if (linked) link = null, setStatus("broken", "This link is damaged or out of date, so it was not followed.");
        else setStatus("broken", `That could not be computed (${error.message.trim().split("\n").at(-1)}).`);
        return {};
      }
    }

    const {send} = attachBench(bench, ask);
    const startPython = () => used || send({type: "show"});
    python.addEventListener("change", () => {
      if (python.state === "failed") bench.removeAttribute("data-live");
      if (used && python.state === "loading") setStatus("loading", python.message);
    });
    setStatus(python.state, python.message || IDLE);
    for (const type of ["focusin", "click"]) bench.addEventListener(type, startPython);
    bench.addEventListener("pointermove", ({target, pointerType}) => {
      if (pointerType === "mouse" && target.matches("[data-target], input, button")) startPython();
    });

    bench.addEventListener("click", async ({target: button}) => {
      if (!button.matches("[data-link]")) return;
      const address = location.href.split("#")[0] + prefix + encode(state);
      try {
        await navigator.clipboard.writeText(address);
        button.textContent = "Copied";
        setTimeout(() => button.textContent = "Copy link", COPIED_FOR);
      } catch {
        prompt("Copy this link:", address);  // a page on plain http may not use the clipboard
      }
    });

    const followLink = () => {
      if (!location.hash.startsWith(prefix)) return;
      link = location.hash.slice(prefix.length);
      send({type: "show"});
      location.replace(`#${bench.closest("[id]")?.id ?? ""}`);
    };
    addEventListener("hashchange", followLink);
    followLink();
  }

  benches.forEach(start);
})();
