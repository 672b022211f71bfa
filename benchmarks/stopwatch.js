// Times the page's answer to the next key, click or cell run, the same way for every subject: until
// the end of the last frame that changed the picture, the scores, the curve or the explanation.
window.stopwatch = (startsNow) =>
  new Promise((resolve, reject) => {
    const PICTURE = ".mlw-chart .mlw-layers, .mlw-main .mlw-axis, .jp-RenderedImage";
    const WATCHED = `${PICTURE}, .mlw-scores, .mlw-curve, .mlw-side`;
    const QUIET_MS = 150;
    const GIVE_UP_MS = 60_000;
    let start = performance.now();
    let pictured = false;
    let changes = 0;
    let timer = setTimeout(() => reject(new Error("no picture came")), GIVE_UP_MS);
    const pressed = (event) => {
      start = event.timeStamp;
    };
    for (const type of startsNow ? [] : ["keydown", "pointerdown"]) {
      addEventListener(type, pressed, { once: true, capture: true });
    }

    // A resize is observed last thing before a frame is painted, and a message arrives just after.
    const pixel = document.body.appendChild(document.createElement("div"));
    pixel.style.cssText = "position:fixed;contain:strict;visibility:hidden;width:0;height:1px";
    const { port1, port2 } = new MessageChannel();
    new ResizeObserver(() => changes && pixel.isConnected && port2.postMessage(null)).observe(pixel);
    port1.onmessage = () => {
      const seconds = (performance.now() - start) / 1000;
      clearTimeout(timer);
      timer = setTimeout(() => {
        mutations.disconnect();
        pixel.remove();
        resolve(seconds);
      }, QUIET_MS);
    };

    const touches = ({ target, addedNodes }, selector) =>
      [target, ...addedNodes].some((node) => {
        const element = node instanceof Element ? node : node.parentElement;
        return element?.closest(selector) || (node !== target && node.querySelector?.(selector));
      });
    const mutations = new MutationObserver((found) => {
      pictured ||= found.some((change) => touches(change, PICTURE));
      // Taking the mark off an estimate that was right changes no figure.
      const drawn = found.filter(({ target }) => !target.matches?.(".mlw-tile"));
      if (!pictured || !drawn.some((change) => touches(change, WATCHED))) return;
      clearTimeout(timer);
      pixel.style.width = `${++changes}px`;
    });
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    mutations.observe(document.querySelector(".jp-Notebook"), everything);
  });
