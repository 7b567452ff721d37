const cards = [...document.querySelectorAll("[data-node]")];
const card = (id) => cards.find((each) => each.dataset.node === id);
const childrenOf = (id) => cards.filter((each) => each.dataset.parent === id);
const trees = document.querySelector(".trees");
let chosen;

function choose(next) {
  if (!next) return;
  chosen = next;
  for (const each of cards) {
    each.hidden = each !== chosen;
    document.getElementById(each.dataset.node).classList.toggle("chosen", each === chosen);
  }
}

trees.addEventListener("click", (event) => choose(card(event.target.closest(".node")?.id)));
trees.addEventListener("keydown", (event) => {
  const top = (each) => document.getElementById(each.dataset.node).getBoundingClientRect().top;
  const siblings = childrenOf(chosen.dataset.parent).sort((a, b) => top(a) - top(b));
  const place = siblings.indexOf(chosen);
  const steps = {
    ArrowLeft: card(chosen.dataset.parent),
    ArrowRight: childrenOf(chosen.dataset.node)[0],
    ArrowUp: siblings[place - 1],
    ArrowDown: siblings[place + 1],
  };
  if (!(event.key in steps)) return;
  event.preventDefault();
  choose(steps[event.key]);
  document.getElementById(chosen.dataset.node).scrollIntoView({ block: "nearest", inline: "nearest" });
});
choose(childrenOf("").at(-1));
