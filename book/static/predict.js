// A Predict question takes a click, says whether it was right, and opens its Solution.
(() => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const comesAfter = first => other => first.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;

  for (const list of document.querySelectorAll(".predict .choices")) {
    const box = list.closest(".predict"), key = Number(list.className.match(/key-(\d+)/)[1]);
    const solution = [...document.querySelectorAll("details.explanation")].find(comesAfter(box));
    const reply = make("p", {className: "reply", role: "status"});
    const buttons = [...list.children].map(item => {
      const words = make("span"), button = make("button", {type: "button", ariaPressed: false});
      words.append(...(item.querySelector("p") ?? item).childNodes);
      button.append(words);
      item.replaceChildren(button);
      return button;
    });

    const choose = chosen => {
      buttons.forEach((button, place) => {
        button.ariaPressed = place === chosen;
        button.className = place === key ? "right" : place === chosen ? "wrong" : "";
      });
      const verdict = chosen === key ? "Right." : `Not so: the answer is ${"ABCDEFGH"[key]}.`;
      reply.replaceChildren(make("strong", {textContent: verdict}));
      if (solution) {
        solution.open = true;
        const beside = box.nextElementSibling === solution;
        reply.append(make("span", {
          className: "onward",
          textContent: beside ? " The Solution below says why." : " See for yourself below, and then read the Solution.",
        }));
      }
    };

    buttons.forEach((button, place) => button.addEventListener("click", () => choose(place)));
    list.classList.add("live");
    list.after(reply);
  }
})();
