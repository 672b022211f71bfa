// Times the page's answer to the next key press or cell run, the same way for every subject.
window.stopwatch = (startsNow) =>
  new Promise((resolve) => {
    const PICTURE = ".mlw-main .mlw-figure .mark, .jp-RenderedImage";
    const WATCHED = `${PICTURE}, .mlw-scores, .mlw-curve, .mlw-side`;
    const QUIET_MS = 150;
    let start = performance.now();
    let painted = 0;
    let pictured = false;
    let timer;
    if (!startsNow) {
      const pressed = (event) => {
        start = event.timeStamp;
      };
      addEventListener("keydown", pressed, { once: true, capture: true });
    }
    const touches = ({ target, addedNodes }, selector) =>
      [target, ...addedNodes].some((node) => {
        const element = node instanceof Element ? node : node.parentElement;
        return element?.closest(selector) || (node !== target && node.querySelector?.(selector));
      });
    const observer = new MutationObserver((changes) => {
      pictured ||= changes.some((change) => touches(change, PICTURE));
      if (!pictured || !changes.some((change) => touches(change, WATCHED))) return;
      const finish = () => {
        observer.disconnect();
        resolve((painted - start) / 1000);
      };
      clearTimeout(timer);
      // A task queued from a frame's callback runs once that frame has been painted.
      requestAnimationFrame(() =>
        setTimeout(() => {
          painted = performance.now();
          clearTimeout(timer);
          timer = setTimeout(finish, QUIET_MS);
        }),
      );
    });
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    observer.observe(document.querySelector(".jp-Notebook"), everything);
  });
