// Checks of a rendered widget, for gallery.py. Each returns a list of faults, in words.
(() => {
  const SLACK = 1.5; // pixels
  const name = (node) => `<${node.getAttribute("class") ?? node.tagName}>`;
  const shown = (node) =>
    node.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    !node.closest(".mlw-unseen, option, style, title");

  /** The box of each line of text, cut to what its ancestors let through. */
  function lines(root, faults) {
    const found = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      const text = node.data.trim();
      if (!text || !shown(node.parentElement)) continue;
      const range = document.createRange();
      range.selectNode(node);
      for (const line of range.getClientRects()) {
        // The box of a line is taller than its letters.
        const trim = line.height / 5;
        const [top, bottom] = [line.top + trim, line.bottom - trim];
        const box = { left: line.left, right: line.right, top, bottom };
        for (let at = node.parentElement; root.contains(at); at = at.parentElement) {
          const style = getComputedStyle(at);
          const edge = at.getBoundingClientRect();
          if (style.display === "contents" || style.display === "inline") continue;
          for (const [overflow, low, high] of [
            [style.overflowX, "left", "right"],
            [style.overflowY, "top", "bottom"],
          ]) {
            if (overflow === "visible" || box[high] <= box[low]) continue;
            const cut = box[low] < edge[low] - SLACK || box[high] > edge[high] + SLACK;
            const meant = overflow === "auto" || style.textOverflow === "ellipsis";
            const gone =
              box.top > edge.bottom && at.matches(".mlw-hint, .mlw-equation, .mlw-advice");
            if (cut && !meant && !gone) faults.push(`"${text}" is clipped by ${name(at)}`);
            box[low] = Math.max(box[low], edge[low]);
            box[high] = Math.min(box[high], edge[high]);
          }
        }
        found.push({ ...box, text, node });
      }
    }
    return found;
  }

  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;

  /** Left out of the Tab order, since a control in it does the same. */
  const repeated = (node) =>
    node.tabIndex < 0 &&
    [...node.closest(".mlw-part").querySelectorAll(`[data-action="${node.dataset.action}"]`)].some(
      (other) => other.tabIndex >= 0 && other.dataset.arg === node.dataset.arg,
    );

  window.audit = {
    layout(root) {
      const faults = [];
      const edge = root.getBoundingClientRect();
      lines(root, faults).forEach((line, index, all) => {
        for (const other of all.slice(index + 1)) {
          if (line.node === other.node || !overlap(line, other)) continue;
          faults.push(`"${line.text}" overlaps "${other.text}"`);
        }
      });
      for (const node of [root, ...root.querySelectorAll(".mlw-part, .mlw-frame")]) {
        const { right } = node.getBoundingClientRect();
        if (node.scrollWidth > node.clientWidth + SLACK || right > edge.right + SLACK) {
          faults.push(`${name(node)} overflows sideways`);
        }
      }
      for (const svg of root.querySelectorAll(".mlw-pad > svg")) {
        const [own, pad] = [svg, svg.parentElement].map((node) => node.getBoundingClientRect());
        if (["left", "right", "top", "bottom"].some((at) => Math.abs(own[at] - pad[at]) > SLACK)) {
          faults.push(`${name(svg)} is not where the pointer takes it to be`);
        }
      }
      for (const tab of root.querySelectorAll(".mlw-tab")) {
        tab.scrollIntoView({ block: "nearest" });
        const { right, top, height } = tab.getBoundingClientRect();
        if (!tab.contains(document.elementFromPoint(right - 4, top + height / 2))) {
          faults.push(`the tab "${tab.textContent}" is covered`);
        }
      }
      return faults;
    },

    /** Where the marks are, as fractions of the pad that the pointer uses. */
    marks(root) {
      return [...root.querySelectorAll(".mlw-chart")].flatMap((chart) => {
        const pad = chart.querySelector(".mlw-pad")?.getBoundingClientRect();
        const marks = [...chart.querySelectorAll("image, .mlw-layers path")];
        return marks.flatMap((mark) => {
          const { left, right, top, bottom } = mark.getBoundingClientRect();
          const [x, y] = [(left + right) / 2, (top + bottom) / 2];
          return [(x - pad.left) / pad.width, (y - pad.top) / pad.height];
        });
      });
    },

    /** The controls that the Tab key should reach. */
    controls: (root) =>
      [...root.querySelectorAll("[data-action], summary")].filter(
        (node) => shown(node) && !node.disabled && !repeated(node),
      ),

    async access(root) {
      const { violations } = await window.axe.run(root, { resultTypes: ["violations"] });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.any[0]?.message ?? ""}`),
        );
    },
  };
})();
