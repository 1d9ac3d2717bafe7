// A key works the control that names it in aria-keyshortcuts. Every page also works without this script.
let isLeaving = false;
addEventListener("submit", () => { isLeaving = true; });
addEventListener("pageshow", () => { isLeaving = false; });

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea");
  // A held or second key would answer a task that nobody has read.
  if (isTyping || isLeaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
});
