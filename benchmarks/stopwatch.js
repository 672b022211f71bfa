// Times the page's answer to the next key press or cell run, the same way for every subject: until
// the end of the last frame that changed the picture, the scores, the curve or the explanation.
window.stopwatch = (startsNow) =>
  new Promise((resolve, reject) => {
    const PICTURE = ".mlw-main .svg-figure :is(image, .object_grp, .curve), .jp-RenderedImage";
    const WATCHED = `${PICTURE}, .mlw-scores, .mlw-curve, .mlw-side`;
    const QUIET_MS = 150;
    const GIVE_UP_MS = 60_000;
    let start = performance.now();
    let painted = Number.POSITIVE_INFINITY;
    let pictured = false;
    let changed = false;
    const pressed = (event) => {
      start = event.timeStamp;
    };
    if (!startsNow) addEventListener("keydown", pressed, { once: true, capture: true });

    const touches = ({ target, addedNodes }, selector) =>
      [target, ...addedNodes].some((node) => {
        const element = node instanceof Element ? node : node.parentElement;
        return element?.closest(selector) || (node !== target && node.querySelector?.(selector));
      });
    const mutations = new MutationObserver((changes) => {
      pictured ||= changes.some((change) => touches(change, PICTURE));
      changed ||= pictured && changes.some((change) => touches(change, WATCHED));
    });
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    mutations.observe(document.querySelector(".jp-Notebook"), everything);

    // A resize is observed last thing before a frame is painted, and a message arrives just after.
    const pixel = document.body.appendChild(document.createElement("div"));
    pixel.style.cssText = "position:fixed;contain:strict;visibility:hidden;width:1px;height:1px";
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      painted = performance.now();
    };
    new ResizeObserver(() => {
      if (changed) port2.postMessage(null);
      changed = false;
    }).observe(pixel);

    const frame = () => {
      const now = performance.now();
      const done = !changed && now - painted > QUIET_MS;
      if (!done && now - start < GIVE_UP_MS) {
        pixel.style.width = pixel.style.width === "1px" ? "2px" : "1px";
        requestAnimationFrame(frame);
        return;
      }
      mutations.disconnect();
      pixel.remove();
      done ? resolve((painted - start) / 1000) : reject(new Error("no picture came"));
    };
    frame();
  });
