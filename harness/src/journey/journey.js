function choose(scope, selector, isChosen) {
  for (const element of scope.querySelectorAll(selector)) element.classList.toggle("chosen", isChosen(element));
}

// Scrolls only the element's own column.
function reveal(element) {
  const pane = element?.closest(".text");
  if (pane) pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 4;
}

document.addEventListener("click", ({ target }) => {
  const column = target.closest(".column");
  const name = target.closest("a, g");
  const line = target.closest("[data-line]")?.dataset.line;
  if (target.closest("button")) {
    column.classList.toggle("open");
    reveal(column.querySelector("div.chosen") ?? column.querySelector(".new, .gone"));
  } else if (name) {
    choose(column, "a, g", (other) => other.textContent === name.textContent);
    if (name.matches("g")) reveal(column.querySelector(".label a.chosen"));
  } else if (line) {
    choose(document, "[data-line]", (other) => other.dataset.line === line);
    for (const other of document.querySelectorAll(".column.open")) {
      if (other !== column) reveal(other.querySelector("div.chosen"));
    }
  }
});
