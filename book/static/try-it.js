// An editor for each exercise. Python, in book/marking.py, runs the code and marks it.
(() => {
  const INDENT = "    ";
  const SLOW_AFTER = 4000;  // milliseconds, after which a reader is told about Stop
  const HEADINGS = {right: "Right. ", wrong: "Not yet. ", error: "Python stopped with an error."};
  const python = new BookPython();
  let running = null;  // the exercise that Python is at work on

  // A browser may refuse storage, and the editor must work all the same.
  const attempt = action => { try { return action(); } catch { return null; } };

  function start(exercise) {
    const starter = exercise.querySelector("pre").textContent.trimEnd();
    const key = `try-it ${location.pathname.replace(/\.html$/, "")} ${starter}`;
    exercise.insertAdjacentHTML("beforeend", `
      <div class="editor"><div class="line-numbers" aria-hidden="true"></div><textarea
        aria-label="Your code" aria-describedby="${exercise.id}-keys" wrap="off" spellcheck="false"
        autocapitalize="off" autocorrect="off" autocomplete="off"></textarea></div>
      <div class="actions"><button type="button" class="run">Run and check</button
        ><button type="button" class="stop" disabled>Stop</button
        ><button type="button" class="again"></button
        ><small id="${exercise.id}-keys">Ctrl+Enter runs. Esc, then Tab, moves on.</small></div>
      <pre class="printed" tabindex="0" role="group" aria-label="What your code printed"></pre>
      <p class="verdict" role="status"></p>`);
    const [numbers, editor, run, stop, again, printed, verdict] =
      [".line-numbers", "textarea", ".run", ".stop", ".again", ".printed", ".verdict"]
        .map(selector => exercise.querySelector(selector));
    let discarded = null;  // what Start again took away, until the next edit
    let tabLeaves = true;  // Tab indents only once the reader is at work in the editor

    function say(message, kind = "", output = "") {
      exercise.dataset.verdict = kind;
      printed.textContent = output;
      verdict.innerHTML = message && "<strong></strong><span></span>";
      if (message) [verdict.firstChild.textContent, verdict.lastChild.textContent] = [HEADINGS[kind], message];
    }

    function show(code) {
      if (editor.value !== code) editor.value = code;
      editor.rows = code.split("\n").length + 1;
      numbers.textContent = code.split("\n").map((_, line) => line + 1).join("\n");
      again.textContent = discarded === null ? "Start again" : "Undo";
    }

    function keep(code) {
      show(code);
      attempt(() => code === starter ? localStorage.removeItem(key) : localStorage.setItem(key, code));
    }

    async function check() {
      if (running === exercise) return;
      if (running) python.stop();
      const report = () => say(python.message || "Running…");
      let timer;
      running = exercise;
      stop.disabled = false;
      python.addEventListener("change", report);
      try {
        report();
        await python.start();
        timer = setTimeout(say, SLOW_AFTER, "Still running. If a loop has no end, press Stop.");
        const mark = await python.call("book.marking.mark", editor.value, exercise.dataset.check);
        say(mark.message || "One of the tests fails.", mark.verdict, mark.output);
      } catch (error) {
        say(error.name === "Stopped" ? "Stopped. Your code is as you left it." : error.message);
      }
      clearTimeout(timer);
      python.removeEventListener("change", report);
      if (running === exercise) running = null;
      if (document.activeElement === stop) run.focus();
      stop.disabled = true;
    }

    // Unlike an assignment to the value, this leaves the browser's own undo working.
    const type = text => document.execCommand(text ? "insertText" : "delete", false, text);
    const lineStart = () => editor.value.slice(0, editor.selectionStart).lastIndexOf("\n") + 1;

    function indent(outwards) {
      const from = lineStart(), {selectionStart, selectionEnd, value} = editor;
      if (!outwards && selectionStart === selectionEnd) return type(INDENT);
      const to = `${value}\n`.indexOf("\n", Math.max(selectionEnd - 1, selectionStart));
      const lines = value.slice(from, to), moved = outwards ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^/gm, INDENT);
      if (moved === lines) return;
      editor.setSelectionRange(from, to);
      type(moved);
      if (selectionStart !== selectionEnd) editor.setSelectionRange(from, from + moved.length);
    }

    function newLine() {
      const line = editor.value.slice(lineStart(), editor.selectionStart);
      type(`\n${line.match(/^ */)[0]}${/^[^#]*:\s*$/.test(line) ? INDENT : ""}`);
    }

    editor.addEventListener("keydown", event => {
      if (event.key === "Escape") tabLeaves = true;
      else if (!["Tab", "Shift"].includes(event.key)) tabLeaves = false;
      if (event.key === "Tab" && !tabLeaves) indent(event.shiftKey);
      else if (event.key !== "Enter" || event.isComposing) return;
      else if (event.ctrlKey || event.metaKey || event.shiftKey) check();
      else newLine();
      event.preventDefault();
    });
    editor.addEventListener("pointerdown", () => tabLeaves = false);
    editor.addEventListener("blur", () => tabLeaves = true);
    editor.addEventListener("input", () => {
      discarded = null;
      keep(editor.value);
      if (exercise.dataset.verdict === "right") say("");  // a hint stays, to be read while editing
    });
    run.addEventListener("click", check);
    stop.addEventListener("click", () => python.stop());
    again.addEventListener("click", () => {
      const code = discarded ?? starter;
      discarded = discarded === null && editor.value !== starter ? editor.value : null;
      keep(code);
      if (running === exercise) python.stop();
      else say("");
    });
    show(attempt(() => localStorage.getItem(key)) ?? starter);
  }

  document.querySelectorAll(".try-it").forEach(start);
})();
