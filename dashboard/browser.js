// What Streamlit cannot be asked for in Python. It may run this script more than once.
if (!window.reviewpulse) {
  window.reviewpulse = true;

  // The page's own links are followed without loading it again: Streamlit redraws whenever the address changes.
  const linkOf = (event) =>
    event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey
      ? null
      : event.target.closest("a[href^='/']:not([download])");
  const follow = (link) => {
    history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
  };
  // A refresh can replace a link between press and release, and then no click is sent.
  let pressed;
  addEventListener("pointerdown", (event) => (pressed = linkOf(event)));
  addEventListener("pointerup", (event) => {
    if (pressed && !pressed.isConnected && linkOf(event)) follow(pressed);
  });
  addEventListener("click", (event) => {
    const link = linkOf(event);
    if (!link) return;
    event.preventDefault();
    follow(link);
  });

  // A new page of reviews is read from its top.
  addEventListener("click", (event) => {
    if (event.target.closest(".st-key-turn button")) document.querySelector(".stMain").scrollTo(0, 0);
  });

  // New data closes a chart's tooltip until the mouse moves, so the last move is repeated.
  let move;
  addEventListener("mousemove", (event) => (move = event));
  setInterval(() => document.querySelector(".st-key-trend svg:hover")?.dispatchEvent(new MouseEvent("mousemove", move)), 100);
}
