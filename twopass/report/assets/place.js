// Drawing replaces every card. This keeps the reader's place: nothing in sight moves, and the focus stays near.

function keepingPlace(draw, acted) {
  const order = [...byId("cards").querySelectorAll(".item")].map(({ id }) => id);
  const [actedId, hadFocus] = [`item-${acted}`, document.activeElement];
  const wasAmongCards = byId("cards").contains(hadFocus);
  // A survivor sticks to the top of its card, so it is the card that has a place.
  const topOf = (item) => (item.matches(".card > *") ? item.parentElement : item).getBoundingClientRect().top;
  const isBelowQueue = byId("list").getBoundingClientRect().top <= byId("toolbar").getBoundingClientRect().bottom;
  const anchors = isBelowQueue ? order.filter((id) => id !== actedId && isInSight(byId(id))) : [];
  const tops = anchors.map((id) => topOf(byId(id)));

  draw();

  const shifts = anchors.flatMap((id, at) => (byId(id) ? [topOf(byId(id)) - tops[at]] : []));
  // What the edit itself moved must not drag the page along, so the smallest shift is taken.
  scrollBy(0, shifts.sort((one, other) => Math.abs(one) - Math.abs(other))[0] ?? 0);
  if (acted === undefined && !wasAmongCards) return;
  const wanted = acted === undefined ? hadFocus.closest(".item")?.id : actedId;
  const at = Math.max(order.indexOf(wanted), 0);
  const near = [wanted, ...order.slice(at), ...order.slice(0, at).reverse()].map(byId).filter(Boolean);
  const item = near.find(isInSight) ?? byId("list");
  const isSameControl = hadFocus.matches("select") && item.id === wanted;
  ((isSameControl && item.querySelector("select")) || item).focus({ preventScroll: true });
}

function isInSight(item) {
  const { top, bottom } = item.getBoundingClientRect();
  return bottom > byId("toolbar").getBoundingClientRect().bottom && top < innerHeight;
}

/** After the first click of a double click, another control may lie under the pointer. */
function ignoreSecondClicks() {
  const ignore = (event) => {
    if (event.detail < 2 || !event.target.closest("button:not(.repeats), select")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const kind of ["mousedown", "click"]) addEventListener(kind, ignore, { capture: true });
}
