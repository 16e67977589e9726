// Takes the place of Sphinx's search, so that numbers are found and every hit has a snippet.
// A passage must hold every word, and words in quotation marks must stand together.
// PAGES comes from passages.js, which extension/search.py writes.
(() => {
  const BEFORE = 90, AFTER = 130;  // characters of a snippet, on either side of its match
  const SNIPPETS = 2;  // for each page
  const query = new URLSearchParams(location.search).get("q")?.trim();
  if (!query) return;
  document.querySelectorAll("input[name=q]").forEach(box => box.value = query);

  // Folding keeps a text's length, so that a match can be marked in the original.
  const fold = text => text.toLowerCase().replace(/[−–]/g, "-").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  const bare = word => word.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "");
  const asked = (fold(query).match(/"[^"]+"|\S+/g) ?? []).map(bare).filter(Boolean);
  const filler = /^(an?|the|of|is|are|do|does|what|why|how|when|which)$/;
  const words = asked.every(word => filler.test(word)) ? asked : asked.filter(word => !filler.test(word));
  const holds = text => words.length > 0 && words.every(word => fold(text).includes(word));

  // A heading, glossary entry or function of that name comes first, and the closer the better.
  const closeness = ([, name]) => holds(name) ? words.join(" ").length / name.length : 0;
  const hits = PAGES
    .map(([page, title, passages]) => ({
      page, title,
      found: passages.filter(([, name, text]) => holds(name) || (!name && holds(text)))
        .sort((a, b) => closeness(b) - closeness(a)),
    }))
    .filter(({found}) => found.length)
    .sort((a, b) => closeness(b.found[0]) - closeness(a.found[0])
      || b.page.endsWith("glossary") - a.page.endsWith("glossary") || b.found.length - a.found.length);

  // The whole words on either side of the first match.
  function excerpt(text) {
    const at = fold(text).indexOf(words[0]);
    const start = at > BEFORE ? text.lastIndexOf(" ", at - BEFORE) + 1 : 0;
    const end = text.indexOf(" ", at + words[0].length + AFTER);
    return (start ? "…" : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)}…`);
  }
  const anyWord = new RegExp(words.map(word => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "g");

  const results = document.getElementById("search-results");
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const summary = add(results, "p", {className: "search-summary", role: "status"});
  if (hits.length) summary.append(`${hits.length} ${hits.length > 1 ? "pages have" : "page has"} a match.`);
  else {
    summary.append("Nothing in the book matches. Try fewer or shorter words, or look in the ");
    add(summary, "a", {href: "chapters/glossary.html", textContent: "glossary"}).after(".");
  }
  const list = add(results, "ul", {className: "search"});
  for (const {page, title, found} of hits) {
    const item = add(list, "li");
    add(item, "a", {href: `${page}.html#${found[0][0]}`, textContent: title});
    const shown = found.filter(([, name, text], i) => name || !found.slice(0, i).some(each => text.endsWith(each[2])));
    for (const [, name, body] of shown.slice(0, SNIPPETS)) {
      const snippet = add(item, "p", {className: "context"});
      const text = excerpt(name ? `${name}: ${body}` : body);
      let done = 0;
      for (const {0: word, index} of fold(text).matchAll(anyWord)) {
        snippet.append(text.slice(done, index));
        add(snippet, "mark", {textContent: text.slice(index, done = index + word.length)});
      }
      snippet.append(text.slice(done));
    }
  }
})();
