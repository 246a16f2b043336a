// Input and focus handling for Streamlit's own widgets, on every page.

const REGIONS = "[role=dialog], [data-testid=stMain], [data-testid=stSidebar]";
let focusPath = []; // the last focused element, then its ancestors

function focusContainer(container) {
  if (!container.hasAttribute("tabindex")) {
    container.tabIndex = -1;
    container.addEventListener("blur", () => container.removeAttribute("tabindex"), { once: true });
  }
  container.focus({ preventScroll: true });
  return document.activeElement === container;
}

// A control that is disabled or removed, such as Next on the last page, drops the focus to the body. The nearest
// ancestor takes it in the same task, so that the result does not depend on the server or on a dialog's focus timer.
function recoverFocus() {
  const [element, ...ancestors] = focusPath;
  if (!element || (element.isConnected && !element.disabled)) return;
  focusPath = [];
  if (![element, document.body].includes(document.activeElement)) return;
  ancestors.some((ancestor) => ancestor.isConnected && ancestor.closest?.(REGIONS) && focusContainer(ancestor));
}

// A date field commits only when it loses focus, so Enter moves the focus to its container.
function commitDate(event) {
  const container = event.target.closest("[data-testid=stDateInput]");
  if (event.key === "Enter" && container && !event.target.closest("button")) focusContainer(container);
}

// The second click of a double click would repeat an action, such as Undo.
function ignoreRepeatedClick(event) {
  if (event.detail > 1 && event.target.closest(".stButton, .stFormSubmitButton")) event.stopPropagation();
}

export default () => {
  if (window.hasReviewsiftListeners) return;
  window.hasReviewsiftListeners = true;
  addEventListener("keydown", commitDate, true);
  addEventListener("click", ignoreRepeatedClick, true);
  addEventListener("focusin", (event) => (focusPath = event.composedPath()), true);
  const changes = { subtree: true, childList: true, attributeFilter: ["disabled"] };
  new MutationObserver(recoverFocus).observe(document.body, changes);
};
