"""Notebook 6, whose server and widget libraries are Colab's. It is driven as a `Lab` is."""

from lab import TIMEOUT, Lab

SCRIPT = """() => {
  const { notebook } = Jupyter;
  const replied = (send) => new Promise((resolve) => {
    const hear = (_, { reply }) => resolve(reply.content);
    notebook.events.one("shell_reply.Kernel", hear);
    send();
  });
  const actions = {
    execute: (code, user_expressions) => replied(() =>
      notebook.kernel.execute(code, {}, { silent: true, user_expressions })),
    async run(source) {
      const cell = notebook.insert_cell_at_bottom("code");
      cell.set_text(source);
      return [notebook.ncells() - 1, await replied(() => cell.execute())];
    },
  };
  window.driver = { call: (_, name, ...args) => actions[name](...args) };
}"""
READY = (
    "window.Jupyter?.notebook?.kernel?.info_reply.status && Jupyter.notebook.kernel.widget_manager"
)


class Classic(Lab):
    OUTPUTS = ".cell", ".output"

    def __enter__(self):
        self.page.goto(self.server.notebook())
        self.page.wait_for_function(READY, timeout=TIMEOUT * 1000)
        self.page.evaluate(SCRIPT)
        return self
