// The page's side of lab.py: drives the open notebook through Jupyter's own objects.
(() => {
  const frame = () => new Promise(requestAnimationFrame);
  const until = async (holds) => {
    while (!holds()) await frame();
  };
  const panel = () => window.jupyterapp?.shell.currentWidget;
  const kernel = () => panel()?.sessionContext?.session?.kernel;
  const command = (name, args) => window.jupyterapp.commands.execute(name, args);
  const BUSY = '.mlw [data-busy="true"], .mlw[data-busy="true"]';
  const CALM_FRAMES = 6;
  let widgetMessages = 0;
  let lastReply;

  // Jupyter hides what an observer or a thread raises or prints, so it is logged as a fault.
  function listen(_, { msg }) {
    const { header, parent_header, content } = msg;
    if (header.msg_type.startsWith("comm_")) widgetMessages++;
    if (header.msg_type === "execute_reply") lastReply = content;
    // "No such comm" is the kernel's answer to the widget manager's own greeting on page load.
    if (content.name === "stderr" && !/^(No such comm.*\n)+$/.test(content.text)) {
      console.error(`stderr: ${content.text}`);
    }
    if (header.msg_type === "error" && parent_header.msg_type !== "execute_request") {
      console.error(`kernel: ${content.traceback.join("\n")}`);
    }
  }

  const loading = () =>
    [...document.querySelectorAll(".jp-OutputArea-output")].some(
      (output) => output.firstChild?.nodeValue === "Loading widget...",
    );

  const actions = {
    async attach() {
      await until(() => kernel()?.connectionStatus === "connected");
      await window.jupyterapp.restored;
      window.jupyterapp.shell.collapseLeft();
      window.jupyterapp.shell.collapseRight();
      panel().sessionContext.session.anyMessage.connect(listen);
      await actions.execute("", {});
    },

    async execute(code, user_expressions) {
      const request = { code, user_expressions, silent: true, stop_on_error: false };
      return (await kernel().requestExecute(request).done).content;
    },

    async run(source) {
      const notebook = panel().content;
      const index = notebook.widgets.length;
      notebook.model.sharedModel.addCell({
        cell_type: "code",
        source,
        metadata: { trusted: true },
      });
      await notebook.widgets[index].ready;
      notebook.deselectAll();
      notebook.activeCellIndex = index;
      await command("notebook:run-cell");
      return [index, lastReply];
    },

    async settle() {
      for (let calm = 0; calm < CALM_FRAMES; ) {
        const before = widgetMessages;
        if (calm === 0) await actions.execute("", {});
        await frame();
        const quiet = before === widgetMessages && kernel().status === "idle";
        calm = quiet && !document.querySelector(BUSY) && !loading() ? calm + 1 : 0;
      }
    },

    async theme(theme) {
      if (document.body.dataset.jpThemeName === theme) return;
      await command("apputils:change-theme", { theme });
      await until(() => document.body.dataset.jpThemeName === theme);
    },

    async width() {
      await frame();
      await frame();
      return panel().node.querySelector(".jp-InputArea-editor").offsetWidth;
    },

    async clear() {
      const cells = panel().content.model.sharedModel;
      cells.insertCell(0, { cell_type: "code", source: "" });
      cells.deleteCellRange(1, cells.cells.length);
    },

    save: () => panel().context.save(),

    async reopen() {
      const { context } = panel();
      await context.save();
      panel().dispose();
      await command("docmanager:open", { path: context.path });
      await actions.attach();
    },

    path: async () => panel().context.path,

    async restart() {
      await panel().sessionContext.restartKernel();
      await actions.execute("", {});
    },
  };

  window.driver = {
    call(seconds, name, ...args) {
      return new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`${name} took over ${seconds} s`)), seconds * 1000);
        actions[name](...args).then(resolve, reject);
      });
    },
  };
})();
