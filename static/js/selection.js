// Counts the ticked incidents, and offers only the buttons that suit them.
import { each, on } from "./dom.js";

const boxesOf = (form) => [...form.querySelectorAll("input[name=incident]")];

// A group's box stands for all of its incidents.
const countOf = (boxes) => boxes.reduce((sum, box) => sum + (box.checked ? Number(box.dataset.count) : 0), 0);

function update(form) {
  const boxes = boxesOf(form);
  const ticked = boxes.filter((box) => box.checked);
  const acceptable = ticked.every((box) => box.hasAttribute("data-acceptable"));
  const all = form.querySelector("[data-select-all]");
  all.checked = ticked.length === boxes.length;
  all.indeterminate = ticked.length > 0 && !all.checked;
  form.querySelector("[data-selected]").textContent = `${countOf(boxes).toLocaleString("en")} selected${acceptable ? "" : ". Only changes can be accepted: filter by kind."}`;
  form.querySelector("[value=accept]").disabled = ticked.length === 0 || !acceptable;
  form.querySelector("[value=acknowledge]").disabled = ticked.length === 0;
}

on("change", "form[data-selection]", (form, { target }) => {
  if (target.matches("[data-select-all]")) for (const box of boxesOf(form)) box.checked = target.checked;
  update(form);
});

// Accepting cannot be undone, and one click can tick more than fit the screen.
const mostWithoutAsking = 10;

on("click", "form[data-selection] [value=accept]", ({ form }, event) => {
  const count = countOf(boxesOf(form));
  const question = `Accept ${count.toLocaleString("en")} incidents? They close, and this cannot be undone.`;
  if (count > mostWithoutAsking && !confirm(question)) event.preventDefault();
});

each("form[data-selection]", update);
