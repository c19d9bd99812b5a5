// Runs in reveal.js's speaker window, which passes on keys only by codes that depend on the keyboard.
addEventListener("keydown", ({key, ctrlKey, metaKey}) => {
  if (ctrlKey || metaKey) return;
  document.querySelector("#current-slide iframe")?.contentWindow.postMessage({key}, "*");
});

// The upcoming slide is only to look at. With the focus, it would swallow the keys.
document.querySelector("#upcoming-slide").inert = true;
