// Conveniences only: every page works without this file.

// Fields that belong to one option of a form's radio buttons are shown only with it.
function showChosen() {
  for (const part of document.querySelectorAll("[data-when]")) {
    const chosen = part.closest("form").querySelector("[type=radio]:checked");
    part.hidden = !chosen || !part.dataset.when.split(" ").includes(chosen.value);
  }
}
showChosen();
document.addEventListener("change", showChosen);
window.addEventListener("pageshow", showChosen);

document.querySelector(".invalid :is(input, select, textarea)")?.focus();

// Keys for labelling and browsing. One that is held down must not answer item after item.
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
  const key = event.key.toLowerCase();
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key.toLowerCase() === key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("textarea")) target.focus();
  else target.click();
});

// A double click must not make two audits, two copies or two reviews.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 1000) event.preventDefault();
  else sentAt = event.timeStamp;
});

// A smaller size that was typed and not saved must not start the whole audit.
document.getElementById("sizing")?.addEventListener("input", () => {
  document.getElementById("uncounted")?.removeAttribute("hidden");
  document.getElementById("starting")?.setAttribute("hidden", "");
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  if (!document.querySelector(".invalid")) button.focus();
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    document.getElementById("copied").textContent = "Copied.";
    document.querySelector("textarea").focus();
  });
}

async function follow(progress) {
  const response = await fetch(progress.dataset.from).catch(() => null);
  if (response?.status === 204) return location.reload();
  document.getElementById("lost").hidden = Boolean(response?.ok);
  if (response?.ok) progress.innerHTML = await response.text();
  setTimeout(follow, 700, progress);
}
const progress = document.getElementById("progress");
if (progress) follow(progress);
