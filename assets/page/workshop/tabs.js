// Moves between the page's tabs, and returns to Train or Models after a reload.
const KEY = "shown-tab";

export function showTab(name) {
  [...document.querySelectorAll("[role=tab]")].find((tab) => tab.textContent.trim() === name)?.click();
}

export function remember(name, isShown) {
  if (isShown) sessionStorage.setItem(KEY, name);
  else if (sessionStorage.getItem(KEY) === name) sessionStorage.removeItem(KEY);
}

export const restoreTab = () => showTab(sessionStorage.getItem(KEY));

// The Transfer tab listens for this.
export const use = (detail) => document.dispatchEvent(new CustomEvent("use", { detail }));

export function showCard(key) {
  sessionStorage.setItem("card", key);
  showTab("Models");
}
