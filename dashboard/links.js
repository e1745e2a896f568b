// Follows the page's own links without loading it again: Streamlit redraws whenever the address changes.
if (!window.followsLinks) {
  window.followsLinks = true;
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
    if (event.target.closest(".st-key-turn button")) document.querySelector(".stMain").scrollTo(0, 0);
    const link = linkOf(event);
    if (!link) return;
    event.preventDefault();
    follow(link);
  });
}
