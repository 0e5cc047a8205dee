function choose(scope, selector, isChosen) {
  for (const element of scope.querySelectorAll(selector)) element.classList.toggle("chosen", isChosen(element));
}

// Scrolls only the element's own column.
function reveal(element) {
  const pane = element?.closest(".text");
  if (pane) pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 4;
}

const buttons = [...document.querySelectorAll("nav button")];
const columns = [...document.querySelectorAll(".column")];

function setShown(index, isShown) {
  buttons[index].setAttribute("aria-pressed", isShown);
  columns[index].hidden = !isShown;
  if (isShown) reveal(columns[index].querySelector("div.chosen") ?? columns[index].querySelector(".new, .gone"));
}

// The source, which comes first, stays as it is.
function showOnly(index) {
  columns.forEach((_, other) => other > 0 && setShown(other, other === index));
  buttons[index].scrollIntoView({ block: "nearest" });
}

columns.forEach((column, index) => setShown(index, !column.hidden));

document.addEventListener("keydown", (event) => {
  const next = columns.findLastIndex((column) => !column.hidden) + { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (next > 0 && next < columns.length) {
    showOnly(next);
    event.preventDefault();
  }
});

document.addEventListener("click", ({ target, shiftKey }) => {
  const index = buttons.indexOf(target.closest("button"));
  const column = target.closest(".column");
  const name = target.closest("a, g");
  const line = target.closest("[data-line]")?.dataset.line;
  if (index > 0 && !shiftKey) {
    showOnly(index);
  } else if (index >= 0) {
    setShown(index, columns[index].hidden);
  } else if (name) {
    choose(column, "a, g", (other) => other.textContent === name.textContent);
    if (name.matches("g")) reveal(column.querySelector(".label a.chosen"));
  } else if (line) {
    choose(document, "[data-line]", (other) => other.dataset.line === line);
    for (const other of columns) {
      if (other !== column && !other.hidden) reveal(other.querySelector("div.chosen"));
    }
  }
});
